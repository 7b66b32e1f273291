// Markov fields of angles and of spins.

#include <complik/models/bivariate_von_mises.hpp>
#include <complik/models/ising.hpp>
#include <complik/models/von_mises.hpp>

#include "likelihoods.hpp"

namespace cli {

std::vector<model_entry> field_models() {
  namespace cl = complik;
  const auto two_angles = [](model_input& in) {
    return likelihood_of(cl::bivariate_von_mises{}, in);
  };
  return {
      {"von-mises",
       scale::angle,
       {},
       [](model_input& in) {
         in.prefer("full-conditional");  // more is known only for two angles
         return in.y.cols() == 2 ? likelihood_of(cl::bivariate_von_mises{}, in)
                                 : likelihood_of(cl::von_mises{}, in);
       },
       100},
      {"bivariate-von-mises", scale::angle, {}, two_angles},
      {"ising",
       scale::binary,
       {},
       [](model_input& in) { return likelihood_of(cl::ising{.zero_one = true}, in); },
       100},
  };
}

}  // namespace cli
