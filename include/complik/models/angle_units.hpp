#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/data_checks.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/screening/missing_codes.hpp>
#include <numbers>
#include <string>
#include <vector>

//   const Eigen::MatrixXd radians = complik::from_degrees(directions, {.names = stations});

namespace complik {

namespace detail {

/// The values of a column of angles, as far as they show its unit.
struct angle_range {
  double lowest = infinity;
  double highest = -infinity;
  Index count = 0;
  bool whole = true;

  explicit angle_range(const std::vector<double>& angles) : count(std::ssize(angles)) {
    for (const double angle : angles) {
      lowest = std::min(lowest, angle);
      highest = std::max(highest, angle);
      whole = whole && angle == std::round(angle);
    }
  }

  [[nodiscard]] bool within(double lower, double upper) const {
    return lowest >= lower && highest <= upper;
  }
  [[nodiscard]] std::string describe(const std::string& name) const {
    return text("column ", name, " runs from ", lowest, " to ", highest);
  }
};

/// Throws at a value of column j that is far beyond a turn, unless many different ones are.
inline void check_direction_codes(const Eigen::MatrixXd& y, Index j) {
  std::vector<double> beyond = observed(y, j);
  std::erase_if(beyond, [](double angle) { return std::abs(angle) <= 360; });
  if (!beyond.empty() && (std::ranges::all_of(beyond, spelled_like_code) ||
                          (beyond.size() > 1 && beyond == std::vector(beyond.size(), beyond[0])))) {
    refuse_code("from_degrees", y, j, beyond[0]);
  }
}

/// Throws if column j writes north as 360, and has far more zeros than directions near north:
/// weather services write a calm so.
inline void check_calms(const Eigen::MatrixXd& y, Index j) {
  constexpr double enough_evidence = 12;
  const sorted_values x(observed(y, j));
  const double zeros = x.count(0);
  const double north = x.up_to(20) - x.below(0) + x.size() - x.below(340);
  if (x.count(360) > 0 && 2 * zeros > north && 2 * north < x.size() &&
      north * binomial_divergence(zeros / north, 0.25) > enough_evidence) {
    refuse_code("from_degrees", y, j, 0, "is common although north is 360,");
  }
}

inline void check_degrees(const Eigen::MatrixXd& y, const variable_names& names) {
  const bool all_small = !(y.array() < 0 || (y.array() > 36 && y.array() != 99)).any();
  for (Index j = 0; j < y.cols(); ++j) {
    std::vector<double> angles = observed(y, j);
    std::erase_if(angles, [](double angle) { return angle == 99 || std::abs(angle) >= 720; });
    const angle_range range(angles);
    const auto refuse_unit = [&](problem code, const angle_range& seen, const char* unit,
                                 const char* remedy) {
      throw input_error(code, seen.describe(names[j]) + unit, remedy + or_overrule("scale"),
                        {names[j]});
    };
    if (range.count >= 5 && !range.whole && range.within(-3.2, 6.3)) {
      refuse_unit(problem::already_radians, range, ", which looks like radians and not degrees",
                  "use it as it is");
    }
    // A few directions may all lie in the first tenth of the circle by chance.
    const Index enough = !all_small ? 40 : range.whole ? 12 : 20;
    if (range.count >= enough && range.within(0, 36) && (all_small || range.whole) &&
        range.lowest < range.highest && last_digit(angles) < 10) {
      refuse_unit(problem::not_degrees, range,
                  ", which looks like tens of degrees, hours or compass points",
                  "scale it so that a turn is 360");
    }
    std::vector<double> all = observed(y, j);
    std::erase_if(all, [](double x) { return std::abs(x) > 360 && spelled_like_code(x); });
    if (const angle_range seen(all); !seen.within(-360, 360) && seen.highest - seen.lowest > 360) {
      refuse_unit(problem::not_degrees, seen, ", which is more than a turn of 360 degrees",
                  "scale it so that a turn is 360");
    }
  }
}

}  // namespace detail

/// Throws if a column of angles cannot be in radians: it spans more than [-pi, 2 pi] does, goes
/// beyond two turns, or holds only whole numbers.
inline void check_radians(const Eigen::MatrixXd& y, const variable_names& names) {
  constexpr double pi = std::numbers::pi;
  for (Index j = 0; j < y.cols(); ++j) {
    const detail::angle_range range(detail::observed(y, j));
    const double span = range.highest - range.lowest;
    if (span > 3 * pi || !range.within(-4 * pi, 4 * pi) ||
        (range.whole && range.count >= 8 && span > 1)) {
      throw input_error(problem::not_radians,
                        range.describe(names[j]) + (range.whole ? " in whole numbers" : "") +
                            ", which looks like degrees or another unit, and not radians",
                        "convert degrees with from_degrees" + detail::or_overrule("scale"),
                        {names[j]});
    }
  }
}

struct degree_options {
  variable_names names = {};  ///< of the data's columns
  data_checks checks = {};    ///< of which `scale` and `missing_codes` are made here
};

/// Angles in degrees as radians. Throws if they look like another unit, or hold a code such as 990:
/// once they are converted, neither shows.
[[nodiscard]] inline Eigen::MatrixXd from_degrees(const Eigen::MatrixXd& degrees,
                                                  const degree_options& options = {}) {
  const variable_names names =
      options.names.empty() ? detail::numbered_variables(degrees.cols()) : options.names;
  if (std::ssize(names) != degrees.cols()) {
    detail::refuse("from_degrees: ", names.size(), " names do not fit ", degrees.cols(),
                   " columns");
  }
  for (Index j = 0; j < degrees.cols() && options.checks.missing_codes; ++j) {
    detail::check_direction_codes(degrees, j);
    detail::check_calms(degrees, j);
  }
  if (options.checks.scale) {
    detail::check_degrees(degrees, names);
  }
  return degrees * (std::numbers::pi / 180);
}

}  // namespace complik
