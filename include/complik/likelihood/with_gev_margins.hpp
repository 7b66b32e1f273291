#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/core/stages.hpp>
#include <complik/likelihood/checks.hpp>
#include <complik/likelihood/gev_regression.hpp>
#include <complik/likelihood/shared_margins.hpp>
#include <complik/math/gev.hpp>
#include <concepts>
#include <memory>
#include <span>
#include <utility>
#include <vector>

// The model of a `joint_margins` likelihood, as its `model()` gives it.

namespace complik {

/// A pair model on the unit Frechet scale whose data may be differentiated.
template <class M>
concept frechet_model =
    pair_model<M> && generic_model<M> && requires(double z) { M::from_log_frechet(z, z, z); };

/// A max-stable model on the scale of the raw data. theta is the dependence's parameters, then the
/// coefficients of the location, the log scale and the shape.
template <frechet_model Model>
class with_gev_margins {
 public:
  static constexpr bool generic = true;

  with_gev_margins(Model dependence, std::shared_ptr<const detail::gev_regression> margins)
      : dependence_(std::move(dependence)), margins_(std::move(margins)) {}

  [[nodiscard]] const Model& dependence() const { return dependence_; }
  [[nodiscard]] const std::shared_ptr<const detail::gev_regression>& margins() const {
    return margins_;
  }

  [[nodiscard]] decltype(auto) sites() const
    requires requires(const Model& model) { model.sites(); }
  {
    return dependence_.sites();
  }

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    if (const Index sites = margins_->terms()[0].sites.size(); std::ssize(names) != sites) {
      detail::refuse("joint_margins: the margins are those of ", sites, " variables, not ",
                     names.size());
    }
    std::vector<parameter> all = parameters_of(dependence_, names);
    for (const auto& term : margins_->terms()) {
      all.push_back({term.name, domain::real()});
    }
    return all;
  }

  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const {
    return detail::admits(dependence_, leading(theta));
  }

  void check_scale(const Eigen::MatrixXd& x, const variable_names& names) const {
    detail::check_shared_margins(*margins_, x, names);
  }

  /// The model of these rows, counted on past the data's last from their first again.
  [[nodiscard]] with_gev_margins at_rows(std::span<const Index> rows) const {
    return {dependence_, std::make_shared<const detail::gev_regression>(margins_->at_rows(rows))};
  }

  /// The GEV location, scale and shape of one cell of the data.
  [[nodiscard]] std::array<double, 3> margin_at(const Eigen::VectorXd& theta, Index row,
                                                Index site) const {
    margins_->check_cell("margin_at", row, site);
    if (theta.size() <= margins_->size()) {
      detail::refuse("margin_at: theta has ", theta.size(), " entries but needs those of the ",
                     "dependence, then ", margins_->size(), " of the margins");
    }
    return margins_->at(theta.tail(margins_->size()), row, site);
  }

  /// Raw maxima on the unit Frechet scale, under the margins at theta.
  [[nodiscard]] Eigen::MatrixXd frechet(const Eigen::MatrixXd& x,
                                        const Eigen::VectorXd& theta) const {
    check_size("frechet", parameters(detail::numbered_variables(x.cols())), theta);
    margins_->check_rows(x.rows());
    return to_frechet(x, theta.tail(margins_->size()));
  }

  /// The dependence's V on the unit Frechet scale.
  [[nodiscard]] double exponent(const Eigen::VectorXd& theta, Index i, Index j, double y1,
                                double y2) const
    requires requires(const Model& model) { model.exponent(theta, i, j, y1, y2); }
  {
    return dependence_.exponent(leading(theta), i, j, y1, y2);
  }

  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows, Index variables,
                                         generator& random) const
    requires simulable_model<Model>
  {
    margins_->check_rows(rows);
    return by_cell(detail::simulate(dependence_, leading(theta), rows, variables, random),
                   theta.tail(margins_->size()), [](double z, const std::array<double, 3>& gev) {
                     return gev_from_log_frechet(log(z), gev[0], gev[1], gev[2]);
                   });
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& x) const {
    const Eigen::VectorXd beta = margins_->start(x);
    std::vector<Eigen::VectorXd> points = dependence_starts(x, beta);
    for (Eigen::VectorXd& point : points) {
      point.conservativeResize(point.size() + beta.size());
      point.tail(beta.size()) = beta;
    }
    return points;
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& x) const
    requires requires(const Model& model) { model.default_prior(x); }
  {
    const Eigen::VectorXd beta = margins_->start(x);
    std::vector<scalar_prior> factors =
        detail::model_prior(dependence_, to_frechet(x, beta), dependence_parameters(x));
    for (scalar_prior& factor : margins_->prior_about(beta)) {
      factors.push_back(std::move(factor));
    }
    return factors;
  }

 private:
  [[nodiscard]] Eigen::VectorXd leading(const Eigen::VectorXd& theta) const {
    return theta.head(theta.size() - margins_->size());
  }

  [[nodiscard]] std::vector<parameter> dependence_parameters(const Eigen::MatrixXd& x) const {
    return parameters_of(dependence_, detail::numbered_variables(x.cols()));
  }

  /// Without starts of its own, the dependence starts about the origin of the unconstrained scale.
  /// Those that `maximize` would supply know nothing of the data's units.
  [[nodiscard]] std::vector<Eigen::VectorXd> dependence_starts(const Eigen::MatrixXd& x,
                                                               const Eigen::VectorXd& beta) const {
    const std::vector<parameter> own = dependence_parameters(x);
    std::vector<Eigen::VectorXd> points =
        detail::model_starts(dependence_, to_frechet(x, beta), own);
    if (points.empty()) {
      for (const double phi : {0.0, -1.0, 1.0}) {
        points.push_back(natural(own, Eigen::VectorXd::Constant(std::ssize(own), phi)));
      }
    }
    return points;
  }

  template <std::invocable<double, std::array<double, 3>> Map>
  [[nodiscard]] Eigen::MatrixXd by_cell(Eigen::MatrixXd y, const Eigen::VectorXd& beta,
                                        const Map& map) const {
    for (Index j = 0; j < y.cols(); ++j) {
      for (Index i = 0; i < y.rows(); ++i) {
        y(i, j) = map(y(i, j), margins_->at(beta, i, j));
      }
    }
    return y;
  }

  [[nodiscard]] Eigen::MatrixXd to_frechet(const Eigen::MatrixXd& x,
                                           const Eigen::VectorXd& beta) const {
    return by_cell(x, beta, [](double value, const std::array<double, 3>& gev) {
      return exp(gev_log_frechet(value, gev[0], gev[1], gev[2]));
    });
  }

  Model dependence_;
  std::shared_ptr<const detail::gev_regression> margins_;
};

}  // namespace complik
