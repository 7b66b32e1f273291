#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/io/plot.hpp>
#include <complik/mcmc/draws.hpp>
#include <string>
#include <utility>
#include <vector>

// Pictures of draws. Angles are laid out within pi of their circular mean, and a positive parameter
// whose draws span more than a factor of 100 is shown by its logarithm.

namespace complik {

namespace detail {

/// The scale on which one parameter is shown, chosen from one sample and applied to any.
class display_scale {
 public:
  display_scale(const draws& sample, const std::string& name)
      : name_(name), domain_(sample.parameters()[index_of(sample.parameters(), name)].domain) {
    Eigen::VectorXd x = sample.column(name);
    if (domain_.is_angle()) {
      center_ = unwrap(x, Eigen::VectorXd::Ones(x.size()));
    }
    const std::vector<double> sorted = sorted_finite(x);
    logarithmic_ = domain_.lower() == 0 && domain_.upper() > 1 && sorted[0] > 0 &&
                   sorted_quantile(sorted, 0.995) > 100 * sorted_quantile(sorted, 0.005);
  }

  [[nodiscard]] std::string label() const { return (logarithmic_ ? "log10 " : "") + name_; }

  [[nodiscard]] double operator()(double x) const {
    return domain_.is_angle() ? center_ + wrap_angle(x - center_)
           : logarithmic_     ? std::log10(x)
                              : x;
  }

  /// At most `most` of the draws, evenly spaced, from `count` that start at `first`.
  [[nodiscard]] Eigen::VectorXd thinned(const draws& sample, Index first, Index count,
                                        Index most) const {
    const Index k = index_of(sample.parameters(), name_);
    Eigen::VectorXd x(std::min(count, most));
    for (Index s = 0; s < x.size(); ++s) {
      x[s] = (*this)(sample.matrix()(first + s * count / x.size(), k));
    }
    return x;
  }

  [[nodiscard]] Eigen::VectorXd thinned(const draws& sample, Index most) const {
    return thinned(sample, 0, sample.matrix().rows(), most);
  }

  [[nodiscard]] density_options support(const draws& sample) const {
    const domain& values = sample.parameters()[index_of(sample.parameters(), name_)].domain;
    if (values.is_angle()) {
      return {};
    }
    return {.lower = (*this)(values.lower()), .upper = (*this)(values.upper())};
  }

 private:
  std::string name_;
  domain domain_;
  double center_ = 0;
  bool logarithmic_ = false;
};

}  // namespace detail

struct labeled_draws {
  std::string label;
  complik::draws draws;
};

/// The density of one parameter under each sample.
[[nodiscard]] inline plot density_plot(const std::vector<labeled_draws>& samples,
                                       const std::string& name) {
  if (samples.empty()) {
    detail::refuse("density_plot: there are no draws");
  }
  const detail::display_scale scale(samples[0].draws, name);
  plot panel({.x_label = scale.label(), .y_label = "density"});
  for (const auto& [label, sample] : samples) {
    panel.density(scale.thinned(sample, 20'000),
                  {.label = label, .dash = panel.marks().empty() ? dash::solid : dash::dashed},
                  scale.support(sample));
  }
  return panel;
}

/// One parameter against the iteration, a line for each of the first seven chains.
[[nodiscard]] inline plot trace_plot(const draws& sample, const std::string& name) {
  const detail::display_scale scale(sample, name);
  plot panel({.x_label = "iteration", .y_label = scale.label()});
  for (Index chain = 0; chain < std::min<Index>(sample.chains(), 7); ++chain) {
    const Eigen::VectorXd x = scale.thinned(sample, chain * sample.length(), sample.length(), 400);
    panel.line(Eigen::VectorXd::LinSpaced(x.size(), 1, static_cast<double>(sample.length())), x,
               {.size = 0.4, .opacity = 0.7});
  }
  return panel;
}

/// Up to a thousand draws of one parameter against another.
[[nodiscard]] inline plot pair_plot(const draws& sample, const std::string& across,
                                    const std::string& up) {
  const detail::display_scale x(sample, across);
  const detail::display_scale y(sample, up);
  plot panel({.x_label = x.label(), .y_label = y.label()});
  panel.points(x.thinned(sample, 1000), y.thinned(sample, 1000), {.size = 0.5, .opacity = 0.55});
  return panel;
}

}  // namespace complik
