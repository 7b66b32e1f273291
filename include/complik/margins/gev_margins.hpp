#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/rounding.hpp>
#include <complik/inference/jackknife.hpp>
#include <complik/margins/gev_fit.hpp>
#include <complik/margins/margins.hpp>
#include <complik/math/gev.hpp>
#include <complik/math/linear_algebra.hpp>
#include <iomanip>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace complik {

struct gev_margin_options {
  variable_names names = {};  ///< of the data's columns
  std::vector<std::string> covariate_names = {};
  /// A column keeps the covariates only if twice the log likelihood that they add exceeds this:
  /// 3.841 tests one covariate at 5%. With 0, every column keeps them.
  double min_likelihood_ratio = 0;
  data_checks checks = {};
};

/// A GEV distribution fitted to each column of x, and the data on the unit Frechet scale under it.
/// The covariates, a row a replicate, enter each column's location with slopes of its own.
class gev_margins {
 public:
  /// Throws, naming the column, if one cannot be fitted.
  template <deferred = void>
  explicit gev_margins(Eigen::MatrixXd x, Eigen::MatrixXd covariates = {},
                       const gev_margin_options& options = {})
      : x_(std::move(x)),
        covariates_(std::move(covariates)),
        covariate_names_(options.covariate_names),
        names_(detail::check_margin_data("gev_margins", x_, options.names, options.checks)),
        fits_(x_.cols()) {
    if (!(options.min_likelihood_ratio >= 0)) {
      detail::refuse("gev_margins: min_likelihood_ratio must not be negative, but is ",
                     options.min_likelihood_ratio);
    }
    parallel_for(x_.cols(), [&](Index j) {
      fits_[j] = fit_column(j, true);
      if (options.min_likelihood_ratio > 0 && covariates_.cols() > 0) {
        gev_fit plain = fit_column(j, false);
        if (plain.converged() && (!fits_[j].converged() || 2 * (fits_[j].value - plain.value) <=
                                                               options.min_likelihood_ratio)) {
          fits_[j] = std::move(plain);
        }
      }
      settle_shape(j, fits_[j].slopes() > 0);
    });
    z_ = to_frechet(x_);
  }

  /// The data on the unit Frechet scale, NaN where missing.
  [[nodiscard]] const Eigen::MatrixXd& frechet() const { return z_; }
  [[nodiscard]] const variable_names& names() const { return names_; }
  [[nodiscard]] const std::vector<gev_fit>& fits() const { return fits_; }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> all;
    for (Index j = 0; j < x_.cols(); ++j) {
      for (const std::string& warning : fits_[j].warnings) {
        all.push_back("the GEV margin of column " + names_[j] + ": " + warning);
      }
    }
    return all;
  }

  /// Other rows on the unit Frechet scale: 0 below a margin's support and infinity above it. Their
  /// covariates are by default those of the fitted rows.
  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd to_frechet(Eigen::MatrixXd x,
                                           const Eigen::MatrixXd& covariates = {}) const {
    for (Index j = 0; j < x.cols(); ++j) {
      const Eigen::VectorXd mu = locations("to_frechet", x, covariates, j);
      for (Index i = 0; i < x.rows(); ++i) {
        x(i, j) =
            std::isinf(x(i, j))
                ? std::exp(x(i, j))
                : std::exp(gev_log_frechet(x(i, j), mu[i], fits_[j].scale(), fits_[j].shape()));
      }
    }
    return x;
  }

  /// The inverse of `to_frechet`.
  [[nodiscard]] Eigen::MatrixXd from_frechet(Eigen::MatrixXd z,
                                             const Eigen::MatrixXd& covariates = {}) const {
    for (Index j = 0; j < z.cols(); ++j) {
      const Eigen::VectorXd mu = locations("from_frechet", z, covariates, j);
      for (Index i = 0; i < z.rows(); ++i) {
        if (z(i, j) <= 0) {
          throw data_error(
              "from_frechet", i, j,
              detail::text(z(i, j), " is not a unit Frechet value, which is positive"));
        }
        z(i, j) =
            gev_from_log_frechet(std::log(z(i, j)), mu[i], fits_[j].scale(), fits_[j].shape());
      }
    }
    return z;
  }

  /// The same margins fitted anew to data whose true unit Frechet values are z.
  template <deferred = void>
  [[nodiscard]] gev_margins refitted(const Eigen::MatrixXd& z) const {
    gev_margins other = *this;
    other.x_ = from_frechet(z);
    parallel_for(x_.cols(), [&](Index j) {
      const bool with_covariates = fits_[j].slopes() > 0;
      try {
        other.fits_[j] = other.fit_column(j, with_covariates);
      } catch (const input_error&) {  // a tied minimum, which chance may bring
        other.fits_[j].status = fit_status::unbounded;
      }
      other.settle_shape(j, with_covariates);
    });
    other.z_ = other.to_frechet(other.x_);
    return other;
  }

  /// Unit Frechet values whose raw values are rounded as the real data's were, unless that would
  /// put one outside the fitted support.
  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd rounded(const Eigen::MatrixXd& z) const {
    if (rounded_.empty()) {
      return z;
    }
    return to_frechet(rounded_(from_frechet(z))).binaryExpr(z, [](double coarse, double exact) {
      return coarse > 0 && coarse < infinity ? coarse : exact;
    });
  }

  /// dz/dx = z^(1 - shape) / scale.
  [[nodiscard]] complik::first_step first_step(const Eigen::MatrixXd& weights) const {
    complik::first_step step;
    if (weights.size() != z_.size()) {
      return step;
    }
    step.log_jacobian = 0;
    for (Index j = 0; j < z_.cols(); ++j) {
      double count = 0;
      for (Index i = 0; i < z_.rows(); ++i) {
        if (!std::isnan(z_(i, j))) {
          ++count;
          *step.log_jacobian += weights(i, j) * ((1 - fits_[j].shape()) * std::log(z_(i, j)) -
                                                 std::log(fits_[j].scale()));
        }
      }
      step.effective_parameters +=
          static_cast<double>(fits_[j].estimate.size()) * weights.col(j).sum() / count;
    }
    return step;
  }

  [[nodiscard]] bracket around(Index j) const {
    const double factor = std::exp(bracket_width() / 2);
    return {z_.col(j) / factor, z_.col(j) * factor};
  }

  /// Row i pulls the margin's estimate by (H - H_i)^-1 s_i, with s_i and H_i its GEV score and
  /// information, and so moves the unit Frechet value and the score of every other row. That is one
  /// Newton step of deleting it; with plain H^-1 s_i, intervals from 30 rows cover 2% less often.
  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd influence(Index j, const Eigen::MatrixXd& changes) const {
    namespace la = linear_algebra;
    using first_order = dual<double, 3, 1>;
    const gev_fit& fit = fits_[j];
    const Index slopes = fit.slopes();
    const Eigen::VectorXd mu = locations("influence", x_, {}, j);
    Eigen::MatrixXd moves = Eigen::MatrixXd::Zero(x_.rows(), slopes + 3);  // d log z, in brackets
    for (Index i = 0; i < x_.rows(); ++i) {
      if (!std::isnan(x_(i, j))) {
        const first_order log_z = gev_log_frechet(x_(i, j), first_order::variable(mu[i], 0),
                                                  first_order::variable(fit.scale(), 1),
                                                  first_order::variable(fit.shape(), 2)) /
                                  bracket_width();
        for (Index a = 0; a <= slopes; ++a) {
          moves(i, a) = log_z.parts[1] * (a == 0 ? 1 : covariates_(i, a - 1));
        }
        moves(i, slopes + 1) = log_z.parts[2];
        moves(i, slopes + 2) = log_z.parts[3];
      }
    }
    const detail::gev_series<> series("gev_margins", x_.col(j),
                                      slopes > 0 ? covariates_ : Eigen::MatrixXd(), {});
    const Index free = fit.estimate.size() - std::ssize(fit.boundary);  // the shape comes last
    const std::optional<Eigen::MatrixXd> factor = la::cholesky(
        -series.evaluate(fit.estimate, {.order = 2}).hessian.topLeftCorner(free, free));
    if (!factor) {
      detail::refuse("gev_margins: the information of column ", names_[j],
                     " is singular, so its uncertainty is unknown; use rank_margins");
    }
    detail::sensitivity_roots roots;
    roots.root = roots.inverse = Eigen::MatrixXd::Zero(fit.estimate.size(), free);
    roots.root.topRows(free) = *factor;
    roots.inverse.topRows(free) = la::invert_lower(*factor).transpose();
    evaluation rows = series.evaluate(fit.estimate, {.order = 2, .by_row = true});
    const Eigen::MatrixXd scores =
        detail::jackknife_scores(rows.row_scores, std::move(rows.row_hessians),
                                 detail::bends(fit.parameters, fit.estimate), roots);
    const Eigen::MatrixXd pulls = la::product(scores, la::cross_product(roots.inverse.transpose()));
    Eigen::MatrixXd added = la::product(pulls, la::cross_product(moves, changes));
    for (Index i = 0; i < added.rows(); ++i) {
      added.row(i) -= pulls.row(i).dot(moves.row(i)) * changes.row(i);
    }
    const Eigen::RowVectorXd mean = added.colwise().sum() / static_cast<double>(series.rows_used());
    for (Index i = 0; i < added.rows(); ++i) {
      if (!std::isnan(x_(i, j))) {
        added.row(i) -= mean;
      }
    }
    return added;
  }

 private:
  /// In log z: about as far as a fitted value varies from sample to sample, so that a jump in a
  /// censored likelihood counts as much as it does there.
  [[nodiscard]] double bracket_width() const {
    return 1 / std::sqrt(static_cast<double>(x_.rows()));
  }

  template <deferred = void>
  [[nodiscard]] gev_fit fit_column(Index j, bool with_covariates, bool free_shape = true) const {
    const std::string caller = "gev_margins, column " + names_[j];
    return with_covariates
               ? detail::fit_series(caller, x_.col(j), covariates_, covariate_names_, free_shape)
               : detail::fit_series(caller, x_.col(j), {}, {}, free_shape);
  }

  /// With few rows the shape often runs to -1. The column then takes it from moments.
  template <deferred = void>
  void settle_shape(Index j, bool with_covariates) {
    if (fits_[j].converged() && fits_[j].boundary.empty()) {
      return;
    }
    fits_[j] = fit_column(j, with_covariates, false);
    if (!fits_[j].converged() || fits_[j].boundary.size() > 1) {
      detail::refuse("gev_margins: the likelihood of column ", names_[j], " has no maximum (",
                     fits_[j].warnings.front(), "); use rank_margins, or leave the column out");
    }
  }

  /// Column j's location in each row of `values`.
  [[nodiscard]] Eigen::VectorXd locations(const char* caller, const Eigen::MatrixXd& values,
                                          const Eigen::MatrixXd& given, Index j) const {
    const Eigen::MatrixXd& covariates = given.size() == 0 ? covariates_ : given;
    const Index slopes = fits_[std::min(j, x_.cols() - 1)].slopes();
    if (values.cols() != x_.cols() ||
        (slopes > 0 && (covariates.rows() != values.rows() || covariates.cols() != slopes))) {
      detail::refuse(caller, ": the values are ", values.rows(), " x ", values.cols(),
                     " and the covariates ", covariates.rows(), " x ", covariates.cols(),
                     "; they need the same rows, and ", x_.cols(), " and ", covariates_.cols(),
                     " columns");
    }
    Eigen::VectorXd mu = Eigen::VectorXd::Constant(values.rows(), fits_[j].estimate[0]);
    for (Index c = 0; c < slopes; ++c) {
      detail::add_multiple(mu.data(), fits_[j].estimate[1 + c], &covariates(0, c), mu.size());
    }
    return mu;
  }

  Eigen::MatrixXd x_;
  Eigen::MatrixXd covariates_;
  std::vector<std::string> covariate_names_;
  variable_names names_;
  std::vector<gev_fit> fits_;
  detail::rounding rounded_{x_};
  Eigen::MatrixXd z_;
};

/// A line for each column.
inline std::ostream& operator<<(std::ostream& out, const gev_margins& margins) {
  std::size_t width = 0;
  for (const std::string& name : margins.names()) {
    width = std::max(width, name.size());
  }
  for (std::size_t j = 0; j < margins.fits().size(); ++j) {
    const gev_fit& fit = margins.fits()[j];
    out << margins.names()[j] << std::string(width - margins.names()[j].size(), ' ');
    for (Index k = 0; k < fit.estimate.size(); ++k) {
      out << detail::text("  ", fit.parameters[k].name, ' ', std::setprecision(4), fit.estimate[k]);
    }
    out << '\n';
  }
  detail::print_warnings(out, margins.warnings());
  return out;
}

}  // namespace complik
