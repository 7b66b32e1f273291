// How wide the default 95% intervals are, and how often they hold the truth, in fixed cases:
//
//     study_fixed_cases DATA_SETS [CASE...]
//
// The width is each parameter's median on the unconstrained scale, as a geometric mean over the
// parameters. The program uses nothing but `infer`, so it can be built on any release.

#include <algorithm>
#include <complik/complik.hpp>
#include <iostream>
#include <print>
#include <string>
#include <vector>

#include "studies/cases.hpp"

namespace study {
namespace {

void report(const study_case& c, Index sets) {
  const Index d = c.truth.size();
  MatrixXd widths = MatrixXd::Constant(sets, d, cl::infinity);
  VectorXd covered = VectorXd::Zero(d);
  for (Index set = 0; set < sets; ++set) {
    cl::generator random = cl::make_generator(2011, set);
    const cl::inference_result result =
        cl::infer(c.draw(c.truth, random), {.chains = 2, .seed = static_cast<std::uint64_t>(set)});
    for (Index k = 0; k < result.summary.size(); ++k) {
      const cl::domain& values = result.fit.parameters[k].domain;
      const cl::parameter_summary& row = result.summary[k];
      widths(set, k) = values.unconstrain(row.upper) - values.unconstrain(row.lower);
      covered[k] += row.covers(c.truth[k]) ? 100 / static_cast<double>(sets) : 0;
    }
  }
  double log_width = 0;
  for (Index k = 0; k < d; ++k) {
    std::sort(widths.col(k).begin(), widths.col(k).end());
    log_width += std::log(widths(sets / 2, k)) / static_cast<double>(d);
  }
  std::println("| {} | {:.4f} | {:.1f} | {:.1f} |", c.name, std::exp(log_width), covered.mean(),
               covered.minCoeff());
  std::fflush(stdout);
}

}  // namespace
}  // namespace study

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.empty() || std::stol(arguments[0]) < 1) {
      throw std::invalid_argument("usage: study_fixed_cases DATA_SETS [CASE...]");
    }
    std::println("| Case | Width | Coverage | Lowest |\n|---|---|---|---|");
    for (const study::study_case& c : study::all_cases()) {
      if (arguments.size() == 1 || std::ranges::contains(arguments, c.name)) {
        study::report(c, std::stol(arguments[0]));
      }
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
