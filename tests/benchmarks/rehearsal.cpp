// What the default sandwich, with its rehearsal, costs beside the jackknife's and the posterior.

#include <complik/complik.hpp>
#include <iostream>
#include <print>

#include "benchmarks/inputs.hpp"

namespace cl = complik;
using namespace benchmark;

namespace {

void show(const std::string& label, const cl::any_likelihood& likelihood) {
  const cl::fit_result fit = cl::maximize(likelihood);
  cl::sandwich_result info;
  const double plain = on_one_core(
      [&] { info = cl::sandwich(likelihood, fit, {.variability = cl::variability::jackknife}); },
      0);
  const double rehearsed = on_one_core([&] { info = cl::sandwich(likelihood, fit); }, 0);
  const double posterior =
      on_one_core([&] { static_cast<void>(cl::infer(likelihood, fit, info)); }, 0);
  std::println("| {} | {} | {} | {} |", label, duration(plain), duration(rehearsed),
               duration(posterior));
}

}  // namespace

int main() try {
  std::println("| Data | jackknife J | default J | posterior |\n|---|---|---|---|");
  const Eigen::MatrixXd leeds = cl::read_csv(data_path("leeds_winter_frechet_62.csv"))
                                    .numbers({"NO", "NO2", "O3", "SO2", "PM10"});
  show("Leeds, Coles–Tawn", cl::pairwise_marginal(cl::coles_tawn{}, leeds));
  show("the same on GEV margins",
       cl::two_step(cl::coles_tawn{}, cl::gev_margins(leeds.array().log().matrix())));
  const auto [places, rain] = swiss_rain();
  show("Swiss rain, Brown–Resnick", cl::pairwise_marginal(cl::brown_resnick(places), rain));
  show("the same on ranks", cl::two_step(cl::brown_resnick(places), cl::rank_margins(rain)));
  show("Swiss rain, Schlather on ranks",
       cl::two_step(cl::schlather(places), cl::rank_margins(rain)));
  const cl::equicorrelated_normal normal;
  show("equicorrelated normal, 30 × 10, simulated",
       cl::pairwise_marginal(normal, simulated(normal, Eigen::VectorXd{{0.5}}, 30, 10)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
