// The analysis of Pauli, Racugno and Ventura (2011, Section 4): winter monthly maxima of five
// pollutants in Leeds, GEV margins with trends, and a Coles-Tawn model fitted by pairs.
//
//   leeds [FILE]
//
// FILE is a CSV with the columns year, month, NO, NO2, O3, SO2 and PM10; docs/coming-from-r.md says
// how to make it from the public data. Without one, the program simulates such a table.

#include <array>
#include <complik/complik.hpp>
#include <cstdio>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "months.hpp"

namespace cl = complik;

namespace {

using namespace leeds;

/// Sixteen winters from the model as it was fitted to the real data.
monthly_maxima simulate_months() {
  const Eigen::VectorXd alpha{{0.962, 0.297, 0.00177, 0.0943, 0.872}};
  const Eigen::MatrixXd gev{{381, -159, 158, 0.013},  // location, trend, scale, shape
                            {112, -23.8, 22.9, 0.246},
                            {72.0, 0, 6.91, -0.084},
                            {69.1, -65.0, 42.4, 0.408},
                            {122, -31.1, 49.0, 0.301}};
  monthly_maxima months{cl::simulate(cl::coles_tawn{}, alpha, {.rows = 64, .variables = 5}),
                        Eigen::VectorXd(64)};
  for (int i = 0; i < 64; ++i) {
    const int winter = 1993 + i / 4;
    months.decade[i] = decades(winter, 11 + i % 4);
    for (int j = 0; j < 5; ++j) {
      months.x(i, j) = cl::gev_from_log_frechet(
          std::log(months.x(i, j)), gev(j, 0) + gev(j, 1) * months.decade[i], gev(j, 2), gev(j, 3));
    }
  }
  std::cout
      << "SIMULATED DATA: no file was given, so these 64 months are drawn from the model that\n"
         "was fitted to the Leeds maxima.\n";
  return months;
}

/// "median (lower, upper)".
std::string interval(const cl::parameter_summary& row) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(),
                row.median < 100 ? "%.3g (%.3g, %.3g)" : "%.0f (%.0f, %.0f)", row.median, row.lower,
                row.upper);
  return text.data();
}

void print_row(const std::string& label, const std::vector<std::string>& cells) {
  std::printf("%-11s", label.c_str());
  for (const std::string& cell : cells) {
    std::printf("  %-*s", &cell == &cells.back() ? 0 : 28, cell.c_str());
  }
  std::printf("\n");
}

void analyze(const monthly_maxima& months) {
  const cl::coles_tawn model;
  const cl::gev_margins margins = fit_margins(months);
  std::cout << "\nGEV margins, with a trend where it is significant at 5%\n" << margins;

  // The paper's posteriors take the margins as known. The default carries their uncertainty.
  const cl::pairwise_marginal known(model, margins.frechet(), {.names = pollutants});
  cl::infer_options paper{.variability = cl::variability::empirical,
                          .calibration = cl::calibration::none,
                          .prior = cl::priors::uniform(0, 10),
                          .draws = 10000};
  const cl::inference_result uncalibrated = cl::infer(known, paper);
  paper.calibration = cl::calibration::magnitude;
  const cl::inference_result magnitude = cl::infer(known, paper);
  const cl::inference_result result = cl::infer(cl::two_step(model, margins), {.draws = 10000});
  if (result.draws.empty() || magnitude.draws.empty()) {
    throw std::runtime_error((result.draws.empty() ? result : magnitude).warnings.back());
  }

  std::printf("\nPairwise log likelihood %.3f; with known margins and the empirical J:\n",
              magnitude.fit.value);
  std::cout << magnitude.info << "\nPosterior medians and 95% intervals\n";
  print_row("", {"uncalibrated", "magnitude, as in the paper", "default"});
  print_row("prior", {"uniform(0, 10)", "uniform(0, 10)", known.default_prior()[0].description});
  print_row("margins", {"known", "known", "estimated"});
  for (cl::Index k = 0; k < result.summary.size(); ++k) {
    print_row(result.summary[k].name,
              {interval(uncalibrated.summary[k]), interval(magnitude.summary[k]),
               interval(result.summary[k])});
  }
  for (const std::string& warning : magnitude.warnings) {
    std::cout << "warning (magnitude): " << warning << '\n';
  }
  std::cout << "\nThe default in full\n" << result << '\n';

  const cl::summary coefficients =
      cl::summarize(cl::extremal_coefficients(model, result.draws, {pollutants}));
  const cl::summary both =
      cl::summarize(cl::joint_exceedances(model, result.draws, {pollutants}, 40, 40));
  const Eigen::MatrixXd empirical = cl::empirical_extremal_coefficients(margins.frechet());
  print_row("pair",
            {"extremal coefficient", "P(both pass 40-month level)", "empirical coefficient"});
  for (cl::Index i = 0, k = 0; i < 5; ++i) {
    for (cl::Index j = i + 1; j < 5; ++j, ++k) {
      print_row(both[k].name, {interval(coefficients[k]), interval(both[k]),
                               std::to_string(empirical(i, j)).substr(0, 4)});
    }
  }

  std::cout << "\nThe level passed once in 40 winter months, at the end of the record\n";
  for (cl::Index j = 0; j < 5; ++j) {
    const Eigen::MatrixXd trend = months.decade.leftCols(margins.fits()[j].slopes());
    const cl::inference_result margin = cl::infer(cl::gev_likelihood(months.x.col(j), trend));
    const cl::draws levels = cl::return_levels(margin.draws, {40}, months.decade.tail(1));
    print_row(pollutants[j], {interval(cl::summarize(levels)[0])});
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) {
    std::cerr << "usage: leeds [FILE]\n";
    return 2;
  }
  try {
    analyze(argc == 2 ? read_complete_months(argv[1]) : simulate_months());
  } catch (const std::exception& error) {
    std::cerr << "leeds: " << error.what() << '\n';
    return 1;
  }
}
