#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/gev.hpp>
#include <complik/math/linear_algebra.hpp>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace complik {

namespace detail {

/// Throws unless the covariates are absent or have a row for each value, finite where it is not
/// missing. Returns their names, by default their numbers.
inline std::vector<std::string> check_series(const std::string& caller, const Eigen::VectorXd& x,
                                             const Eigen::MatrixXd& covariates,
                                             std::vector<std::string> names) {
  if (covariates.cols() > 0 && covariates.rows() != x.size()) {
    refuse(caller, ": the covariates have ", covariates.rows(), " rows but the data ", x.size());
  }
  if (!names.empty() && std::ssize(names) != covariates.cols()) {
    refuse(caller, ": there are ", names.size(), " names for ", covariates.cols(), " covariates");
  }
  for (Index c = std::ssize(names); c < covariates.cols(); ++c) {
    names.push_back(std::to_string(c + 1));
  }
  Index count = 0;
  for (Index i = 0; i < x.size(); ++i) {
    if (std::isinf(x[i])) {
      refuse(caller, ": row ", i + 1, " holds ", x[i], "; mark a missing cell with NaN");
    }
    count += std::isnan(x[i]) ? 0 : 1;
    for (Index c = 0; c < covariates.cols() && !std::isnan(x[i]); ++c) {
      if (!std::isfinite(covariates(i, c))) {
        refuse(caller, ": covariate ", names[c], " is ", covariates(i, c), " in row ", i + 1,
               ", which has a value; fill it in, or leave the row out");
      }
    }
  }
  if (count <= 3 + covariates.cols()) {
    refuse(caller, ": too few values: ", count, " cannot fit ", 3 + covariates.cols(),
           " parameters");
  }
  return names;
}

/// The GEV log likelihood of one series, with theta = (location, slopes, scale, shape).
template <deferred = void>
class gev_series {
 public:
  gev_series(const std::string& caller, const Eigen::VectorXd& x, const Eigen::MatrixXd& covariates,
             const std::vector<std::string>& names)
      : rows_(x.size()), parameters_{{"location"}} {
    for (const std::string& name : check_series(caller, x, covariates, names)) {
      parameters_.push_back({"location_" + name});
    }
    parameters_.push_back({"scale", domain::positive()});
    // Below -1 the likelihood has no maximum.
    parameters_.push_back({"shape", domain::interval(-1, infinity)});
    for (Index i = 0; i < rows_; ++i) {
      if (!std::isnan(x[i])) {
        used_.push_back(i);
      }
    }
    x_.resize(rows_used());
    design_.setOnes(rows_used(), 1 + covariates.cols());
    for (Index i = 0; i < rows_used(); ++i) {
      x_[i] = x[used_[i]];
      for (Index c = 0; c < covariates.cols(); ++c) {
        design_(i, 1 + c) = covariates(used_[i], c);
      }
    }
    if (x_.minCoeff() == x_.maxCoeff()) {
      refuse(caller, ": every value is ", x_[0], ", so there is no distribution to fit");
    }
    slopes_ = least_squares_slopes(caller);
  }

  [[nodiscard]] const std::vector<parameter>& parameters() const { return parameters_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index rows_used() const { return std::ssize(used_); }

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    const Index d = std::ssize(parameters_);
    check_size("gev_likelihood", parameters_, theta);
    wanted.check("gev_likelihood", rows_, d);
    if (!in_domain(parameters_, theta)) {
      return evaluation::outside(wanted, rows_, d);
    }
    const Eigen::MatrixXd terms =
        wanted.order == 0 ? terms_in<pack>(theta) : terms_in<local>(theta);
    evaluation result = evaluation::zero(wanted, rows_, d);
    result.value = terms.col(0).sum();
    const auto local_of = [&](Index a) { return static_cast<int>(std::max<Index>(a + 3 - d, 0)); };
    const auto factor = [&](Index i, Index a) { return a < d - 2 ? design_(i, a) : 1.0; };
    for (Index i = 0; i < rows_used() && (wanted.by_row || wanted.order > 0); ++i) {
      const Index row = used_[i];
      if (wanted.by_row) {
        result.row_values[row] = terms(i, 0);
      }
      for (Index a = 0; a < d && wanted.order > 0; ++a) {
        (wanted.by_row ? result.row_scores(row, a) : result.score[a]) +=
            factor(i, a) * terms(i, 1 + local_of(a));
        for (Index b = 0; b < d && wanted.order > 1; ++b) {
          const int part = local::second(local_of(std::max(a, b)), local_of(std::min(a, b)));
          const double second = factor(i, a) * factor(i, b) * terms(i, part);
          if (!wanted.by_row) {
            result.hessian(a, b) += second;
          } else if (wanted.directions) {
            result.row_products(row, a) += second * (*wanted.directions)(row, b);
          } else {
            result.row_hessians(row, a + d * b) = second;
          }
        }
      }
    }
    return result;
  }

  /// Probability-weighted moments (Hosking, Wallis and Wood, 1985) of the least-squares residuals
  /// and, since a heavy tail can throw the slopes far off, also of the values themselves.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const {
    std::vector<Eigen::VectorXd> all{start(slopes_)};
    if (design_.cols() > 1) {
      all.push_back(start(Eigen::VectorXd::Zero(design_.cols())));
    }
    return all;
  }

  /// Wide in the data's and the covariates' own units.
  [[nodiscard]] std::vector<scalar_prior> default_prior() const {
    const double spread = x_.maxCoeff() - x_.minCoeff();
    std::vector<scalar_prior> factors(1);
    double reach = 1;
    for (Index c = 1; c < design_.cols(); ++c) {
      const double range = design_.col(c).maxCoeff() - design_.col(c).minCoeff();
      factors.push_back(priors::normal(0, 10 * spread / range));
      reach += std::abs(design_.col(c).mean()) / range;
    }
    factors[0] = priors::normal(x_.mean(), 10 * spread * reach);
    factors.push_back(priors::half_cauchy(spread));
    factors.push_back(priors::normal(0, 0.5));
    return factors;
  }

 private:
  using local = dual<pack, 3, 2>;

  /// A row a value: its log density, and if T is a dual its derivatives in (mu, sigma, xi).
  template <number T>
  [[nodiscard]] Eigen::MatrixXd terms_in(const Eigen::VectorXd& theta) const {
    const Index n = rows_used();
    const Index p = design_.cols();
    const Eigen::VectorXd location = linear_algebra::times(design_, theta.head(p));
    Eigen::MatrixXd terms(n, is_dual<T> ? local::size : 1);
    for (Index first = 0; first < n; first += lanes<pack>) {
      const auto from = [&](const Eigen::VectorXd& values) {
        return generate<pack>([&](int k) { return values[std::min(first + k, n - 1)]; });
      };
      const auto keep = [&](Index part, const pack& values) {
        std::copy_n(to_lanes(values).begin(), std::min<Index>(lanes<pack>, n - first),
                    &terms(first, part));
      };
      if constexpr (is_dual<T>) {
        const T term = gev_log_density(from(x_), T::variable(from(location), 0),
                                       T::variable(theta[p], 1), T::variable(theta[p + 1], 2));
        for (int part = 0; part < T::size; ++part) {
          keep(part, term.parts[part]);
        }
      } else {
        keep(0, gev_log_density(from(x_), from(location), theta[p], theta[p + 1]));
      }
    }
    return terms;
  }

  /// With a zero for the intercept. Throws if the covariates do not determine them.
  [[nodiscard]] Eigen::VectorXd least_squares_slopes(const std::string& caller) const {
    Eigen::MatrixXd unit = design_;
    Eigen::VectorXd lengths(unit.cols());
    for (Index c = 0; c < unit.cols(); ++c) {
      unit.col(c).array() -= c == 0 ? 0 : unit.col(c).mean();
      lengths[c] = unit.col(c).norm();
      unit.col(c) /= lengths[c];
    }
    const std::optional<Eigen::MatrixXd> factor =
        linear_algebra::cholesky(linear_algebra::cross_product(unit));
    if (!factor || factor->diagonal().minCoeff() < 1e-6) {
      refuse(caller, ": a covariate is constant, or a combination of the others, over the rows ",
             "that have a value; the intercept is added here, so leave out a column of ones");
    }
    Eigen::VectorXd slopes =
        linear_algebra::cholesky_solve(*factor, linear_algebra::transposed_times(unit, x_));
    for (Index c = 0; c < slopes.size(); ++c) {
      slopes[c] = c == 0 ? 0 : slopes[c] / lengths[c];
    }
    return slopes;
  }

  [[nodiscard]] Eigen::VectorXd start(const Eigen::VectorXd& slopes) const {
    Eigen::VectorXd sorted = x_ - linear_algebra::times(design_, slopes);
    std::sort(sorted.data(), sorted.data() + sorted.size());
    const auto n = static_cast<double>(sorted.size());
    const double mean = sorted.mean();
    double second = 0;  // L-moments
    double third = 0;
    for (Index i = 0; i < sorted.size(); ++i) {
      const double one = static_cast<double>(i) / (n - 1);
      const double two = one * static_cast<double>(i - 1) / (n - 2);
      second += (2 * one - 1) * (sorted[i] - mean) / n;
      third += (6 * two - 6 * one + 1) * (sorted[i] - mean) / n;
    }
    second = std::max(second, 1e-9 * (x_.maxCoeff() - x_.minCoeff()));
    const double c = 2 / (3 + third / second) - std::numbers::ln2 / std::log(3.0);
    const Index p = slopes.size();
    Eigen::VectorXd theta(p + 2);
    theta.head(p) = slopes;
    // The shape moves toward 0 until the support holds every value with room to spare.
    for (double xi = std::clamp(-7.859 * c - 2.9554 * c * c, -0.45, 0.9) + 1e-4;; xi *= 0.8) {
      const double gamma = std::tgamma(1 - xi);
      theta[p] = second * xi / (std::expm1(xi * std::numbers::ln2) * gamma);
      theta[0] = mean - theta[p] * (gamma - 1) / xi;
      theta[p + 1] = xi;
      const double nearest = sorted[xi > 0 ? 0 : sorted.size() - 1];
      if (!(xi * (nearest - theta[0]) / theta[p] < -0.9)) {
        return theta;
      }
    }
  }

  Index rows_;
  std::vector<parameter> parameters_;
  std::vector<Index> used_;
  Eigen::VectorXd x_;
  Eigen::MatrixXd design_;  ///< ones, then the covariates
  Eigen::VectorXd slopes_;
};

}  // namespace detail

/// The likelihood of independent GEV values, NaN where missing, whose location is linear in the
/// covariates (a row a value, no column of ones). Its parameters are location, location_<name> for
/// each covariate, scale and shape. It has a default prior, so `infer` gives their posterior.
template <deferred = void>
[[nodiscard]] any_likelihood gev_likelihood(const Eigen::VectorXd& x,
                                            const Eigen::MatrixXd& covariates = {},
                                            const std::vector<std::string>& names = {}) {
  return detail::gev_series<>("gev_likelihood", x, covariates, names);
}

}  // namespace complik
