#include <complik/core/random.hpp>
#include <complik/math/linear_algebra.hpp>

#include "support/catch.hpp"

namespace {

namespace la = complik::linear_algebra;

Eigen::MatrixXd normal_entries(Eigen::Index rows, Eigen::Index columns) {
  auto random = complik::make_generator(rows, columns);
  Eigen::MatrixXd a(rows, columns);
  for (Eigen::Index k = 0; k < a.size(); ++k) {
    a(k) = complik::draw_normal(random);
  }
  return a;
}

}  // namespace

TEST_CASE("factorizations rebuild their matrix, at any size and scale, dense or in blocks") {
  const bool in_blocks = GENERATE(false, true);
  for (const Eigen::Index d : {1, 2, 5, 40}) {
    for (const double scale : {1e-60, 1.0, 1e60}) {
      Eigen::MatrixXd x = normal_entries(3 * d, d);
      if (in_blocks) {
        x.topRightCorner(3 * (d / 2), d - d / 2).setZero();
        x.bottomLeftCorner(3 * (d - d / 2), d / 2).setZero();
      }
      const Eigen::MatrixXd a = scale * la::cross_product(x);
      const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(d, d);
      CHECK(a.isApprox(scale * la::product(x.transpose(), x), 1e-13));

      const Eigen::MatrixXd l = la::cholesky(a).value();
      CHECK(la::product(l, l.transpose()).isApprox(a, 1e-13));
      CHECK(la::cholesky_solve(l, a).isApprox(identity, 1e-12));
      CHECK(la::product(la::inverse(a).value(), a).isApprox(identity, 1e-12));

      const la::eigensystem system = la::symmetric_eigen(a);
      CHECK(la::cross_product(system.vectors).isApprox(identity, 1e-13));
      CHECK(la::symmetric_eigen(a, false).values.isApprox(system.values, 1e-13));
      const Eigen::MatrixXd root =
          la::matrix_function(system, [](double value) { return std::sqrt(value); });
      CHECK(la::product(root, root).isApprox(a, 1e-12));
      CHECK(la::log_determinant(l) == Approx(system.values.array().log().sum()));
    }
  }
}

TEST_CASE("an indefinite or diagonal matrix has its eigenvalues in increasing order") {
  const Eigen::MatrixXd indefinite{{1.0, 2.0}, {2.0, 1.0}};
  CHECK_FALSE(la::cholesky(indefinite));
  CHECK(la::symmetric_eigen(indefinite).values.isApprox(Eigen::VectorXd{{-1.0, 3.0}}, 1e-14));
  const Eigen::MatrixXd diagonal{{2.0, 0.0, 0.0}, {0.0, 0.0, 0.0}, {0.0, 0.0, 1.0}};
  CHECK(la::symmetric_eigen(diagonal).values == Eigen::VectorXd{{0.0, 1.0, 2.0}});
}
