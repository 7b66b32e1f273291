#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/random.hpp>
#include <complik/core/rounding.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/ratio.hpp>
#include <complik/inference/slice.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

// The analysis, rehearsed on data sets drawn from the fitted model. They have the real data's
// shape, missing cells and rounding, and their margins are estimated anew. None is refitted: the
// mean of their Hessians is the model's H, the variance of their scores its J, and H^-1 times
// their mean score the bias.

namespace complik::detail {

struct rehearsal {
  information_ratio information;
  Eigen::VectorXd bias;  ///< of the estimate of phi
  Index sets = 0;
  bool settled = false;  ///< whether one more round would change little
};

template <deferred = void>
class rehearser {
 public:
  rehearser(const any_likelihood& likelihood, const fit_result& fit, std::uint64_t seed)
      : likelihood_(likelihood),
        fit_(fit),
        seed_(seed),
        rounded_(likelihood.data()),
        by_row_(!likelihood.first_step()) {}

  /// `factors` are first guesses at each parameter's own. The place of the rehearsal depends on
  /// them and on the bias, so it is repeated while either moves it far. Throws `no_simulator`, or
  /// another `std::invalid_argument` if the model cannot be drawn from near the estimate.
  [[nodiscard]] rehearsal run(const Eigen::VectorXd& factors) const {
    if (const Index q = likelihood_.data().cols(); q > most_variables) {
      refuse(q, " variables pass the limit of ", most_variables);
    }
    rehearsal result{.information = {}, .bias = Eigen::VectorXd::Zero(factors.size())};
    Eigen::VectorXd anchor = middle(factors);
    for (int round = 0; round < 5 && !result.settled; ++round) {
      const Eigen::VectorXd place = drawable(anchor, result.bias);
      const moments seen = observe(place, result.bias);
      result.sets = seen.sets;
      result.information = information_ratio::of(seen.h, seen.j, fit_, likelihood_.weight());
      const Eigen::VectorXd step = bias_step(result, seen.drift, place);
      const Eigen::VectorXd variances = result.information.variances();
      const Eigen::VectorXd next = middle(result.information.own_factors());
      result.settled = true;
      for (Index k = 0; k < step.size(); ++k) {
        result.settled = result.settled && step[k] * step[k] < 2 * variances[k] &&
                         std::abs(next[k] - anchor[k]) < 1;
      }
      result.bias += step;
      anchor = next;
    }
    return result;
  }

 private:
  /// Sums over data sets, and in the end means.
  struct moments {
    Index sets = 0;
    Eigen::MatrixXd h;
    Eigen::MatrixXd j;
    Eigen::VectorXd drift;        ///< the score's departure from zero
    Eigen::VectorXd fourth = {};  ///< powers of the scores

    moments& operator+=(const moments& other) {
      sets += other.sets;
      add_multiple(h, 1, other.h);
      add_multiple(j, 1, other.j);
      add_multiple(drift, 1, other.drift);
      add_multiple(fourth, 1, other.fourth);
      return *this;
    }
  };

  /// Clear of the streams of the sampler, and of a program that simulates under the same seed.
  static constexpr std::uint64_t first_stream = std::uint64_t{1} << 61U;

  /// Drawing one data set of dependent variables takes a time that grows as their cube.
  static constexpr Index most_variables = 1000;

  /// The estimate, moved off any plateau or boundary.
  [[nodiscard]] Eigen::VectorXd middle(const Eigen::VectorXd& factors) const {
    Eigen::VectorXd phi(factors.size());
    parallel_for(phi.size(), [&](Index k) {
      surface function = surface_;
      phi[k] = slice(function, fit_, k, factors[k]).middle();
    });
    return phi;
  }

  /// The Newton step toward the bias at which the mean score vanishes. That linear step holds over
  /// about one unit of a logarithm, a logit or an angle. So it is shrunk as by a prior of that
  /// standard deviation, and then halved until it goes no further and the model admits it.
  [[nodiscard]] Eigen::VectorXd bias_step(const rehearsal& so_far, const Eigen::VectorXd& drift,
                                          const Eigen::VectorXd& place) const {
    namespace la = linear_algebra;
    const Eigen::MatrixXd& p = so_far.information.roots.inverse;
    const Eigen::MatrixXd& q = so_far.information.roots.root;
    const Eigen::VectorXd has_unit = least_information(fit_, 1).cwiseSign();
    const Eigen::MatrixXd ratio_inverse =
        la::cross_product(symmetric_roots(so_far.information.ratio).inverse.transpose());
    // Where H is the identity, the estimate has the precision ratio^-1.
    const Eigen::VectorXd wanted =
        la::transposed_times(p, drift) + la::transposed_times(q, so_far.bias);
    const auto factor = la::cholesky(ratio_inverse + la::cross_product(has_unit.asDiagonal() * p));
    if (!factor) {
      refuse("the simulated scores do not vary in every direction");
    }
    Eigen::VectorXd step =
        la::times(p, la::cholesky_solve(*factor, la::times(ratio_inverse, wanted))) - so_far.bias;
    const auto is_safe = [&] {
      return step.cwiseProduct(has_unit).cwiseAbs().maxCoeff() <= 1 &&
             likelihood_.admits(natural(fit_.parameters, place - so_far.bias - step));
    };
    for (int halving = 0; halving < 60 && !is_safe(); ++halving) {
      step /= 2;
    }
    return step;
  }

  /// The pairs' estimates may belong to no joint law. Then the parameters that share a bounded
  /// domain are drawn toward their mean until they do.
  [[nodiscard]] Eigen::VectorXd drawable(Eigen::VectorXd phi, const Eigen::VectorXd& bias) const {
    const std::vector<parameter>& parameters = fit_.parameters;
    for (int attempt = 1;; ++attempt) {
      try {
        generator random = make_generator(seed_, first_stream);
        static_cast<void>(likelihood_.simulate(natural(parameters, moved(phi, -1, bias)), random));
        return phi;
      } catch (const no_simulator&) {
        throw;
      } catch (const std::invalid_argument&) {
        if (attempt == 12) {
          throw;
        }
      }
      const Eigen::VectorXd truth = moved(phi, -1, bias);
      for (Index k = 0; k < phi.size(); ++k) {
        double gap = 0;
        double alike = 0;
        for (Index l = 0; l < phi.size() && has_end(parameters[k].domain); ++l) {
          if (parameters[l].domain == parameters[k].domain) {
            gap += truth[l] - truth[k];
            ++alike;
          }
        }
        phi[k] += 0.05 * attempt * gap / std::max(alike, 1.0);
      }
    }
  }

  /// The moments in phi, at `place`, of data whose estimates should scatter around it.
  [[nodiscard]] moments observe(const Eigen::VectorXd& place, const Eigen::VectorXd& bias) const {
    const Index d = place.size();
    const Eigen::VectorXd theta = natural(fit_.parameters, place);
    const Eigen::VectorXd truth = natural(fit_.parameters, moved(place, -1, bias));
    const auto sum_sets = [&](Index first, Index last) {
      return parallel_sum(first, last, [&](Index b) {
        generator random = make_generator(seed_, first_stream + b);
        return observe_one(likelihood_.simulate(truth, random), theta, truth);
      });
    };
    // Rows are drawn until J is known to about 5%, which heavy tails put off.
    const Index rows = likelihood_.rows_used();
    Index count = by_row_ ? 1 + (800 + 10 * d) / rows : 120 + 4 * d;
    moments sums = sum_sets(0, count);
    const double noise = sums.fourth.cwiseQuotient(sums.j.diagonal().cwiseAbs2()).mean() -
                         1 / static_cast<double>(count * rows);
    if (by_row_ && !(noise < 0.0025)) {
      const double more = static_cast<double>(count) * std::min(12.0, noise / 0.0025);
      const Index first = std::exchange(count, static_cast<Index>(more) + 1);
      sums += sum_sets(first, count);
    }
    if (2 * sums.sets <= count) {
      refuse("most simulated data sets have no finite score");
    }
    const auto sets = static_cast<double>(sums.sets);
    const Eigen::VectorXd slope = slopes(fit_.parameters, theta);
    for (Index b = 0; b < d && !by_row_; ++b) {
      add_multiple(&sums.j(0, b), -sums.drift[b] / sets, sums.drift.data(), d);
    }
    return {sums.sets, linear_algebra::rescaled(scaled(sums.h, 1 / sets), slope),
            linear_algebra::rescaled(scaled(sums.j, 1 / (by_row_ ? sets : sets - 1)), slope),
            scaled(sums.drift, 1 / sets).cwiseProduct(slope)};
  }

  /// With known margins the rows are independent, and each tells of J. Their scores have mean zero
  /// but for rounding, whose effect shows best beside the same rows unrounded.
  [[nodiscard]] moments observe_one(const Eigen::MatrixXd& exact, const Eigen::VectorXd& theta,
                                    const Eigen::VectorXd& truth) const {
    const Index d = theta.size();
    const Eigen::MatrixXd y = rounded_(exact);
    const any_likelihood drawn = likelihood_.with_data(y);
    const evaluation total = drawn.evaluate(theta, {.order = 2});
    moments one{1, scaled(total.hessian, -1), {}, total.score};
    Eigen::MatrixXd scores = total.score.transpose();
    if (by_row_) {
      scores = drawn.evaluate(theta, {.order = 1, .by_row = true}).row_scores;
      const bool differs = !rounded_.empty() && ((y - exact).array().abs() > 0).any();
      add_multiple(
          one.drift, -1,
          differs ? likelihood_.with_data(exact).evaluate(truth, {.order = 1}).score : total.score);
    }
    one.j = linear_algebra::cross_product(scores);
    scores = scores.cwiseAbs2().transpose().eval();
    one.fourth = row_dots(scores, scores);
    if (std::isfinite(total.value + one.h.sum() + one.j.sum() + one.drift.sum())) {
      return one;
    }
    return {0, Eigen::MatrixXd::Zero(d, d), Eigen::MatrixXd::Zero(d, d), Eigen::VectorXd::Zero(d),
            Eigen::VectorXd::Zero(d)};
  }

  const any_likelihood& likelihood_;
  const fit_result& fit_;
  std::uint64_t seed_;
  rounding rounded_;
  bool by_row_;
  surface surface_{likelihood_};
};

}  // namespace complik::detail
