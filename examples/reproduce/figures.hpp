#pragma once

// Each figure as NAME.svg, with its numbers in NAME.csv.

#include <Eigen/Core>
#include <complik/bayes/approximations.hpp>
#include <complik/bayes/infer.hpp>
#include <complik/io/svg.hpp>
#include <complik/io/write_csv.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/models/coles_tawn.hpp>
#include <complik/models/logistic.hpp>
#include <filesystem>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "../leeds/months.hpp"
#include "curves.hpp"

namespace reproduce {

using std::filesystem::path;

inline constexpr std::array<Index, 4> dimensions{3, 5, 8, 10};

inline std::string shown(double x) {
  std::ostringstream out;
  out << x;
  return out.str();
}

/// A figure's panels, and the table of their numbers.
struct figure {
  std::vector<std::string> columns;
  std::vector<cl::plot> panels = {};
  std::vector<double> numbers = {};

  /// Adds a row for each of `block`, after the settings that they share.
  void record(const std::vector<double>& settings, const MatrixXd& block) {
    for (Index i = 0; i < block.rows(); ++i) {
      numbers.insert(numbers.end(), settings.begin(), settings.end());
      numbers.insert(numbers.end(), block.row(i).begin(), block.row(i).end());
    }
  }

  void write(const path& stem, const cl::figure_options& options) const {
    const Index width = std::ssize(columns);
    const Eigen::Map<const MatrixXd> rows(numbers.data(), width, std::ssize(numbers) / width);
    cl::write_csv(stem.string() + ".csv", columns, rows.transpose());
    cl::write_svg(stem.string() + ".svg", panels, options);
  }
};

/// The pairwise likelihood to the power 1/lambda, with the expected H and J at its estimate.
inline cl::calibrated_likelihood calibrated_pairs(const cl::any_likelihood& pairs) {
  const cl::fit_result fit = cl::maximize(pairs);
  return cl::calibrate(pairs, fit, cl::expected_information(pairs, fit.estimate),
                       cl::calibration::magnitude);
}

/// Columns: a grid over the bulk of the calibrated posterior under a uniform prior on (0, 1), then
/// the densities from the full, the pairwise and the calibrated pairwise likelihood.
inline MatrixXd three_posteriors(const cl::any_likelihood& full,
                                 const cl::calibrated_likelihood& calibrated) {
  constexpr Index cells = 1000;
  MatrixXd table(cells, 4);
  table.col(0) = VectorXd::LinSpaced(cells, 0.5 / cells, 1 - 0.5 / cells);
  Index column = 1;
  for (const cl::any_likelihood& likelihood :
       {full, calibrated.likelihood(), cl::any_likelihood(calibrated)}) {
    const cl::posterior log_density(likelihood, cl::priors::uniform(0, 1));
    Eigen::ArrayXd values(cells);
    for (Index i = 0; i < cells; ++i) {
      values[i] = log_density(VectorXd{{table(i, 0)}});
    }
    values = (values - values.maxCoeff()).exp();
    table.col(column++) = values / values.mean();
  }
  const auto negligible = [&](Index i) { return table.row(i).tail(3).maxCoeff() < 0.003; };
  Index first = 0;
  Index last = cells - 1;
  while (negligible(first)) {
    ++first;
  }
  while (negligible(last)) {
    --last;
  }
  return table.middleRows(first, last - first + 1);
}

inline cl::plot posterior_panel(const MatrixXd& table, double truth, cl::plot_options options,
                                bool legend) {
  options.y_label = "posterior density";
  cl::plot panel(options);
  panel.line(table.col(0), table.col(1), {.label = legend ? "full" : "", .color = 0})
      .line(table.col(0), table.col(2),
            {.label = legend ? "pairwise" : "", .color = 2, .dash = cl::dash::dashed})
      .line(table.col(0), table.col(3), {.label = legend ? "calibrated" : "", .color = 1})
      .vertical(truth, {.dash = cl::dash::dotted, .size = 0.6});
  return panel;
}

inline void pauli_1(const path& folder) {
  const cl::equicorrelated_normal model;
  const MatrixXd y = cl::simulate(model, VectorXd{{0.5}}, {.rows = 30, .variables = 10});
  const auto calibrated = calibrated_pairs(normal_likelihood(cl::pairwise_marginal(model, y)));
  MatrixXd table = three_posteriors(normal_likelihood(cl::full_likelihood(model, y)), calibrated);

  const cl::laplace laplace(calibrated, cl::priors::uniform(0, 1));
  const auto normal = cl::normal_approximation(calibrated, cl::priors::uniform(0, 1));
  table.conservativeResize(table.rows(), 6);
  for (Index i = 0; i < table.rows(); ++i) {
    table(i, 4) = std::exp(laplace.log_density(VectorXd{{table(i, 0)}}));
    table(i, 5) = std::exp(normal.log_density(VectorXd{{table(i, 0)}}));
  }
  cl::plot approximations(
      {.title = "Approximations", .x_label = "ρ", .y_label = "posterior density"});
  approximations.line(table.col(0), table.col(3), {.label = "calibrated", .color = 1})
      .line(table.col(0), table.col(4),
            {.label = "Laplace (2.5)", .color = 0, .dash = cl::dash::dotted})
      .line(table.col(0), table.col(5),
            {.label = "normal (2.6)", .color = 3, .dash = cl::dash::dashed});

  figure out{
      {"rho", "full", "pairwise", "calibrated", "laplace", "normal"},
      {posterior_panel(table, 0.5, {.title = "Posteriors", .x_label = "ρ"}, true), approximations}};
  out.record({}, table);
  out.write(folder / "pauli_1",
            {.title = "Pauli et al., Fig. 1: simulated, n = 30, q = 10, ρ = 0.5",
             .panel_width = 420,
             .panel_height = 320});
}

inline void pauli_2(const path& folder, Index samples) {
  figure out{{"q", "rho", "asymptotic", "variance_ratio"}};
  const VectorXd grid = VectorXd::LinSpaced(99, 0.01, 0.99);
  std::uint64_t seed = 0;
  for (const Index q : dimensions) {
    const auto asymptotic = [q](double rho) {
      const cl::equicorrelated_information exact(q, rho);
      return exact.pairwise.godambe() / exact.full.godambe();
    };
    cl::plot panel({.title = "q = " + std::to_string(q),
                    .x_label = "ρ",
                    .y_label = "full / calibrated pairwise",
                    .x_range = {{0, 1}},
                    .y_range = {{0.4, 1.8}}});
    for (int tenths = 1; tenths <= 9; ++tenths) {
      const double rho = tenths / 10.0;
      const VectorXd ratios = variance_ratios(q, rho, samples, ++seed);
      panel.box(rho, ratios, {}, 0.06);
      out.record({static_cast<double>(q), rho, asymptotic(rho)}, ratios);
    }
    out.panels.push_back(
        panel.line(grid, grid.unaryExpr(asymptotic), {.label = "asymptotic", .color = 2}));
  }
  out.write(folder / "pauli_2", {.title = "Pauli et al., Fig. 2: ratio of posterior variances, " +
                                          std::to_string(samples) + " simulated samples a box",
                                 .columns = 2,
                                 .panel_width = 420,
                                 .panel_height = 320});
}

inline void pauli_3(const path& folder) {
  using likelihood = cl::model_likelihood<cl::logistic>;
  const cl::logistic model;
  figure out{{"true_alpha", "q", "alpha", "full", "pairwise", "calibrated"}};
  for (const double alpha : {0.3, 0.7}) {
    for (const Index q : {3, 5, 10}) {
      const MatrixXd y = cl::simulate(model, VectorXd{{alpha}},
                                      {.rows = 30, .variables = q, .seed = 1 + out.panels.size()});
      const MatrixXd table =
          three_posteriors(likelihood(cl::full_likelihood(model, y)),
                           calibrated_pairs(likelihood(cl::pairwise_marginal(model, y))));
      out.panels.push_back(posterior_panel(
          table, alpha,
          {.title = "α = " + shown(alpha) + ", q = " + std::to_string(q), .x_label = "α"},
          out.panels.empty()));
      out.record({alpha, static_cast<double>(q)}, table);
    }
  }
  out.write(folder / "pauli_3",
            {.title = "Pauli et al., Fig. 3: the logistic model, simulated, n = 30"});
}

/// As in the paper: known margins, the empirical J, the power 1/lambda and a flat prior.
inline void pauli_4(const path& folder, const leeds::monthly_maxima& months) {
  const cl::inference_result result =
      cl::infer(cl::pairwise_marginal(cl::coles_tawn{}, leeds::fit_margins(months).frechet(),
                                      {.names = leeds::pollutants}),
                {.variability = cl::variability::empirical,
                 .calibration = cl::calibration::magnitude,
                 .prior = cl::priors::uniform(0, 10),
                 .draws = 25000});
  if (!result.converged()) {
    throw std::runtime_error("no posterior for Fig. 4: " + result.warnings.back());
  }
  figure out{{"pollutant", "alpha", "density"}};
  for (Index j = 0; j < 5; ++j) {
    const cl::curve density =
        cl::kernel_density(result.draws.matrix().col(j), {.lower = 0, .upper = 10, .tail = 0.01});
    out.panels.push_back(
        cl::plot({.title = leeds::pollutants[j], .x_label = "α", .y_label = "posterior density"})
            .line(density.x, density.y));
    MatrixXd table(density.x.size(), 2);
    table << density.x, density.y;
    out.record({static_cast<double>(j + 1)}, table);
  }
  out.write(folder / "pauli_4", {.title = "Pauli et al., Fig. 4: the Coles–Tawn model in Leeds, " +
                                          std::to_string(months.x.rows()) + " winter months"});
}

inline void mardia_1a(const path& folder) {
  figure out{{"rho", "kappa", "efficiency"}};
  cl::plot panel({.x_label = "κ", .y_label = "efficiency of the full conditionals"});
  for (int fifths = 1; fifths <= 5; ++fifths) {
    const double rho = fifths / 5.0;
    MatrixXd table(33, 2);
    cl::parallel_for(table.rows(), [&](Index i) {
      const double kappa = table(i, 0) = 0.25 * static_cast<double>(i);
      table(i, 1) = sine_efficiency(kappa, rho * kappa).efficiency();
    });
    panel.line(table.col(0), table.col(1), {.label = "ρ = " + shown(rho)});
    out.record({rho}, table);
  }
  out.panels = {panel};
  out.write(folder / "mardia_1a",
            {.title = "Mardia et al., Fig. 1(a): λ = ρκ", .panel_width = 420, .panel_height = 320});
}

inline void mardia_1b(const path& folder) {
  const VectorXd x = VectorXd::LinSpaced(201, -std::numbers::pi, std::numbers::pi);
  const sine_marginal marginal(2, 1.6, x);
  cl::plot panel({.x_label = "x", .y_label = "density"});
  panel.line(x, marginal.exact, {.label = "marginal", .color = 0})
      .line(x, marginal.matched, {.label = "von Mises", .color = 2, .dash = cl::dash::dashed});
  MatrixXd table(x.size(), 3);
  table << x, marginal.exact, marginal.matched;
  figure out{{"matched_kappa", "mean_cosine", "x", "marginal", "matched_von_mises"}, {panel}};
  out.record({marginal.matched_kappa, marginal.mean_cosine}, table);
  out.write(folder / "mardia_1b", {.title = "Mardia et al., Fig. 1(b): κ = 2, ρ = 0.8",
                                   .panel_width = 420,
                                   .panel_height = 320});
}

inline void mardia_5_4(const path& folder) {
  figure out{{"q", "rho", "efficiency_pairwise", "efficiency_conditional", "lambda_pairwise",
              "lambda_conditional"}};
  for (const Index q : dimensions) {
    const Index lowest = -99 / (q - 1);  // in hundredths
    MatrixXd table(100 - lowest, 5);
    for (Index i = 0; i < table.rows(); ++i) {
      table(i, 0) = static_cast<double>(lowest + i) / 100;
      table.row(i).tail(4) = equicorrelated_efficiency(q, table(i, 0));
    }
    const auto panel_of = [q](const MatrixXd& part, const std::string& range) {
      return cl::plot({.title = "p = " + std::to_string(q) + range,
                       .x_label = "ρ",
                       .y_label = "efficiency"})
          .line(part.col(0), part.col(1), {.label = "pairwise"})
          .line(part.col(0), part.col(2), {.label = "full conditional", .dash = cl::dash::dashed});
    };
    out.panels.push_back(panel_of(table, ""));
    out.panels.push_back(panel_of(table.bottomRows(100), ", ρ ≥ 0"));
    out.record({static_cast<double>(q)}, table);
  }
  out.write(folder / "mardia_5_4",
            {.title = "Mardia et al., Section 5.4: the equicorrelated normal with known variance",
             .columns = 2,
             .panel_width = 420,
             .panel_height = 230});
}

/// Every figure; Fig. 4 of Pauli et al. only if there is a Leeds file.
inline void write_figures(const path& folder, const std::string& leeds_file, Index samples = 800) {
  std::filesystem::create_directories(folder);
  if (!leeds_file.empty()) {
    pauli_4(folder, leeds::read_complete_months(leeds_file));
  }
  pauli_1(folder);
  pauli_2(folder, samples);
  pauli_3(folder);
  mardia_1a(folder);
  mardia_1b(folder);
  mardia_5_4(folder);
}

}  // namespace reproduce
