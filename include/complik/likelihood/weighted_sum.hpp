#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/likelihood/checks.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

//   cl::weighted_sum cox_reid({{pairs, 1.0}, {margins, -0.5}});

namespace complik {

struct weighted_likelihood {
  any_likelihood likelihood;
  double weight = 1;
};

/// A weighted sum of log likelihoods with the same parameters, whose row i is the same replicate in
/// all. A weight may be negative, as in Cox and Reid's (2004) pairs less a multiple of the margins.
/// The first likelihood that has a default prior supplies it.
class weighted_sum {
 public:
  explicit weighted_sum(std::vector<weighted_likelihood> terms) : terms_(std::move(terms)) {
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      check_term(k);
    }
    if (std::none_of(terms_.begin(), terms_.end(),
                     [](const weighted_likelihood& term) { return term.weight > 0; })) {
      detail::refuse("weighted_sum: no likelihood has a positive weight");
    }
    std::erase_if(terms_, [](const weighted_likelihood& term) { return term.weight == 0; });
  }

  [[nodiscard]] const std::vector<parameter>& parameters() const { return first().parameters(); }
  [[nodiscard]] Index rows() const { return first().rows(); }

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    check_size("weighted_sum", parameters(), theta);
    wanted.check("weighted_sum", rows(), theta.size());
    evaluation sum = evaluation::zero(wanted, rows(), theta.size());
    for (const auto& [likelihood, weight] : terms_) {
      evaluation term = likelihood.evaluate(theta, wanted);
      if (term.value == -infinity) {  // outside the support, whatever the weight's sign
        return term;
      }
      sum.add(term, weight);
    }
    return sum;
  }

  [[nodiscard]] double value(const Eigen::VectorXd& theta) const {
    return detail::checked_value(*this, theta);
  }
  [[nodiscard]] Eigen::VectorXd score(const Eigen::VectorXd& theta) const {
    return detail::differentiate("score", *this, theta, {.order = 1}).score;
  }
  [[nodiscard]] Eigen::MatrixXd hessian(const Eigen::VectorXd& theta) const {
    return detail::differentiate("hessian", *this, theta, {.order = 2}).hessian;
  }
  [[nodiscard]] Eigen::MatrixXd row_scores(const Eigen::VectorXd& theta) const {
    return detail::differentiate("row_scores", *this, theta, {.order = 1, .by_row = true})
        .row_scores;
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const {
    return distinct(&any_likelihood::starts);
  }
  [[nodiscard]] std::vector<std::string> warnings() const {
    return distinct(&any_likelihood::warnings);
  }

  void check_data(const data_checks& checks = {}) const {
    for (const weighted_likelihood& term : terms_) {
      term.likelihood.check_data(checks);
    }
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior() const {
    for (const weighted_likelihood& term : terms_) {
      if (std::vector<scalar_prior> factors = term.likelihood.default_prior(); !factors.empty()) {
        return factors;
      }
    }
    return {};
  }

  /// The most that any one of the likelihoods uses.
  [[nodiscard]] Index rows_used() const {
    Index most = 0;
    for (const weighted_likelihood& term : terms_) {
      most = std::max(most, term.likelihood.rows_used());
    }
    return most;
  }

  [[nodiscard]] double weight() const {
    double largest = 0;
    for (const auto& [likelihood, weight] : terms_) {
      largest = std::max(largest, weight * likelihood.weight());
    }
    return largest;
  }

  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const {
    return std::ranges::all_of(
        terms_, [&](const weighted_likelihood& term) { return term.likelihood.admits(theta); });
  }

  /// Empty unless every likelihood knows its own, for cells of one shape.
  [[nodiscard]] Eigen::MatrixXd cell_weights() const {
    Eigen::MatrixXd sum;
    for (const auto& [likelihood, weight] : terms_) {
      const Eigen::MatrixXd cells = likelihood.cell_weights();
      if (cells.size() == 0 || (sum.size() > 0 && cells.cols() != sum.cols())) {
        return {};
      }
      if (sum.size() == 0) {
        sum.setZero(cells.rows(), cells.cols());
      }
      sum += weight * cells;
    }
    return sum;
  }

  /// The weighted sum of the likelihoods' first steps, if any has one.
  [[nodiscard]] std::optional<complik::first_step> first_step() const {
    std::optional<complik::first_step> sum;
    for (const auto& [likelihood, weight] : terms_) {
      if (const auto step = likelihood.first_step()) {
        const complik::first_step before = sum.value_or(complik::first_step{.log_jacobian = 0});
        sum = complik::first_step{.effective_parameters = before.effective_parameters +
                                                          weight * step->effective_parameters};
        if (before.log_jacobian && step->log_jacobian) {
          sum->log_jacobian = *before.log_jacobian + weight * *step->log_jacobian;
        }
      }
    }
    return sum;
  }

  /// This and the next two throw unless all the likelihoods hold the same data.
  [[nodiscard]] const Eigen::MatrixXd& data() const {
    const Eigen::MatrixXd& y = first().data();
    for (const weighted_likelihood& term : terms_) {
      if (!detail::same_data(y, term.likelihood.data())) {
        throw no_simulator(
            "weighted_sum: its likelihoods hold different data, so it has no one table "
            "to show, replace or simulate");
      }
    }
    return y;
  }

  [[nodiscard]] weighted_sum with_data(const Eigen::MatrixXd& y) const {
    static_cast<void>(data());
    std::vector<weighted_likelihood> terms;
    for (const auto& [likelihood, weight] : terms_) {
      terms.push_back({likelihood.with_data(y), weight});
    }
    return weighted_sum(std::move(terms));
  }

  /// From the first likelihood's model.
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, generator& random) const {
    static_cast<void>(data());
    return first().simulate(theta, random);
  }

 private:
  [[nodiscard]] const any_likelihood& first() const { return terms_.front().likelihood; }

  void check_term(std::size_t k) const {
    const auto& [likelihood, weight] = terms_[k];
    if (!std::isfinite(weight)) {
      detail::refuse("weighted_sum: weight ", k, " is ", weight, " but must be finite");
    }
    if (likelihood.rows() != rows()) {
      detail::refuse("weighted_sum: likelihood ", k, " has ", likelihood.rows(),
                     " rows but likelihood 0 has ", rows());
    }
    const std::vector<parameter>& own = likelihood.parameters();
    if (!std::equal(own.begin(), own.end(), parameters().begin(), parameters().end(),
                    [](const parameter& a, const parameter& b) {
                      return a.name == b.name && a.domain == b.domain;
                    })) {
      detail::refuse("weighted_sum: the parameters of likelihood ", k, " (", list_names(own),
                     ") differ in name or domain from those of likelihood 0 (",
                     list_names(parameters()), ")");
    }
  }

  /// The items that this member gives for any of the likelihoods, each once.
  template <std::copyable Item>
  [[nodiscard]] std::vector<Item> distinct(std::vector<Item> (any_likelihood::*items)()
                                               const) const {
    std::vector<Item> all;
    for (const weighted_likelihood& term : terms_) {
      for (const Item& item : (term.likelihood.*items)()) {
        if (std::find(all.begin(), all.end(), item) == all.end()) {
          all.push_back(item);
        }
      }
    }
    return all;
  }

  std::vector<weighted_likelihood> terms_;
};

}  // namespace complik
