#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/field.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/linear_algebra.hpp>
#include <complik/models/bivariate_von_mises.hpp>
#include <complik/models/circular.hpp>
#include <complik/models/gibbs.hpp>
#include <numbers>
#include <optional>
#include <vector>

namespace complik {

/// The sine model of Mardia, Hughes, Taylor and Singh (2008) for p >= 1 angles in radians, for
/// `full_conditional`. With s_j = sin(x_j - mu_j),
///
///   f(x) = exp(sum_j kappa_j cos(x_j - mu_j) + sum_{j<k} lambda_jk s_j s_k) / C.
///
/// theta holds the p kappas, the lambdas in the order (1, 2), (1, 3), ..., (2, 3), ..., and the p
/// mus. The density is unimodal if diag(kappa) - Lambda is positive definite.
struct von_mises {
  /// The Gibbs sweeps behind each simulated row of three or more angles.
  std::optional<Index> sweeps = std::nullopt;

  static constexpr bool generic = true;

  [[nodiscard]] static std::vector<parameter> parameters(const variable_names& names) {
    std::vector<parameter> all;
    for (const std::string& name : names) {
      all.push_back({"kappa_" + name, domain::non_negative()});
    }
    for (const coupling& pair : couplings(std::ssize(names))) {
      all.push_back({"lambda_" + names[pair.first] + "_" + names[pair.second]});
    }
    for (const std::string& name : names) {
      all.push_back({"mu_" + name, domain::angle()});
    }
    return all;
  }

  [[nodiscard]] static half_angle<double> prepare(double angle) { return halve(angle); }

  [[nodiscard]] static std::array<Index, 2> own_parameters(Index j, Index variables) {
    return {j, first_mean(variables) + j};
  }

  [[nodiscard]] static std::vector<coupling> couplings(Index variables) {
    return all_couplings(variables, variables);
  }

  template <number S>
  struct own_law {
    S kappa;
    half_angle<S> mu;
  };

  template <number S>
  [[nodiscard]] static own_law<S> own_constants(const std::array<S, 2>& own) {
    return {own[0], halve(own[1])};
  }

  template <plain V, number S>
  [[nodiscard]] static promoted<V, S> statistic(const half_angle<V>& x, const own_law<S>& own) {
    return deviation_of(x, own.mu).sine;
  }

  template <plain V, number T, number S>
  [[nodiscard]] static T given(const half_angle<V>& x, const T& predictor, const own_law<S>& own) {
    return tilted_von_mises(deviation_of(x, own.mu), own.kappa, predictor);
  }

  /// Angles in (-pi, pi]. Exact for one or two. For more, each row is the end of its own Gibbs
  /// chain, and so approximate: see `gibbs_sweeps`.
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows, Index p,
                                         generator& random) const {
    if (p == 2) {
      return bivariate_von_mises::simulate(theta, rows, p, random);
    }
    const field_graph graph = graph_of(couplings(p), p);
    Eigen::VectorXd spread(p);
    for (Index j = 0; j < p; ++j) {
      spread[j] = sqrt(theta[j] > 1e-8 ? bessel_ratio(theta[j]) / theta[j] : 0.5);
    }
    const Index count = p == 1 ? 1 : gibbs_sweeps(sweeps, graph, theta, spread);
    Eigen::MatrixXd y(rows, p);
    Eigen::VectorXd sines(p);
    for (Index i = 0; i < rows; ++i) {
      sines.setZero();  // symmetric, so that mirrored modes get equal shares
      for (Index sweep = 0; sweep < count; ++sweep) {
        for (Index j = 0; j < p; ++j) {
          y(i, j) = draw_tilted_von_mises(random, theta[j], predictor_of(graph[j], theta, sines));
          sines[j] = sin(y(i, j));
        }
      }
      for (Index j = 0; j < p; ++j) {
        y(i, j) = wrap_angle(theta[first_mean(p) + j] + y(i, j));
      }
    }
    return y;
  }

  static void check_scale(const Eigen::MatrixXd& y, const variable_names& names) {
    check_radians(y, names);
  }

  /// Moment estimates. A diffuse angle says little about its mean, and the likelihood then has
  /// several maxima, so the means of diffuse angles also start from the other quarters of the
  /// circle: those of the two most diffuse in every combination, the others one at a time. A fit
  /// costs about n p^3, and large problems get fewer of these starts, down to none.
  template <deferred = void>
  [[nodiscard]] static std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) {
    const Index p = y.cols();
    std::vector<circular_moments> moments;
    std::vector<Index> diffuse;
    for (Index j = 0; j < p; ++j) {
      moments.push_back(circular_moments_of(y, j));
      if (p > 1 && moments[j].length < 0.5) {
        diffuse.push_back(j);
      }
    }
    std::stable_sort(diffuse.begin(), diffuse.end(),
                     [&](Index a, Index b) { return moments[a].length < moments[b].length; });
    const double affordable = 2e8 / (static_cast<double>(y.rows()) * std::pow(p, 3));

    std::vector<Eigen::VectorXd> points{normal_limit(y, moments)};
    const auto add_turns = [&](std::size_t from, Index j) {
      for (int quarter = 1; quarter < 4 && static_cast<double>(points.size()) < affordable;
           ++quarter) {
        Eigen::VectorXd theta = points[from];
        for (Index k = 0; k < p; ++k) {
          theta[k] = moments[k].concentration;
        }
        theta.segment(p, first_mean(p) - p).setZero();
        double& mean = theta[first_mean(p) + j];
        mean = wrap_angle(mean + quarter * std::numbers::pi / 2);
        points.push_back(theta);
      }
    };
    for (std::size_t k = 0; k < diffuse.size(); ++k) {
      for (std::size_t from = 0, count = k == 1 ? points.size() : 1; from < count; ++from) {
        add_turns(from, diffuse[k]);
      }
    }
    return points;
  }

  [[nodiscard]] static std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) {
    return detail::sine_model_prior(y);
  }

 private:
  [[nodiscard]] static Index first_mean(Index p) { return p * (p + 1) / 2; }

  /// Under high concentration the sines are normal with precision diag(kappa) - Lambda.
  template <deferred = void>
  [[nodiscard]] static Eigen::VectorXd normal_limit(const Eigen::MatrixXd& y,
                                                    const std::vector<circular_moments>& moments) {
    const Index p = y.cols();
    Eigen::VectorXd theta = Eigen::VectorXd::Zero(first_mean(p) + p);
    Eigen::MatrixXd sines(y.rows(), p);
    for (Index j = 0; j < p; ++j) {
      theta[j] = moments[j].concentration;
      theta[first_mean(p) + j] = moments[j].direction;
      for (Index i = 0; i < y.rows(); ++i) {
        sines(i, j) = std::isnan(y(i, j)) ? 0 : sin(y(i, j) - moments[j].direction);
      }
    }
    const Eigen::MatrixXd squares = linear_algebra::cross_product(sines);
    if (const auto inverse = linear_algebra::inverse(squares); inverse && y.rows() > 2 * p) {
      for (Index j = 0; j < p; ++j) {
        theta[j] *= squares(j, j) * (*inverse)(j, j);
      }
      for (const auto& [j, k, entry] : couplings(p)) {
        theta[entry] = -static_cast<double>(y.rows()) * (*inverse)(j, k);
      }
    }
    return theta;
  }
};

}  // namespace complik
