#include <complik/models/brown_resnick.hpp>
#include <complik/models/extremal_t.hpp>
#include <complik/models/schlather.hpp>
#include <complik/models/smith.hpp>

#include "likelihoods.hpp"

namespace cli {

namespace {

namespace cl = complik;

cl::correlation_options correlation_of(const model_input& in) {
  const std::string& name = in.asked.correlation;
  return {.correlation = name == "whittle-matern" ? cl::correlation::whittle_matern
                         : name == "cauchy"       ? cl::correlation::cauchy
                                                  : cl::correlation::powered_exponential,
          .nugget = in.frees("nugget"),
          .anisotropic = in.frees("anisotropy")};
}

}  // namespace

std::vector<model_entry> spatial_models() {
  const std::vector<std::string> correlated{"--sites", "--correlation", "--free nugget",
                                            "--free anisotropy"};
  return {
      {"brown-resnick",
       scale::frechet,
       {"--sites", "--free anisotropy"},
       [](model_input& in) {
         return likelihood_of(cl::brown_resnick{*in.sites, {.anisotropic = in.frees("anisotropy")}},
                              in);
       }},
      {"smith",
       scale::frechet,
       {"--sites"},
       [](model_input& in) { return likelihood_of(cl::smith{*in.sites}, in); }},
      {"schlather", scale::frechet, correlated,
       [](model_input& in) {
         return likelihood_of(cl::schlather{*in.sites, correlation_of(in)}, in);
       }},
      {"extremal-t", scale::frechet, correlated,
       [](model_input& in) {
         return likelihood_of(cl::extremal_t{*in.sites, correlation_of(in)}, in);
       }},
  };
}

}  // namespace cli
