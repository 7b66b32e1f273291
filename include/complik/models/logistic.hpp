#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/core/priors.hpp>
#include <complik/models/max_stable.hpp>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

namespace complik {

/// The symmetric logistic model, V = (sum_j y_j^(-1/alpha))^alpha with 0 < alpha <= 1. Dependence
/// weakens as alpha grows, and 1 is independence. Every subset of the variables is logistic too.
///
/// With p_j the share of y_j^(-1/alpha) in that sum and delta = (1 - alpha)/alpha, q variables have
///
///   log f = sum_j (log p_j - log y_j) - V + log(V^q + delta sum_(0<k<q) c_k V^k).
///
/// The powers y^(-1/alpha) soon leave the range of a double, so only their ratios are formed.
class logistic_dependence {
 public:
  static constexpr bool closed = true;

  [[nodiscard]] static std::array<parameter, 1> parameters() {
    return {parameter{"alpha", domain::interval(0, 1).with_upper_end()}};
  }

  template <number V, number S>
  [[nodiscard]] static auto parts(const frechet_datum<V>& x, const frechet_datum<V>& y,
                                  const std::array<S, 1>& theta) {
    using T = promoted<V, S>;
    const S& alpha = theta[0];
    const S delta = (1.0 - alpha) / alpha;
    const ordered_pair pair(x, y);
    const T log_factor = -delta * pair.log_difference;
    const T sum = 1.0 + exp(log_factor) * pair.ratio();  // 1 + (low/high)^(1/alpha)
    const T near = exp((alpha - 1.0) * log(sum));
    const T exponent = near * sum * pair.inverse_low;
    const T mixed = near * (delta * pair.low) / sum;
    return exponent_parts{pair.swapped, exponent, near, near, mixed, log_factor};
  }

  /// log c_1, ..., log c_(q-1). They obey c_(n+1,k) = c_(n,k-1) + (n - k + n delta) c_(n,k) and
  /// would overflow, so the recurrence is run on the ratios c_k/c_(k+1).
  template <number S>
  [[nodiscard]] static std::vector<S> log_coefficients(const S& alpha, Index variables) {
    const S delta = (1.0 - alpha) / alpha;
    std::vector<S> ratios;
    for (Index size = 2; size < variables; ++size) {
      const auto n = static_cast<double>(size);
      S growth = (n - 1) + n * delta;  // c_(n+1,k)/c_(n,k), from k = 1
      double k = 1;
      for (S& ratio : ratios) {
        k += 1;
        const S next = ratio + (n - k) + n * delta;
        ratio *= growth / next;
        growth = next;
      }
      ratios.push_back(growth * ((n - 1) / (n + 1)));
    }
    const auto q = static_cast<double>(variables);
    std::vector<S> logs(std::max<Index>(variables - 1, 0), S(log(q * (q - 1) / 2)));
    for (std::size_t k = ratios.size(); k-- > 0;) {
      logs[k] = logs[k + 1] + log(ratios[k]);
    }
    return logs;
  }

  template <number S>
  [[nodiscard]] static std::vector<S> joint_constants(const std::array<S, 1>& theta,
                                                      std::span<const Index> variables) {
    return log_coefficients(theta[0], std::ssize(variables));
  }

  template <number V, number S>
  [[nodiscard]] static promoted<V, S> joint(std::span<const frechet_datum<V>> y,
                                            const std::array<S, 1>& theta,
                                            const std::vector<S>& log_c) {
    return pieces_of(y, std::nullopt, theta[0], log_c).log_density(theta[0]);
  }

  /// The coefficients for all the variables, and for one fewer.
  template <number S>
  [[nodiscard]] static std::array<std::vector<S>, 2> conditional_constants(
      const std::array<S, 1>& theta, std::span<const Index> variables) {
    return {log_coefficients(theta[0], std::ssize(variables)),
            log_coefficients(theta[0], std::ssize(variables) - 1)};
  }

  template <number V, number S>
  [[nodiscard]] static promoted<V, S> conditional(std::span<const frechet_datum<V>> y, Index j,
                                                  const std::array<S, 1>& theta,
                                                  const std::array<std::vector<S>, 2>& log_c) {
    const S& alpha = theta[0];
    const auto whole = pieces_of(y, std::nullopt, alpha, log_c[0]);
    if (y.size() == 1) {
      return whole.log_density(alpha);
    }
    const auto rest = pieces_of(y, j, alpha, log_c[1]);
    // Near alpha = 1 both densities can be close to multiples of delta. Their derivatives then
    // share a huge 1/delta, which has to be cancelled before it is formed.
    const auto cancel = whole.delta_dominates(alpha) && rest.delta_dominates(alpha);
    const auto plainly = whole.log_density(alpha) - rest.log_density(alpha);
    return any(cancel) ? select(cancel, whole.over_delta(alpha) - rest.over_delta(alpha), plainly)
                       : plainly;
  }

  /// y_j = (S/E_j)^alpha with S positive stable, by Kanter's representation, all in logarithms.
  [[nodiscard]] static Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows,
                                                Index variables, generator& random) {
    const double alpha = theta[0];
    Eigen::MatrixXd y(rows, variables);
    for (Index i = 0; i < rows; ++i) {
      const double u = std::numbers::pi * draw_uniform(random);
      const double e = draw_exponential(random);
      const double log_stable = alpha == 1 ? 0
                                           : alpha * log(sin(alpha * u)) - log(sin(u)) +
                                                 (1 - alpha) * log(sin((1 - alpha) * u) / e);
      for (Index j = 0; j < variables; ++j) {
        y(i, j) = exp(log_stable - alpha * log(draw_exponential(random)));
      }
    }
    return y;
  }

  /// A pair's extremal coefficient is 2^alpha.
  [[nodiscard]] static std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) {
    double sum = 0;
    for (Index j = 0; j < y.cols(); ++j) {
      sum += rough_extremal_coefficient(y, j, (j + 1) % y.cols());
    }
    return {Eigen::VectorXd::Constant(1, std::log2(sum / static_cast<double>(y.cols())))};
  }

  [[nodiscard]] static std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& /*y*/) {
    return {priors::uniform(0.0, 1.0)};
  }

 private:
  /// log f = base + log(exp(lead) + delta exp(lower)).
  template <number T>
  struct pieces {
    T base;
    T lead;
    T lower;

    template <number S>
    [[nodiscard]] auto delta_dominates(const S& alpha) const {
      return primal(lead) < primal(lower) + log((1 - primal(alpha)) / primal(alpha));
    }

    /// Not through log delta, which has no derivative at alpha = 1.
    template <number S>
    [[nodiscard]] T log_density(const S& alpha) const {
      const S delta = (1.0 - alpha) / alpha;
      const auto top = max(primal(lead), primal(lower) + log(primal(delta)));
      return base + top + log(exp(lead - top) + delta * exp(min(lower - top, 700.0)));
    }

    /// log f - log delta.
    template <number S>
    [[nodiscard]] T over_delta(const S& alpha) const {
      return base + lower + log1p(exp(lead - lower) * (alpha / (1.0 - alpha)));
    }
  };

  template <number V, number S>
  [[nodiscard]] static pieces<promoted<V, S>> pieces_of(std::span<const frechet_datum<V>> y,
                                                        std::optional<Index> without,
                                                        const S& alpha,
                                                        const std::vector<S>& log_c) {
    using T = promoted<V, S>;
    frechet_datum<V> least = y[without == 0 ? 1 : 0];
    for (Index j = 0; j < std::ssize(y); ++j) {
      const auto lower = y[j][0] < least[0];
      for (int k = 0; j != without && k < 3; ++k) {
        least[k] = select(lower, y[j][k], least[k]);
      }
    }
    const S exponent = -1.0 / alpha;
    V gaps = 0.0;
    V logs = 0.0;
    T sum(0.0);
    for (Index j = 0; j < std::ssize(y); ++j) {
      if (j != without) {
        const V gap = ordered_pair(least, y[j]).log_ratio();
        gaps += gap;
        logs += y[j][1];
        sum += exp(exponent * gap);
      }
    }
    const auto q = static_cast<double>(log_c.size() + 1);
    const T log_sum = log(sum);
    const T log_v = alpha * log_sum - least[1];
    return {exponent * gaps - q * log_sum - logs - exp(log_v), q * log_v,
            log_power_sum(log_c, log_v)};
  }

  /// log sum_k c_k V^k, from k = 1; hugely negative for an empty sum.
  template <number T, number S>
  [[nodiscard]] static T log_power_sum(const std::vector<S>& log_c, const T& log_v) {
    std::remove_cvref_t<decltype(primal(log_v))> top = -1e300;
    for (std::size_t k = 0; k < log_c.size(); ++k) {
      top = max(top, primal(log_c[k]) + static_cast<double>(k + 1) * primal(log_v));
    }
    T sum(log_c.empty() ? 1.0 : 0.0);
    for (std::size_t k = 0; k < log_c.size(); ++k) {
      sum += exp(log_c[k] + static_cast<double>(k + 1) * log_v - top);
    }
    return top + log(sum);
  }
};

using logistic = max_stable<logistic_dependence>;

}  // namespace complik
