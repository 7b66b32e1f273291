#pragma once

#include <complik/complik.hpp>
#include <numbers>
#include <vector>

#include "family.hpp"

// Every built-in model and a user's, each with the law from which its true parameters are drawn.

namespace study {

/// The README's density: it has no simulator and no starts.
struct correlated {
  static constexpr bool generic = true;
  static auto parameters() { return std::array{cl::parameter{"rho", cl::domain::interval(-1, 1)}}; }
  static auto pair(auto x, auto y, const auto& theta) {
    const auto rest = 1 - theta[0] * theta[0];
    return -cl::log(rest) / 2 - (x * x - 2 * theta[0] * x * y + y * y) / (2 * rest);
  }
  static std::vector<cl::scalar_prior> default_prior(const MatrixXd& /*y*/) {
    return {cl::priors::uniform(-1, 1)};
  }
};

using truth_law = std::function<VectorXd(cl::generator&)>;

template <template <class> class Likelihood, class Model>
instance plain(const Model& model, Index q, truth_law truth) {
  return {std::move(truth),
          [=](const VectorXd& theta, Index rows, cl::generator& random) -> MatrixXd {
            return model.simulate(theta, rows, q, random);
          },
          [=](const MatrixXd& y) -> cl::any_likelihood { return Likelihood<Model>(model, y); }};
}

template <class Model>
instance extreme(const Model& model, Index q, truth_law truth) {
  instance made = plain<cl::pairwise_marginal>(model, q, std::move(truth));
  made.joint = [=](const MatrixXd& x) -> cl::any_likelihood { return cl::joint_margins{model, x}; };
  made.censored = [=](const MatrixXd& y, double threshold) -> cl::any_likelihood {
    return cl::pairwise_marginal{cl::censored(model, threshold), y};
  };
  return made;
}

/// Uniform on a square of side 100.
inline cl::sites scattered_sites(Index count, cl::generator& random) {
  return cl::sites::planar(
      MatrixXd::NullaryExpr(count, 2, [&] { return uniform(random, 0, 100); }));
}

inline VectorXd dirichlet_alphas(Index q, cl::generator& random) {
  const double level = log_uniform(random, 0.05, 30);
  return VectorXd::NullaryExpr(q, [&] { return level * std::exp(0.7 * cl::draw_normal(random)); });
}

/// A range and a smoothness.
inline VectorXd range_and_smooth(cl::generator& random) {
  const double range = log_uniform(random, 5, 1000);
  return VectorXd{{range, uniform(random, 0.3, 1.8)}};
}

/// Concentrations, couplings up to 1.5 times those at which a second mode appears, and means.
inline VectorXd sine_parameters(Index p, cl::generator& random) {
  VectorXd theta(p * (p + 3) / 2);
  const double level = log_uniform(random, 0.3, 50);
  Index next = p;
  for (Index j = 0; j < p; ++j) {
    theta[j] = level * log_uniform(random, 0.5, 2);
    theta[theta.size() - p + j] = uniform(random, -std::numbers::pi, std::numbers::pi);
  }
  for (Index j = 0; j < p; ++j) {
    for (Index k = j + 1; k < p; ++k) {
      theta[next++] =
          uniform(random, -1.5, 1.5) * std::sqrt(theta[j] * theta[k]) / static_cast<double>(p - 1);
    }
  }
  return theta;
}

inline std::vector<family> extreme_families() {
  const auto fixed = [](Index d) { return [d](Index) { return d; }; };
  constexpr data_kind maxima = data_kind::extreme;
  return {
      {"logistic", maxima, 2, 60, fixed(1),
       [](Index q, cl::generator&) {
         return extreme(cl::logistic{}, q, [](cl::generator& random) {
           return VectorXd::Constant(1, uniform(random, 0.05, 0.98));
         });
       }},
      {"coles-tawn", maxima, 2, 60, [](Index q) { return q; },
       [](Index q, cl::generator&) {
         return extreme(cl::coles_tawn{}, q,
                        [q](cl::generator& random) { return dirichlet_alphas(q, random); });
       }},
      {"husler-reiss", maxima, 2, 60, [](Index q) { return q * (q - 1) / 2; },
       [](Index q, cl::generator&) {
         // Distances between points in q dimensions are the a of some joint law.
         return extreme(cl::husler_reiss{}, q, [q](cl::generator& random) {
           const double level = log_uniform(random, 0.15, 4) / std::sqrt(2.0 * q);
           const MatrixXd x = MatrixXd::NullaryExpr(q, q, [&] { return cl::draw_normal(random); });
           VectorXd a(q * (q - 1) / 2);
           for (Index j = 1, next = 0; j < q; ++j) {
             for (Index i = 0; i < j; ++i) {
               a[next++] = level * (x.col(i) - x.col(j)).norm();
             }
           }
           return a;
         });
       }},
      {"brown-resnick", maxima, 3, 60, fixed(2),
       [](Index q, cl::generator& random) {
         return extreme(cl::brown_resnick{scattered_sites(q, random)}, q, range_and_smooth);
       }},
      {"smith", maxima, 3, 60, fixed(3),
       [](Index q, cl::generator& places) {
         return extreme(cl::smith{scattered_sites(q, places)}, q, [](cl::generator& random) {
           const double size = cl::square(log_uniform(random, 10, 300));
           const double ratio = log_uniform(random, 0.5, 2);
           return VectorXd{{size * ratio, size * uniform(random, -0.6, 0.6), size / ratio}};
         });
       }},
      {"schlather", maxima, 3, 60, fixed(2),
       [](Index q, cl::generator& random) {
         return extreme(cl::schlather{scattered_sites(q, random)}, q, range_and_smooth);
       }},
      {"extremal-t", maxima, 3, 60, fixed(3), [](Index q, cl::generator& places) {
         return extreme(cl::extremal_t{scattered_sites(q, places)}, q, [](cl::generator& random) {
           const VectorXd first = range_and_smooth(random);
           return VectorXd{{first[0], first[1], log_uniform(random, 1, 10)}};
         });
       }}};
}

inline std::vector<family> normal_families() {
  const auto correlation = [](cl::generator& random) -> VectorXd {
    return VectorXd::Constant(1, uniform(random, 0.02, 0.98));
  };
  return {{"equicorrelated-normal", data_kind::real, 2, 60, [](Index) { return 3; },
           [=](Index q, cl::generator& choice) {
             const bool free = cl::draw_uniform(choice) < 0.5;
             return plain<cl::pairwise_marginal>(
                 cl::equicorrelated_normal{.free_variance = free, .free_mean = free}, q,
                 [=](cl::generator& random) -> VectorXd {
                   const VectorXd rho = correlation(random);
                   return free ? VectorXd{{rho[0], log_uniform(random, 0.5, 2), 1.0}} : rho;
                 });
           }},
          {"user's functor", data_kind::real, 2, 60, [](Index) { return 1; },
           [=](Index q, cl::generator&) {
             instance made =
                 plain<cl::pairwise_marginal>(cl::equicorrelated_normal{}, q, correlation);
             made.likelihood = [](const MatrixXd& y) -> cl::any_likelihood {
               return cl::pairwise_marginal{correlated{}, y};
             };
             return made;
           }},
          {"normal", data_kind::real, 2, 60, [](Index q) { return q * (q + 3) / 2; },
           [=](Index q, cl::generator&) {
             // One factor, with loadings of either sign.
             return plain<cl::pairwise_marginal>(
                 cl::multivariate_normal{}, q, [=](cl::generator& random) {
                   const double level = std::sqrt(correlation(random)[0]);
                   VectorXd loadings(q);
                   VectorXd theta(q * (q + 3) / 2);
                   for (Index j = 0, next = 0; j < q; ++j) {
                     loadings[j] =
                         std::copysign(level * uniform(random, 0.8, 1), j % 3 == 2 ? -1.0 : 1.0);
                     theta[next++] = cl::draw_normal(random);
                     theta[next++] = log_uniform(random, 0.5, 2);
                     for (Index k = 0; k < j; ++k) {
                       theta[next++] = loadings[j] * loadings[k];
                     }
                   }
                   return theta;
                 });
           }},
          {"normal mean", data_kind::real, 2, 60, [](Index q) { return q; },
           [=](Index q, cl::generator& choice) {
             MatrixXd covariance = MatrixXd::Constant(q, q, correlation(choice)[0]);
             covariance.diagonal().setOnes();
             return plain<cl::full_conditional>(
                 cl::normal_mean{covariance}, q, [q](cl::generator& random) -> VectorXd {
                   return VectorXd::NullaryExpr(q, [&] { return cl::draw_normal(random); });
                 });
           }}};
}

inline std::vector<family> other_families() {
  return {{"coles-tawn spectral", data_kind::exact, 2, 60, [](Index q) { return q; },
           [](Index q, cl::generator&) {
             return plain<cl::full_likelihood>(
                 cl::coles_tawn_spectral{}, q,
                 [q](cl::generator& random) { return dirichlet_alphas(q, random); });
           }},
          {"bivariate-von-mises", data_kind::angle, 2, 2, [](Index) { return 5; },
           [](Index q, cl::generator&) {
             return plain<cl::full_conditional>(
                 cl::bivariate_von_mises{}, q,
                 [](cl::generator& random) { return sine_parameters(2, random); });
           }},
          {"von-mises", data_kind::angle, 2, 60, [](Index q) { return q * (q + 3) / 2; },
           [](Index q, cl::generator&) {
             return plain<cl::full_conditional>(cl::von_mises{}, q, [q](cl::generator& random) {
               return sine_parameters(q, random);
             });
           }},
          {"ising", data_kind::exact, 2, 60, [](Index q) { return q * (q + 1) / 2; },
           [](Index q, cl::generator&) {
             return plain<cl::full_conditional>(cl::ising{}, q, [q](cl::generator& random) {
               const double level = log_uniform(random, 0.05, 1.5) / static_cast<double>(q - 1);
               VectorXd theta(q * (q + 1) / 2);
               for (Index k = 0; k < theta.size(); ++k) {
                 theta[k] = k < q ? uniform(random, -0.3, 0.3) : level * uniform(random, 0, 2);
               }
               return theta;
             });
           }},
          {"contingency-table", data_kind::exact, 2, 6, [](Index q) { return (Index{1} << q) - 1; },
           [](Index q, cl::generator&) {
             return plain<cl::full_conditional>(
                 cl::contingency_table(std::vector<Index>(q, 2)), q, [q](cl::generator& random) {
                   const double spread = log_uniform(random, 0.05, 1);
                   return VectorXd(VectorXd::NullaryExpr((Index{1} << q) - 1, [&] {
                     return std::exp(spread * cl::draw_normal(random));
                   }));
                 });
           }}};
}

inline std::vector<family> all_families() {
  std::vector<family> all = extreme_families();
  all.append_range(normal_families());
  all.append_range(other_families());
  return all;
}

}  // namespace study
