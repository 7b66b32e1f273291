#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/random.hpp>
#include <functional>
#include <string>

// A model as the coverage study sees it.

namespace study {

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A model for a given number of variables.
struct instance {
  /// A true theta, from nearly independent to nearly completely dependent.
  std::function<VectorXd(cl::generator&)> truth;
  std::function<MatrixXd(const VectorXd&, Index, cl::generator&)> simulate;
  std::function<cl::any_likelihood(const MatrixXd&)> likelihood;
  /// Of max-stable models only: with one GEV margin in theta, and censored at a threshold.
  std::function<cl::any_likelihood(const MatrixXd&)> joint = {};
  std::function<cl::any_likelihood(const MatrixXd&, double)> censored = {};
};

enum class data_kind { extreme, real, angle, exact };

struct family {
  std::string name;
  data_kind data;
  Index fewest;  ///< variables; with fewer the model is not identified
  Index most;
  std::function<Index(Index)> parameters;
  std::function<instance(Index, cl::generator&)> make;
};

inline double uniform(cl::generator& random, double low, double high) {
  return low + (high - low) * cl::draw_uniform(random);
}

inline double log_uniform(cl::generator& random, double low, double high) {
  return std::exp(uniform(random, std::log(low), std::log(high)));
}

}  // namespace study
