#include <complik/models/coles_tawn.hpp>
#include <complik/models/husler_reiss.hpp>
#include <complik/models/logistic.hpp>

#include "likelihoods.hpp"

namespace cli {

std::vector<model_entry> extreme_models() {
  namespace cl = complik;
  return {
      {"coles-tawn",
       scale::frechet,
       {},
       [](model_input& in) { return likelihood_of(cl::coles_tawn{}, in); }},
      {"logistic",
       scale::frechet,
       {},
       [](model_input& in) { return likelihood_of(cl::logistic{}, in); }},
      {"husler-reiss",
       scale::frechet,
       {},
       [](model_input& in) { return likelihood_of(cl::husler_reiss{}, in); },
       100},
  };
}

}  // namespace cli
