#include <complik/inference/profile.hpp>

#include "inference/analysis.hpp"
#include "support/catch.hpp"

namespace profile_tests {

using namespace toys;
using cl::calibration;

TEST_CASE("for a quadratic likelihood a profile interval is the standard error's") {
  const analysis a{regression(uneven_errors(48))};
  for (Index k = 0; k < 3; ++k) {
    const std::string& name = a.fit.parameters[k].name;
    const double half = 1.6448536269514722 * a.info.standard_error[k];
    for (const auto& interval : {cl::profile_interval(a.likelihood, a.fit, a.info, name, 0.9),
                                 cl::profile_interval(a.with(calibration::vertical), name, 0.9)}) {
      CHECK_THAT(interval.lower, WithinAbs(a.fit.estimate[k] - half, 1e-5 * half));
      CHECK_THAT(interval.upper, WithinAbs(a.fit.estimate[k] + half, 1e-5 * half));
    }
  }
  CHECK_THROWS_WITH(cl::profile_interval(a.likelihood, a.fit, a.info, "b0", 95), Says("level"));
}

TEST_CASE("a profile interval reaches the end of the domain when the likelihood does not fall") {
  for (const double mean : {0.04, -0.05}) {
    MatrixXd y = normal_matrix(100, 2, 49);
    y.col(1).array() += mean - y.col(1).mean();
    const analysis a{
        plain({{"free"}, {"size", cl::domain::positive()}}, y, [](numbers x, numbers t) {
          return -std::pow(x[0] - t[0], 2) / 2 - std::pow(x[1] - t[1], 2) / 2;
        })};
    const auto interval = cl::profile_interval(a.likelihood, a.fit, a.info, "size");
    // Within half a standard error of its end a logarithm is flat, and takes the least factor.
    const double variance = a.info.eigenvalues.minCoeff() / 100;
    CHECK(interval.lower == 0);
    CHECK_THAT(
        interval.upper,
        WithinRel(mean + std::sqrt(3.841459 * variance + (mean > 0 ? 0 : mean * mean)), 1e-4));
  }
}

}  // namespace profile_tests
