#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/evaluation.hpp>
#include <complik/core/parameter.hpp>
#include <complik/core/random.hpp>
#include <complik/mcmc/draws.hpp>
#include <vector>

namespace toys {

namespace cl = complik;

enum class family {
  normal,     ///< -(y - theta)^2 / 2
  poisson,    ///< y log theta - theta
  von_mises,  ///< cos(y - theta)
};

/// Columns with a parameter each, taken as independent, and every term counted `weight` times.
struct columns {
  family kind;
  Eigen::MatrixXd y;
  double weight = 1;
  std::vector<cl::parameter> names = name_parameters();

  [[nodiscard]] const std::vector<cl::parameter>& parameters() const { return names; }
  [[nodiscard]] cl::Index rows() const { return y.rows(); }
  [[nodiscard]] const Eigen::MatrixXd& data() const { return y; }

  [[nodiscard]] cl::evaluation evaluate(const Eigen::VectorXd& theta,
                                        const cl::request& wanted) const {
    const cl::Index d = y.cols();
    cl::evaluation out = cl::evaluation::zero(wanted, rows(), d);
    if (!cl::in_domain(names, theta)) {
      out.value = -cl::infinity;
      return out;
    }
    for (cl::Index k = 0; k < d; ++k) {
      const double t = theta[k];
      const double log_t = kind == family::poisson ? std::log(t) : 0;
      for (cl::Index i = 0; i < rows(); ++i) {
        const double r = y(i, k) - t;
        const Eigen::Vector3d term =
            weight * (kind == family::normal ? Eigen::Vector3d(-r * r / 2, r, -1)
                      : kind == family::poisson
                          ? Eigen::Vector3d(y(i, k) * log_t - t, r / t, -y(i, k) / t / t)
                          : Eigen::Vector3d(std::cos(r), std::sin(r), -std::cos(r)));
        out.value += term[0];
        if (wanted.by_row) {
          out.row_values[i] += term[0];
        }
        if (wanted.order > 0) {
          (wanted.by_row ? out.row_scores(i, k) : out.score[k]) += term[1];
        }
        if (wanted.order > 1) {
          (wanted.by_row ? out.row_hessians(i, k + d * k) : out.hessian(k, k)) += term[2];
        }
      }
    }
    return out;
  }

  /// For the normal family.
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta,
                                         cl::generator& random) const {
    Eigen::MatrixXd drawn = y;
    for (cl::Index k = 0; k < y.size(); ++k) {
      drawn(k) = theta[k / rows()] + cl::draw_normal(random);
    }
    return drawn;
  }

  [[nodiscard]] std::vector<cl::parameter> name_parameters() const {
    std::vector<cl::parameter> all = cl::detail::numbered("theta", y.cols());
    for (cl::parameter& entry : all) {
      entry.domain = kind == family::normal    ? cl::domain::real()
                     : kind == family::poisson ? cl::domain::positive()
                                               : cl::domain::angle();
    }
    return all;
  }
};

/// Standard normal columns, shifted to have exactly this mean.
inline Eigen::MatrixXd noise(int rows, int count, double mean) {
  cl::generator random = cl::make_generator(11);
  Eigen::MatrixXd y(rows, count);
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < rows; ++i) {
      y(i, k) = cl::draw_normal(random);
    }
    y.col(k).array() += mean - y.col(k).mean();
  }
  return y;
}

}  // namespace toys
