#pragma once

#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/random.hpp>
#include <complik/likelihood/full_likelihood.hpp>
#include <complik/math/linear_algebra.hpp>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace toys {

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

inline MatrixXd normal_matrix(Index rows, Index columns, std::uint64_t seed) {
  cl::generator random = cl::make_generator(seed);
  MatrixXd x(rows, columns);
  for (Index k = 0; k < x.size(); ++k) {
    x(k) = cl::draw_normal(random);
  }
  return x;
}

/// The largest difference between entries (i, j), each relative to sqrt(b_ii b_jj).
inline double distance(const MatrixXd& a, const MatrixXd& b) {
  double largest = 0;
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index i = 0; i < b.rows(); ++i) {
      const double gap = std::abs(a(i, j) - b(i, j)) / std::sqrt(b(i, i) * b(j, j));
      largest = gap <= largest ? largest : gap;
    }
  }
  return largest;
}

/// The largest relative difference between the entries of two vectors.
inline double relative_error(const VectorXd& a, const VectorXd& b) {
  double largest = a.size() == b.size() ? 0 : cl::infinity;
  for (Index k = 0; k < std::min(a.size(), b.size()); ++k) {
    const double gap = std::abs(a[k] / b[k] - 1);
    largest = gap <= largest ? largest : gap;
  }
  return largest;
}

inline std::string joined(const std::vector<std::string>& lines) {
  std::string all;
  for (const std::string& line : lines) {
    all += line + '\n';
  }
  return all;
}

/// Least squares, or logistic regression, of the last column on the others, with hand-written
/// derivatives. Its sandwich has a closed form.
class regression {
 public:
  explicit regression(MatrixXd y, bool logistic = false, double weight = 1)
      : y_(std::move(y)), logistic_(logistic), weight_(weight) {
    for (Index k = 0; k + 1 < y_.cols(); ++k) {
      parameters_.push_back({"b" + std::to_string(k)});
    }
  }

  [[nodiscard]] const std::vector<cl::parameter>& parameters() const { return parameters_; }
  [[nodiscard]] Index rows() const { return y_.rows(); }
  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] const MatrixXd& data() const { return y_; }
  [[nodiscard]] regression with_data(const MatrixXd& y) const {
    return regression(y, logistic_, weight_);
  }

  /// Unit normal errors.
  [[nodiscard]] MatrixXd simulate(const VectorXd& theta, cl::generator& random) const {
    MatrixXd y = y_;
    for (Index i = 0; i < rows(); ++i) {
      y(i, theta.size()) = predict(i, theta) + cl::draw_normal(random);
    }
    return y;
  }

  [[nodiscard]] cl::evaluation evaluate(const VectorXd& theta, const cl::request& wanted) const {
    const Index d = theta.size();
    cl::evaluation result = cl::evaluation::zero(wanted, rows(), d);
    for (Index i = 0; i < rows(); ++i) {
      const double eta = predict(i, theta);
      const double sign = 2 * y_(i, d) - 1;
      const double miss = 1 / (1 + std::exp(sign * eta));
      const double slope = weight_ * (logistic_ ? sign * miss : y_(i, d) - eta);
      const double bend = -weight_ * (logistic_ ? miss * (1 - miss) : 1.0);
      const double value = -weight_ * (logistic_ ? std::log1p(std::exp(-sign * eta))
                                                 : (y_(i, d) - eta) * (y_(i, d) - eta) / 2);
      result.value += value;
      if (wanted.by_row) {
        result.row_values[i] = value;
      }
      const double along = wanted.directions ? predict(i, wanted.directions->row(i)) : 0.0;
      for (Index a = 0; a < d && wanted.order > 0; ++a) {
        (wanted.by_row ? result.row_scores(i, a) : result.score[a]) += slope * y_(i, a);
        if (wanted.directions) {
          result.row_products(i, a) = bend * y_(i, a) * along;
        }
        for (Index b = 0; b < d && wanted.order == 2 && !wanted.directions; ++b) {
          (wanted.by_row ? result.row_hessians(i, a + d * b) : result.hessian(a, b)) +=
              bend * y_(i, a) * y_(i, b);
        }
      }
    }
    return result;
  }

 private:
  [[nodiscard]] double predict(Index i, const VectorXd& theta) const {
    double eta = 0;
    for (Index k = 0; k < theta.size(); ++k) {
      eta += y_(i, k) * theta[k];
    }
    return eta;
  }

  MatrixXd y_;
  bool logistic_;
  double weight_;
  std::vector<cl::parameter> parameters_;
};

using numbers = std::span<const double>;

/// A user's model of plain doubles, with no starting values and with numerical derivatives.
struct plain_model {
  std::vector<cl::parameter> declared;
  std::function<double(numbers, numbers)> density;

  [[nodiscard]] std::vector<cl::parameter> parameters() const { return declared; }
  [[nodiscard]] double joint(numbers y, numbers theta) const { return density(y, theta); }
};

inline cl::any_likelihood plain(std::vector<cl::parameter> parameters, const MatrixXd& y,
                                std::function<double(numbers, numbers)> density) {
  return cl::full_likelihood(plain_model{std::move(parameters), std::move(density)}, y);
}

/// The independence likelihood of columns that share a normal law.
inline cl::any_likelihood normal_sample(const MatrixXd& y) {
  return plain({{"mean"}, {"sd", cl::domain::positive()}}, y, [](numbers row, numbers theta) {
    double sum = 0;
    for (const double x : row) {
      sum -= std::pow((x - theta[0]) / theta[1], 2) / 2 + std::log(theta[1]);
    }
    return sum;
  });
}

/// Rows of three normal columns with correlation 1/2, so that H and J differ.
inline MatrixXd correlated_columns(Index rows, std::uint64_t seed) {
  MatrixXd y = normal_matrix(rows, 3, seed);
  y.colwise() += normal_matrix(rows, 1, seed + 1000).col(0);
  return y;
}

}  // namespace toys
