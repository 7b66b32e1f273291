// The library's inference, called with the user's options.

#include <complik/bayes/infer.hpp>
#include <complik/bayes/predictive.hpp>
#include <complik/io/extremal_plot.hpp>
#include <complik/io/fit_plots.hpp>
#include <complik/io/report.hpp>

#include "analysis.hpp"
#include "assignments.hpp"
#include "terminal.hpp"

namespace cli {

namespace {

namespace cl = complik;

/// The value of an enumeration that the library names so. The options admit no other names.
template <class Enumeration>
  requires std::is_enum_v<Enumeration>
Enumeration named(std::string name) {
  std::ranges::replace(name, '-', '_');
  int k = 0;
  while (to_string(static_cast<Enumeration>(k)) != name) {
    ++k;
  }
  return static_cast<Enumeration>(k);
}

cl::infer_options options_for(const analysis& work, progress_bar& bar, const std::string& stage) {
  const settings& asked = work.input.asked;
  return {.variability = named<cl::variability>(asked.variability),
          .clusters = work.clusters,
          .calibration = named<cl::calibration>(asked.calibration),
          .prior = parse_prior(asked.prior, work.likelihood),
          .draws = asked.draws.value_or(cl::infer_options().draws),
          .chains = asked.chains,
          .seed = asked.seed,
          .max_draws = asked.draws,
          .progress =
              [&bar, stage](const cl::progress& now) {
                bar.show((now.warming_up ? "warming up" : "sampling") + stage,
                         static_cast<double>(now.done) / static_cast<double>(now.total));
              },
          .checks = cl::data_checks::none()};  // `prepare` has made them
}

std::vector<cl::captioned_plot> goodness_of_fit(const analysis& work, const cl::draws& sample) {
  const model_input& in = work.input;
  std::vector<cl::captioned_plot> plots;
  if (work.scale == scale::category) {
    return plots;  // a saturated model fits any table
  }
  if (in.coefficient) {
    return {
        {cl::extremal_coefficient_plot(in.coefficient, *in.sites, in.y, sample.matrix()),
         "Pairs of sites in bins of distance: 1 is complete dependence, and 2 is independence."}};
  }
  const cl::Index count = std::clamp<cl::Index>(2'000'000 / in.y.size(), 5, 200);
  const std::vector<Eigen::MatrixXd> replicates = cl::posterior_predictive(
      work.likelihood, sample, {.replicates = count, .seed = in.asked.seed});
  const bool angles = work.scale == scale::angle;
  if (in.y.cols() > 1) {
    plots.push_back(
        {cl::dependence_plot(in.y, replicates,
                             work.scale == scale::frechet
                                 ? cl::dependence_measure::extremal_coefficient
                             : angles ? cl::dependence_measure::circular_correlation
                                      : cl::dependence_measure::correlation,
                             in.names),
         cl::detail::text("Each pair", in.y.cols() > 20 ? " of the first 20 variables" : "",
                          ", in the data and in ", count,
                          " tables simulated from the posterior. Points outside their bars are "
                          "dependence that the model misses.")});
  }
  for (cl::Index j = 0;
       (angles || work.scale == scale::real) && j < std::min<cl::Index>(in.y.cols(), 5); ++j) {
    plots.push_back({cl::margin_plot(in.y, replicates, j, in.names[j], angles),
                     "One variable, in the data and in tables simulated from the posterior."});
  }
  return plots;
}

}  // namespace

cl::inference_result fit(const analysis& work) {
  const settings& asked = work.input.asked;
  const progress_bar bar("fitting");
  std::vector<std::string> warnings = work.warnings;
  for (const std::string& option : asked.given) {
    if (option == "--calibration" || option == "--prior" || option == "--draws" ||
        option == "--chains") {
      warnings.push_back(option + " has no effect on fit; it is for sample");
    }
  }
  cl::inference_result result = cl::detail::fit_with_sandwich(
      work.likelihood, {.variability = named<cl::variability>(asked.variability),
                        .clusters = work.clusters,
                        .seed = asked.seed,
                        .checks = cl::data_checks::none()});
  result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
  return result;
}

cl::inference_result sample(const analysis& work) {
  progress_bar bar("fitting");
  cl::inference_result result = cl::infer(work.likelihood, options_for(work, bar, ""));
  result.warnings.insert(result.warnings.begin(), work.warnings.begin(), work.warnings.end());
  return result;
}

void write_output(const analysis& work, const cl::inference_result& result) {
  const settings& asked = work.input.asked;
  cl::report_options report{
      .title = asked.model + " on " + std::filesystem::path(asked.file).filename().string(),
      .settings = {{"command", asked.typed}, {"version", "complik " COMPLIK_VERSION}}};
  report.settings.insert(report.settings.end(), work.description.begin(), work.description.end());
  report.settings.emplace_back("seed", std::to_string(asked.seed));
  cl::inference_result shown = result;
  try {
    if (result.calibration != cl::calibration::none) {
      progress_bar bar("preparing the report");
      cl::infer_options options = options_for(work, bar, ", uncalibrated");
      options.calibration = cl::calibration::none;
      options.max_draws = options.draws = std::min<cl::Index>(options.draws, 1000);
      report.uncalibrated = cl::infer(work.likelihood, result.fit, result.info, options).draws;
    }
    report.checks = goodness_of_fit(work, result.draws);
  } catch (const std::invalid_argument& error) {
    // As when the pairs' fitted parameters define no joint distribution to simulate from.
    shown.warnings.push_back(std::string("a picture is left out: ") + error.what());
  }
  const interruptions_held held;
  cl::write_report(asked.output, shown, report);
}

}  // namespace cli
