#pragma once

#include <algorithm>
#include <complik/bayes/result.hpp>
#include <complik/inference/criteria.hpp>
#include <complik/io/draws_csv.hpp>
#include <complik/io/file.hpp>
#include <complik/io/posterior_plots.hpp>
#include <complik/io/svg.hpp>
#include <complik/io/text.hpp>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

// A result as one HTML page that needs no other file, and runs no script:
//
//   auto result = cl::infer(likelihood);
//   auto naive = cl::infer(likelihood, result.fit, result.info,
//                          {.calibration = cl::calibration::none});
//   cl::write_report("leeds", result, {.title = "Leeds", .uncalibrated = naive.draws});

namespace complik {

struct captioned_plot {
  complik::plot plot;
  std::string caption;
};

struct report_options {
  std::string title = "Calibrated composite posterior";
  /// Names and values of what a reader needs to repeat the run, besides what the result holds.
  std::vector<std::pair<std::string, std::string>> settings = {};
  draws uncalibrated = {};                  ///< drawn behind the result's densities
  std::vector<captioned_plot> checks = {};  ///< goodness of fit
  Index most_parameters = 24;  ///< with a density and a trace; the first six also get pair plots
};

namespace detail::html {

inline constexpr const char* style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1100px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ddd }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; border-bottom: 1px solid #eee; text-align: left; vertical-align: top }
th, .numbers td { white-space: nowrap }
.numbers td, .numbers thead th + th { text-align: right }
.doubt { background: #fdf0e6; border-left: 4px solid #d55e00; padding: .6em 1em }
.panels { display: flex; flex-wrap: wrap }
figure { margin: 0 0 1em; flex: 0 1 min-content; max-width: 100% }
figure > svg { max-width: calc(100vw - 2em); height: auto }
figcaption { font-size: 13px; color: #555; padding: 0 1em 0 60px }
)";

/// An element that holds text.
[[nodiscard]] inline std::string element(const std::string& tag, std::string_view words) {
  return '<' + tag + '>' + escape_markup(words) + "</" + tag.substr(0, tag.find(' ')) + '>';
}

[[nodiscard]] inline std::string summary_table(const inference_result& result) {
  const double tail = 50 * (1 - result.summary.level);
  std::string out = "<div class='scroll'><table class='numbers'><thead><tr>";
  for (const std::string& heading : std::vector<std::string>{
           "parameter", "estimate", "std. error", "mean", "sd", text(tail, '%'), "median",
           text(100 - tail, '%'), "R-hat", "bulk ESS", "tail ESS"}) {
    out += element("th", heading);
  }
  out += "</tr></thead><tbody>\n";
  for (Index k = 0; k < result.summary.size(); ++k) {
    const parameter_summary& row = result.summary[k];
    const auto cell = [&](double x) { return element("td", rounded_text(x, row.digits())); };
    out += "<tr>" + element("th", row.name) + cell(result.fit.estimate[k]) +
           (result.fit.on_boundary(k) ? element("td", "boundary")
                                      : cell(result.info.standard_error[k])) +
           cell(row.mean) + cell(row.sd) + cell(row.lower) + cell(row.median) + cell(row.upper) +
           element("td", text(std::setiosflags(std::ios::fixed), std::setprecision(3), row.rhat)) +
           element("td", exact_text(std::round(row.ess_bulk))) +
           element("td", exact_text(std::round(row.ess_tail))) + "</tr>\n";
  }
  return out + "</tbody></table></div>\n";
}

[[nodiscard]] inline std::string warnings(const inference_result& result) {
  std::string out = result.warnings.empty() ? element("p", "None.") : "<ul>";
  for (const std::string& warning : result.warnings) {
    out += element("li", warning);
  }
  return element("h2", "Warnings") + out + (result.warnings.empty() ? "\n" : "</ul>\n");
}

[[nodiscard]] inline std::string settings(const inference_result& result,
                                          const report_options& options) {
  auto rows = options.settings;
  rows.emplace_back("calibration", to_string(result.calibration));
  rows.emplace_back("variability", to_string(result.info.method));
  for (const std::string& line : result.priors) {
    rows.emplace_back("prior", line);
  }
  rows.emplace_back("draws", text(result.draws.chains(), " chains of ", result.draws.length(),
                                  ", after ", result.warmup, " steps of warm-up"));
  std::string out = element("h2", "Settings") + "<table>\n";
  for (const auto& [name, value] : rows) {
    out += "<tr>" + element("th", name) + element("td", value) + "</tr>\n";
  }
  return out + "</table>\n";
}

[[nodiscard]] inline std::string section(std::string_view heading, std::string_view note,
                                         const std::vector<captioned_plot>& plots,
                                         const figure_options& size) {
  std::string out =
      element("h2", heading) + (note.empty() ? "" : element("p", note)) + "<div class='panels'>\n";
  for (const auto& [panel, caption] : plots) {
    out += "<figure>" + to_svg({panel}, size) +
           (caption.empty() ? "" : element("figcaption", caption)) + "</figure>\n";
  }
  return plots.empty() ? "" : out + "</div>\n";
}

[[nodiscard]] inline std::string pictures(const inference_result& result,
                                          const report_options& options) {
  const std::vector<parameter>& parameters = result.draws.parameters();
  const Index shown = std::min<Index>(std::ssize(parameters), options.most_parameters);
  std::vector<labeled_draws> samples{
      {result.calibration == calibration::none ? "uncalibrated" : "calibrated", result.draws}};
  if (!options.uncalibrated.empty()) {
    samples.push_back({"uncalibrated", options.uncalibrated});
  }
  std::vector<captioned_plot> densities;
  std::vector<captioned_plot> traces;
  std::vector<captioned_plot> pairs;
  for (Index k = 0; k < shown; ++k) {
    densities.push_back({density_plot(samples, parameters[k].name), ""});
    traces.push_back({trace_plot(result.draws, parameters[k].name), ""});
    for (Index j = 0; j < k && k < 6; ++j) {
      pairs.push_back({pair_plot(result.draws, parameters[j].name, parameters[k].name), ""});
    }
  }
  const auto first = [&](Index count) {
    return count < std::ssize(parameters)
               ? text("The first ", count, " of ", parameters.size(), " parameters.")
               : "";
  };
  return section("Posterior densities", first(shown), densities, {.panel_height = 240}) +
         section("Goodness of fit", "", options.checks, {.panel_width = 540, .panel_height = 320}) +
         section("Traces", first(shown), traces, {.panel_height = 190}) +
         section("Pairs", first(std::min<Index>(shown, 6)), pairs,
                 {.panel_width = 270, .panel_height = 230});
}

}  // namespace detail::html

/// The report's page. Throws if nothing was sampled.
[[nodiscard]] inline std::string to_html(const inference_result& result,
                                         const report_options& options = {}) {
  namespace html = detail::html;
  if (result.draws.empty()) {
    detail::refuse("to_html: the result has no draws",
                   result.warnings.empty() ? "" : ": " + result.warnings.back());
  }
  std::string doubts;
  for (const std::string& doubt : result.doubts) {
    doubts += (doubts.empty() ? "Not to be trusted as it stands: " : "; ") + doubt;
  }
  return "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
         "<meta name='viewport' content='width=device-width, initial-scale=1'>\n" +
         html::element("title", options.title) + "<style>" + html::style +
         "</style></head><body>\n" + html::element("h1", options.title) +
         (doubts.empty() ? "" : html::element("p class='doubt'", doubts + '.')) +
         html::element("h2", "Summary") + html::summary_table(result) +
         html::element("p",
                       "Composite " + describe_criteria(result.fit, result.info) +
                           ", λ̃ = tr(H⁻¹J)/d = " + detail::rounded_text(result.info.lambda, 5) +
                           ". The estimate and its standard error are the composite "
                           "likelihood's; the other columns describe the posterior.") +
         html::warnings(result) + html::pictures(result, options) +
         html::settings(result, options) + "</body></html>\n";
}

/// Writes draws.csv and report.html into a folder: both whole, or neither.
inline void write_report(const std::filesystem::path& folder, const inference_result& result,
                         const report_options& options = {}) {
  write_files({{folder / "report.html", to_html(result, options)},
               {folder / "draws.csv", to_csv(result.draws)}});
}

}  // namespace complik
