// Models with a density for every subset of their variables, and so with every likelihood.

#include <complik/models/contingency_table.hpp>
#include <complik/models/equicorrelated_normal.hpp>
#include <complik/models/multivariate_normal.hpp>

#include "likelihoods.hpp"

namespace cli {

std::vector<model_entry> closed_models() {
  namespace cl = complik;
  return {
      {"equicorrelated-normal",
       scale::real,
       {"--free variance", "--free mean"},
       [](model_input& in) {
         return likelihood_of(cl::equicorrelated_normal{.free_variance = in.frees("variance"),
                                                        .free_mean = in.frees("mean")},
                              in);
       }},
      {"normal",
       scale::real,
       {},
       [](model_input& in) { return likelihood_of(cl::multivariate_normal{}, in); },
       100},
      {"contingency-table",
       scale::category,
       {},
       [](model_input& in) {
         in.prefer("full");  // pairs do not identify the higher interactions
         // A table that is to be simulated has no labels yet, and two levels a variable.
         return likelihood_of(in.levels.empty()
                                  ? cl::contingency_table(std::vector<cl::Index>(in.y.cols(), 2))
                                  : cl::contingency_table::of(in.y, in.levels),
                              in);
       }},
  };
}

}  // namespace cli
