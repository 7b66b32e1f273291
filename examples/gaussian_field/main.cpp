// A model of one's own, in stages: a Gaussian random field fitted to one simulated realization at
// 10,000 sites. Its full likelihood would factor a 10,000 x 10,000 matrix at every theta; each site
// with its ten nearest neighbors takes well under a millisecond. One row has no spread of scores,
// so J comes from simulating the fitted model.

#include <complik/complik.hpp>
#include <iostream>
#include <unsupported/Eigen/FFT>

namespace cl = complik;

namespace {

constexpr cl::Index side = 100;

cl::sites square_grid() {
  return cl::sites::planar(
      Eigen::MatrixXd::NullaryExpr(side * side, 2, [](cl::Index k, cl::Index axis) {
        const cl::Index position = axis == 0 ? k % side : k / side;
        return static_cast<double>(position);
      }));
}

/// The two-dimensional discrete Fourier transform of a square matrix, transposed.
Eigen::MatrixXcd fourier(Eigen::MatrixXcd x) {
  Eigen::FFT<double> fft;
  Eigen::MatrixXcd y(x.rows(), x.cols());
  for (int pass = 0; pass < 2; ++pass) {
    for (cl::Index j = 0; j < x.cols(); ++j) {
      fft.fwd(&y(0, j), &x(0, j), x.rows());
    }
    x = y.transpose();
  }
  return y;
}

/// Mean zero and covariance variance exp(-h/range), on the square grid.
struct exponential_field {
  cl::sites places;

  static constexpr bool generic = true;
  static auto parameters() {
    return std::array{cl::parameter{"variance", cl::domain::positive()},
                      cl::parameter{"range", cl::domain::positive()}};
  }

  // Once a pair, once a pair and theta, and once a term.
  [[nodiscard]] auto pair_covariates(cl::Index i, cl::Index j) const {
    return std::array{places.distance(i, j)};
  }
  static auto pair_locals(const auto& theta, const auto& distance) {
    return std::array{theta[0], cl::exp(-distance[0] / theta[1])};
  }
  static auto pair(auto x, auto y, const auto& locals) {
    const auto& [variance, rho] = locals;
    const auto rest = variance * (1 - rho * rho);
    return -cl::log_two_pi - cl::log(variance * rest) / 2 -
           (x * x - 2 * rho * x * y + y * y) / (2 * rest);
  }

  /// By circulant embedding in a torus of twice the side, exact while the range is short of it.
  static Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, cl::Index rows, cl::Index variables,
                                  cl::generator& random) {
    constexpr cl::Index torus = 2 * side;
    const auto lag = [](cl::Index k) { return static_cast<double>(std::min(k, torus - k)); };
    const Eigen::MatrixXcd spectrum =
        fourier(Eigen::MatrixXcd::NullaryExpr(torus, torus, [&](cl::Index a, cl::Index b) {
          return theta[0] *
                 std::exp(-std::sqrt(cl::square(lag(a)) + cl::square(lag(b))) / theta[1]);
        }));
    Eigen::MatrixXd y(rows, variables);
    for (cl::Index row = 0; row < rows; ++row) {
      const Eigen::MatrixXcd field = fourier(spectrum.unaryExpr([&](std::complex<double> power) {
        const std::complex<double> noise{cl::draw_normal(random), cl::draw_normal(random)};
        return noise * (std::sqrt(std::max(power.real(), 0.0)) / torus);
      }));
      for (cl::Index k = 0; k < variables; ++k) {
        y(row, k) = field(k % side, k / side).real();
      }
    }
    return y;
  }
};

}  // namespace

int main() try {
  const exponential_field model{square_grid()};
  const Eigen::VectorXd truth{{2.0, 4.0}};
  const Eigen::MatrixXd y = cl::simulate(model, truth, {.rows = 1, .variables = side * side});

  const cl::pairwise_marginal likelihood{model, y, {.pairs = cl::nearest_pairs(model.places, 10)}};
  const auto result = cl::infer(likelihood, {.variability = cl::variability::simulated,
                                             .simulations = 300,
                                             .prior = cl::priors::log_normal(0.0, 3.0),
                                             .draws = 500});
  std::cout << "One simulated field at 10,000 sites, with variance 2 and range 4\n" << result;
  return result.summary[0].covers(truth[0]) && result.summary[1].covers(truth[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
