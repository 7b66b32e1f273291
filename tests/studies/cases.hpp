#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/complik.hpp>
#include <functional>
#include <limits>
#include <string>
#include <vector>

// The true models of the coverage study.

namespace study {

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A true parameter, and what a user would hand to `infer` for one simulated data set.
struct study_case {
  std::string name;
  VectorXd truth;
  std::function<cl::any_likelihood(const VectorXd&, cl::generator&)> draw;
};

/// Unit Frechet data on the GEV scale with location 100, scale 20 and shape 0.1.
inline MatrixXd to_gev(const MatrixXd& z) {
  return z.unaryExpr([](double value) { return 100 + 20 * (std::pow(value, 0.1) - 1) / 0.1; });
}

/// The same marginal law of a row, with each row 0.6 times the last plus fresh noise.
inline MatrixXd autoregressive(MatrixXd y) {
  for (Index i = 1; i < y.rows(); ++i) {
    y.row(i) = 0.6 * y.row(i - 1) + 0.8 * y.row(i);
  }
  return y;
}

inline MatrixXd with_a_fifth_missing(MatrixXd y, cl::generator& random) {
  for (Index k = 0; k < y.size(); ++k) {
    y(k) = cl::draw_uniform(random) < 0.2 ? std::numeric_limits<double>::quiet_NaN() : y(k);
  }
  return y;
}

/// Uniform on a square of side 100.
inline cl::sites scattered_sites(Index count) {
  cl::generator random = cl::make_generator(5);
  MatrixXd coordinates(count, 2);
  for (Index k = 0; k < coordinates.size(); ++k) {
    coordinates(k) = 100 * cl::draw_uniform(random);
  }
  return cl::sites::planar(coordinates);
}

template <template <class> class Likelihood, class Model>
study_case plain(std::string name, const Model& model, VectorXd truth, Index rows,
                 Index variables) {
  return {std::move(name), std::move(truth), [=](const VectorXd& theta, cl::generator& random) {
            return Likelihood<Model>(model, model.simulate(theta, rows, variables, random));
          }};
}

template <class Model>
study_case with_joint_margins(std::string name, const Model& model, const VectorXd& dependence) {
  VectorXd truth(dependence.size() + 3);
  truth << dependence, 100, std::log(20.0), 0.1;
  return {std::move(name), truth, [=](const VectorXd&, cl::generator& random) {
            return cl::joint_margins{model, to_gev(model.simulate(dependence, 40, 8, random))};
          }};
}

inline std::vector<study_case> all_cases() {
  const VectorXd half = VectorXd::Constant(1, 0.5);
  const VectorXd alpha{{4.0, 2.5, 0.4, 0.6, 1.5}};
  const VectorXd leeds{{0.96177, 0.29663, 0.0017748, 0.094287, 0.87239}};
  VectorXd angles = VectorXd::Zero(20);
  angles.head(15) << VectorXd::Constant(5, 2.0), VectorXd::Constant(10, 0.4);
  VectorXd spins = VectorXd::Zero(21);
  spins.tail(15).setConstant(0.2);
  const auto sites = cl::sites::planar(MatrixXd{{5.0, 12.0},
                                                {22.0, 71.0},
                                                {31.0, 38.0},
                                                {40.0, 45.0},
                                                {58.0, 90.0},
                                                {66.0, 8.0},
                                                {79.0, 52.0},
                                                {95.0, 77.0}});
  const cl::brown_resnick brown{sites};
  const VectorXd brown_truth{{30.0, 1.0}};
  // Three parameters need some short distances too.
  const cl::extremal_t student{cl::sites::planar(MatrixXd{{5.0, 12.0},
                                                          {6.0, 13.0},
                                                          {31.0, 38.0},
                                                          {40.0, 45.0},
                                                          {58.0, 90.0},
                                                          {66.0, 8.0},
                                                          {69.0, 11.0},
                                                          {95.0, 77.0}})};
  const VectorXd student_truth{{60.0, 1.0, 2.0}};
  const cl::equicorrelated_normal normal;
  const cl::coles_tawn dirichlet;

  return {
      plain<cl::pairwise_marginal>("normal", normal, half, 30, 10),
      {"normal-ar1", half,
       [=](const VectorXd& theta, cl::generator& random) {
         return cl::pairwise_marginal{normal,
                                      autoregressive(normal.simulate(theta, 300, 10, random))};
       }},
      plain<cl::pairwise_marginal>("logistic", cl::logistic{}, half, 30, 10),
      plain<cl::pairwise_marginal>("coles-tawn", dirichlet, alpha, 57, 5),
      {"coles-tawn-gev", alpha,
       [=](const VectorXd& theta, cl::generator& random) {
         return cl::two_step(dirichlet,
                             cl::gev_margins(to_gev(dirichlet.simulate(theta, 57, 5, random))));
       }},
      {"coles-tawn-ranks", alpha,
       [=](const VectorXd& theta, cl::generator& random) {
         return cl::two_step(dirichlet, cl::rank_margins(dirichlet.simulate(theta, 57, 5, random)));
       }},
      {"coles-tawn-missing", alpha,
       [=](const VectorXd& theta, cl::generator& random) {
         return cl::pairwise_marginal{
             dirichlet, with_a_fifth_missing(dirichlet.simulate(theta, 57, 5, random), random)};
       }},
      plain<cl::pairwise_marginal>("coles-tawn-leeds", dirichlet, leeds, 62, 5),
      plain<cl::full_conditional>("von-mises-2", cl::bivariate_von_mises{},
                                  VectorXd{{2.0, 2.0, 1.6, 0.0, 0.0}}, 50, 2),
      plain<cl::full_conditional>("von-mises-5", cl::von_mises{}, angles, 200, 5),
      plain<cl::full_conditional>("ising", cl::ising{}, spins, 500, 6),
      plain<cl::pairwise_marginal>("brown-resnick", brown, brown_truth, 40, 8),
      with_joint_margins("brown-resnick-joint", brown, brown_truth),
      plain<cl::pairwise_marginal>("extremal-t", student, student_truth, 40, 8),
      with_joint_margins("extremal-t-joint", student, student_truth),

      // These had no part in choosing the calibration's rules.
      plain<cl::pairwise_marginal>("brown-resnick-20", cl::brown_resnick{scattered_sites(20)},
                                   VectorXd{{36.0, 0.62}}, 47, 20),
      plain<cl::pairwise_marginal>("coles-tawn-small", dirichlet, VectorXd{{1.0, 1.0, 2.0}}, 25, 3),
      plain<cl::full_conditional>("ising-small", cl::ising{}, VectorXd::Constant(10, 0.15), 80, 4),
      plain<cl::pairwise_marginal>("normal-small", normal, VectorXd{{0.2}}, 12, 6),
      plain<cl::pairwise_marginal>("logistic-weak", cl::logistic{}, VectorXd{{0.8}}, 20, 15),
  };
}

}  // namespace study
