#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complik/inference/maximize.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <vector>

#include "family.hpp"

// One data set of the coverage study, with everything about it drawn at random.

namespace study {

enum class margin_kind { known, ranks, gev, joint, censored };
enum class row_kind { independent, clusters, time_order };

/// The factors by which coverage is reported.
struct design {
  Index family = 0;
  margin_kind margins = margin_kind::known;
  row_kind dependence = row_kind::independent;
  Index rows = 0;
  Index variables = 0;
  Index cluster_size = 1;
  bool missing = false;
  bool rounded = false;
  bool wrong = false;
};

/// Each model with each kind of margins that it takes is equally likely. Sizes are log-uniform,
/// given at most 30,000 terms and two independent units for each parameter.
inline design draw_design(const std::vector<family>& families, cl::generator& random) {
  const auto chance = [&](double p) { return cl::draw_uniform(random) < p; };
  const auto count = [&](Index low, Index high) {
    return static_cast<Index>(
        log_uniform(random, static_cast<double>(low), static_cast<double>(high + 1)));
  };
  design made;
  do {
    made.family = static_cast<Index>(random() % families.size());
    made.margins = static_cast<margin_kind>(random() % 5);
  } while (made.margins != margin_kind::known && families[made.family].data != data_kind::extreme);
  const family& model = families[made.family];
  made.dependence = chance(0.6)   ? row_kind::independent
                    : chance(0.5) ? row_kind::clusters
                                  : row_kind::time_order;
  made.missing = chance(0.25);
  made.rounded = chance(0.25) && model.data != data_kind::exact;
  made.wrong = chance(0.15);
  do {
    made.rows = count(15, 500);
    made.variables = count(model.fewest, model.most);
    made.cluster_size = made.dependence == row_kind::clusters ? count(2, 8) : 1;
  } while (made.rows * made.variables * (made.variables - 1) / 2 > 30'000 ||
           2 * (model.parameters(made.variables) + (made.margins == margin_kind::joint ? 3 : 0)) >
               made.rows / made.cluster_size);
  return made;
}

class scenario {
 public:
  scenario(const family& model, const design& plan, cl::generator& random)
      : kind_(model.data),
        plan_(plan),
        random_(random),
        model_(model.make(plan.variables, random)),
        threshold_(-1 / std::log(uniform(random, 0.5, 0.9))),
        shape_(uniform(random, -0.2, 0.3)),
        theta_(model_.truth(random)),
        truth_(theta_) {
    if (plan.margins == margin_kind::joint) {
      truth_.conservativeResize(theta_.size() + 3);
      truth_.tail(3) << 100, std::log(20.0), shape_;
    }
    while (plan.wrong && !find_wrong_model()) {
      theta_ = model_.truth(random);
    }
    y_ =
        on_raw_scale(plan.dependence == row_kind::independent ? draw(plan.rows) : draw_dependent());
    if (plan.rounded) {
      round();
    }
    if (plan.missing) {
      lose_cells();
    }
  }

  /// The true theta, or the pseudo-true one.
  [[nodiscard]] const VectorXd& truth() const { return truth_; }

  /// What a user would hand to `infer`. It may throw, as for a user.
  [[nodiscard]] cl::any_likelihood likelihood() const {
    const auto after = [&](auto margins) {
      cl::any_likelihood dependence = model_.likelihood(margins.frechet());
      return cl::two_step(std::move(dependence), std::move(margins));
    };
    if (plan_.margins == margin_kind::ranks) {
      return after(cl::rank_margins(y_));
    }
    return plan_.margins == margin_kind::gev ? after(cl::gev_margins(y_)) : in_one_step(y_);
  }

  /// The dependence between rows, as a user would declare it.
  [[nodiscard]] cl::sandwich_options declared() const {
    cl::sandwich_options options;
    if (plan_.dependence == row_kind::time_order) {
      options.variability = cl::variability::kernel;
    }
    for (Index i = 0; i < plan_.rows && plan_.dependence == row_kind::clusters; ++i) {
      options.clusters.push_back(i / plan_.cluster_size);
    }
    return options;
  }

 private:
  [[nodiscard]] bool is_raw() const {
    return plan_.margins != margin_kind::known && plan_.margins != margin_kind::censored;
  }

  [[nodiscard]] MatrixXd on_raw_scale(const MatrixXd& z) const {
    return is_raw() ? MatrixXd(100 + 20 * (z.array().pow(shape_) - 1) / shape_) : z;
  }

  [[nodiscard]] cl::any_likelihood in_one_step(const MatrixXd& y) const {
    return plan_.margins == margin_kind::joint      ? model_.joint(y)
           : plan_.margins == margin_kind::censored ? model_.censored(y, threshold_)
                                                    : model_.likelihood(y);
  }

  /// Independent rows. Under a wrong model each comes from one of two thetas, by a fair coin.
  [[nodiscard]] MatrixXd draw(Index rows) {
    Index others = 0;
    std::vector<bool> is_other(rows);
    for (Index i = 0; i < rows && other_; ++i) {
      is_other[i] = cl::draw_uniform(random_) < 0.5;
      others += is_other[i] ? 1 : 0;
    }
    const MatrixXd usual = model_.simulate(theta_, rows - others + 1, random_);
    const MatrixXd rest = other_ ? model_.simulate(*other_, others + 1, random_) : MatrixXd();
    MatrixXd y(rows, plan_.variables);
    for (Index i = 0, taken = 0; i < rows; taken += is_other[i++] ? 1 : 0) {
      y.row(i) = is_other[i] ? rest.row(taken) : usual.row(i - taken);
    }
    return y;
  }

  /// The pseudo-true value is the estimate from 60 times the rows, with known margins in place of
  /// a first step. There is none if that fit finds a boundary.
  [[nodiscard]] bool find_wrong_model() {
    other_ = model_.truth(random_);
    const MatrixXd z = draw(60 * plan_.rows);
    const cl::fit_result fit =
        cl::maximize(in_one_step(plan_.margins == margin_kind::joint ? on_raw_scale(z) : z),
                     {.check_scale = false});
    truth_ = fit.estimate;
    return fit.converged() && fit.boundary.empty();
  }

  /// Each row is one of six candidates, picked by its rank in level or in its first score. The
  /// ranks are uniform, which leaves each row's law as it was, and follow a Gaussian process.
  [[nodiscard]] MatrixXd draw_dependent() {
    constexpr Index candidates = 6;
    const MatrixXd pool = draw(candidates * plan_.rows);
    const VectorXd key = cl::draw_uniform(random_) < 0.5
                             ? VectorXd(pool.col(0))
                             : VectorXd(model_.likelihood(pool).row_scores(theta_).col(0));
    const double rho = uniform(random_, 0.2, 0.8);
    MatrixXd y(plan_.rows, plan_.variables);
    double shared = cl::draw_normal(random_);
    for (Index i = 0; i < plan_.rows; ++i) {
      double latent = cl::draw_normal(random_);
      if (plan_.dependence == row_kind::time_order) {
        latent = shared = rho * shared + std::sqrt(1 - rho * rho) * latent;
      } else {
        shared = i % plan_.cluster_size == 0 ? cl::draw_normal(random_) : shared;
        latent = std::sqrt(rho) * shared + std::sqrt(1 - rho) * latent;
      }
      std::array<Index, candidates> order{};
      std::ranges::iota(order, candidates * i);
      std::ranges::stable_sort(order, {}, [&](Index row) { return key[row]; });
      const double rank = candidates * std::erfc(-latent / std::numbers::sqrt2) / 2;
      y.row(i) = pool.row(order[std::min(static_cast<Index>(rank), candidates - 1)]);
    }
    return y;
  }

  /// To at most half a scale of a raw or normal margin, a fifth of a unit Frechet one, or 10
  /// degrees.
  void round() {
    const double share = log_uniform(random_, 0.05, 1);
    const double step = share * (is_raw()                      ? 10
                                 : kind_ == data_kind::extreme ? 0.2
                                 : kind_ == data_kind::real    ? 0.5
                                                               : std::numbers::pi / 18);
    y_ = (y_ / step).array().round() * step;
    if (kind_ == data_kind::extreme && !is_raw()) {
      y_ = y_.cwiseMax(step);
    }
  }

  /// Up to 30% of the cells, or of the rows where a missing cell costs its whole row.
  void lose_cells() {
    const bool by_pairs = kind_ == data_kind::extreme || kind_ == data_kind::real;
    const double share =
        uniform(random_, 0.05, 0.3) / (by_pairs ? 1 : static_cast<double>(plan_.variables));
    for (double& cell : y_.reshaped()) {
      cell = cl::draw_uniform(random_) < share ? std::numeric_limits<double>::quiet_NaN() : cell;
    }
  }

  data_kind kind_;
  design plan_;
  cl::generator& random_;
  instance model_;
  double threshold_;
  double shape_;
  VectorXd theta_;
  std::optional<VectorXd> other_;
  VectorXd truth_;
  MatrixXd y_;
};

}  // namespace study
