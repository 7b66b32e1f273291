#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <complik/math/vectors.hpp>
#include <concepts>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace complik {

/// Draws from Markov chains of one length, on the natural scale, warm-up left out.
class draws {
 public:
  draws() = default;

  /// `values` has a row a draw, chain after chain, and a column a parameter.
  draws(std::vector<parameter> parameters, Eigen::MatrixXd values, Index chains = 1,
        double acceptance_rate = std::numeric_limits<double>::quiet_NaN())
      : parameters_(std::move(parameters)),
        values_(std::move(values)),
        chains_(chains),
        acceptance_rate_(acceptance_rate) {
    if (values_.cols() != std::ssize(parameters_)) {
      detail::refuse("draws: there are ", values_.cols(), " columns for ", parameters_.size(),
                     " names (", list_names(parameters_), ")");
    }
    if (chains < 1 || values_.rows() == 0 || values_.rows() % chains != 0) {
      detail::refuse("draws: ", values_.rows(), " rows do not make ", chains,
                     " chains of one length");
    }
    for (Index k = 0; k < values_.cols(); ++k) {
      for (Index s = 0; s < values_.rows(); ++s) {
        if (!std::isfinite(values_(s, k))) {
          detail::refuse("draws: ", parameters_[k].name, " is ", values_(s, k), " in draw ",
                         s % length() + 1, " of chain ", s / length() + 1);
        }
      }
    }
  }

  [[nodiscard]] const std::vector<parameter>& parameters() const { return parameters_; }

  /// A row a draw, chains in order.
  [[nodiscard]] const Eigen::MatrixXd& matrix() const& { return values_; }
  [[nodiscard]] Eigen::MatrixXd matrix() && { return std::move(values_); }

  [[nodiscard]] Eigen::VectorXd column(std::string_view name) const {
    return values_.col(index_of(parameters_, name));
  }

  [[nodiscard]] bool empty() const { return values_.size() == 0; }
  [[nodiscard]] Index chains() const { return chains_; }

  /// The number of draws in each chain.
  [[nodiscard]] Index length() const { return values_.rows() / chains_; }

  /// The share of proposals accepted after warm-up.
  [[nodiscard]] double acceptance_rate() const { return acceptance_rate_; }

 private:
  std::vector<parameter> parameters_;
  Eigen::MatrixXd values_;
  Index chains_ = 1;
  double acceptance_rate_ = std::numeric_limits<double>::quiet_NaN();
};

/// A callable that takes theta and returns a number or an `Eigen::VectorXd`.
template <class F>
concept function_of_theta =
    std::invocable<const F&, const Eigen::VectorXd&> &&
    (std::is_arithmetic_v<std::decay_t<std::invoke_result_t<const F&, const Eigen::VectorXd&>>> ||
     std::is_invocable_r_v<Eigen::VectorXd, const F&, const Eigen::VectorXd&>);

namespace detail {

inline void check_drawn(std::string_view caller, const draws& sample) {
  if (sample.empty()) {
    refuse(caller, ": there are no draws; if they came from infer, its warnings say why");
  }
}

/// stem_1, ..., stem_count, on the real line.
[[nodiscard]] inline std::vector<parameter> numbered(std::string_view stem, Index count) {
  std::vector<parameter> names;
  for (Index k = 1; k <= count; ++k) {
    names.push_back({count == 1 ? std::string(stem) : text(stem, "_", k)});
  }
  return names;
}

/// Moves each angle to within pi of their weighted circular mean, and returns that.
inline double unwrap(Eigen::VectorXd& angles, const Eigen::VectorXd& weights) {
  double sine = 0;
  double cosine = 0;
  for (Index s = 0; s < angles.size(); ++s) {
    sine += weights[s] * std::sin(angles[s]);
    cosine += weights[s] * std::cos(angles[s]);
  }
  const double center = std::atan2(sine, cosine);
  for (double& angle : angles) {
    angle = center + wrap_angle(angle - center);
  }
  return center;
}

[[nodiscard]] inline draws transform_draws(
    const draws& sample, const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& f,
    std::vector<parameter> names) {
  check_drawn("transform", sample);
  const Eigen::MatrixXd& from = sample.matrix();
  Eigen::MatrixXd values;
  for (Index s = 0; s < from.rows(); ++s) {
    const Eigen::VectorXd value = f(row_of(from, s));
    if (s == 0) {
      values.resize(from.rows(), value.size());
    } else if (value.size() != values.cols()) {
      refuse("transform: the function gave ", values.cols(), " values at the first draw but ",
             value.size(), " at draw ", s + 1);
    }
    set_row(values, s, value);
  }
  if (names.empty()) {
    names = numbered("f", values.cols());
  }
  return {std::move(names), std::move(values), sample.chains(), sample.acceptance_rate()};
}

}  // namespace detail

/// The draws of f(theta), chain by chain, ready for `summarize`:
///
///     transform(sample, [](const Eigen::VectorXd& t) { return t[0] / t[1]; }, {{"ratio"}})
///
/// Give a value the domain `domain::angle()` to have it summarized on the circle.
template <function_of_theta Function>
[[nodiscard]] draws transform(const draws& sample, const Function& f,
                              std::vector<parameter> names = {}) {
  const auto as_vector = [&](const Eigen::VectorXd& theta) -> Eigen::VectorXd {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(f(theta))>>) {
      return Eigen::VectorXd::Constant(1, static_cast<double>(f(theta)));
    } else {
      return f(theta);
    }
  };
  return detail::transform_draws(sample, as_vector, std::move(names));
}

}  // namespace complik
