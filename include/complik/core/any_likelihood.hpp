#pragma once

#include <Eigen/Core>
#include <complik/core/data_checks.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/likelihood.hpp>
#include <complik/core/priors.hpp>
#include <complik/core/random.hpp>
#include <concepts>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace complik {

/// What estimating the margins beforehand took out of a likelihood.
struct first_step {
  /// Added to the log likelihood, this gives that of the raw data. Ranks have none.
  std::optional<double> log_jacobian = std::nullopt;
  /// The margins' share of tr(H^-1 J): each parameter counts as often as its column does.
  double effective_parameters = 0;
};

/// The likelihood cannot draw data sets, or cannot take them.
class no_simulator : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A shared, immutable likelihood of any type. Inference is compiled once, for this class, and
/// adaptors return it. Members below `row_scores` are optional in the wrapped type.
class any_likelihood {
 public:
  template <class Likelihood>
    requires(!std::same_as<Likelihood, any_likelihood> && likelihood_type<Likelihood>)
  any_likelihood(Likelihood likelihood)
      : self_(std::make_shared<const holder<Likelihood>>(std::move(likelihood))) {}

  [[nodiscard]] const std::vector<parameter>& parameters() const { return self_->parameters(); }
  [[nodiscard]] Index rows() const { return self_->rows(); }
  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    return self_->evaluate(theta, wanted);
  }

  /// Minus infinity outside the domain. Throws, naming the row, if the density is NaN.
  [[nodiscard]] double value(const Eigen::VectorXd& theta) const;
  [[nodiscard]] Eigen::VectorXd score(const Eigen::VectorXd& theta) const;
  [[nodiscard]] Eigen::MatrixXd hessian(const Eigen::VectorXd& theta) const;
  [[nodiscard]] Eigen::MatrixXd row_scores(const Eigen::VectorXd& theta) const;

  /// False where theta breaks a joint constraint, such as positive definiteness. By default true.
  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const { return self_->admits(theta); }

  /// Starting values for `maximize`, several if the model is multimodal. By default none.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const { return self_->starts(); }

  /// Throws if the data fail one of these checks. By default they pass.
  void check_data(const data_checks& checks = {}) const { self_->check_data(checks); }

  /// The model's proper prior, one factor a parameter. By default empty: there is none.
  [[nodiscard]] std::vector<scalar_prior> default_prior() const { return self_->default_prior(); }

  /// What a result should tell its reader, such as how many rows were left out.
  [[nodiscard]] std::vector<std::string> warnings() const { return self_->warnings(); }

  /// The rows that add at least one term. The others have zero scores. By default all.
  [[nodiscard]] Index rows_used() const { return self_->rows_used(); }

  /// The largest weight of a log density in the sum. Were the terms independent, this is what
  /// lambda would be. By default 1.
  [[nodiscard]] double weight() const { return self_->weight(); }

  /// n x q: the total weight of the terms in which a cell is a response. Multiplying the cell's
  /// unit by c changes the log likelihood by this times log c. By default empty: it is not known.
  [[nodiscard]] Eigen::MatrixXd cell_weights() const { return self_->cell_weights(); }

  /// Set if the data were transformed by estimated margins, which `with_data` estimates anew.
  [[nodiscard]] std::optional<complik::first_step> first_step() const {
    return self_->first_step();
  }

  /// The data, n x q. By default this throws `no_simulator`, as do the next two.
  [[nodiscard]] const Eigen::MatrixXd& data() const { return self_->data(); }

  /// The same model, components and weights on other rows of the same variables.
  [[nodiscard]] any_likelihood with_data(const Eigen::MatrixXd& y) const {
    return self_->with_data(y);
  }

  /// Data drawn from the model at theta, with the shape and the missing cells of `data()`.
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, generator& random) const {
    return self_->simulate(theta, random);
  }

  /// A likelihood that keeps at least the terms that read this variable. By default all of them.
  [[nodiscard]] any_likelihood involving(Index variable) const {
    return self_->involving(variable).value_or(*this);
  }

 private:
  struct interface {
    virtual ~interface() = default;
    [[nodiscard]] virtual const std::vector<parameter>& parameters() const = 0;
    [[nodiscard]] virtual Index rows() const = 0;
    [[nodiscard]] virtual evaluation evaluate(const Eigen::VectorXd&, const request&) const = 0;
    [[nodiscard]] virtual bool admits(const Eigen::VectorXd&) const = 0;
    [[nodiscard]] virtual std::vector<Eigen::VectorXd> starts() const = 0;
    virtual void check_data(const data_checks&) const = 0;
    [[nodiscard]] virtual std::vector<scalar_prior> default_prior() const = 0;
    [[nodiscard]] virtual std::vector<std::string> warnings() const = 0;
    [[nodiscard]] virtual Index rows_used() const = 0;
    [[nodiscard]] virtual double weight() const = 0;
    [[nodiscard]] virtual Eigen::MatrixXd cell_weights() const = 0;
    [[nodiscard]] virtual std::optional<complik::first_step> first_step() const = 0;
    [[nodiscard]] virtual const Eigen::MatrixXd& data() const = 0;
    [[nodiscard]] virtual any_likelihood with_data(const Eigen::MatrixXd&) const = 0;
    [[nodiscard]] virtual Eigen::MatrixXd simulate(const Eigen::VectorXd&, generator&) const = 0;
    [[nodiscard]] virtual std::optional<any_likelihood> involving(Index) const = 0;
  };

  template <likelihood_type Likelihood>
  class holder;

  std::shared_ptr<const interface> self_;
};

template <likelihood_type Likelihood>
class any_likelihood::holder final : public interface {
 public:
  explicit holder(Likelihood likelihood) : held_(std::move(likelihood)) {}

  [[nodiscard]] const std::vector<parameter>& parameters() const override {
    return held_.parameters();
  }
  [[nodiscard]] Index rows() const override { return held_.rows(); }
  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta,
                                    const request& wanted) const override {
    return held_.evaluate(theta, wanted);
  }
  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const override {
    if constexpr (requires { held_.admits(theta); }) {
      return held_.admits(theta);
    }
    return true;
  }
  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const override {
    if constexpr (requires { held_.starts(); }) {
      return held_.starts();
    }
    return {};
  }
  void check_data(const data_checks& checks) const override {
    if constexpr (requires { held_.check_data(checks); }) {
      held_.check_data(checks);
    }
  }
  [[nodiscard]] std::vector<scalar_prior> default_prior() const override {
    if constexpr (requires { held_.default_prior(); }) {
      return held_.default_prior();
    }
    return {};
  }
  [[nodiscard]] std::vector<std::string> warnings() const override {
    if constexpr (requires { held_.warnings(); }) {
      return held_.warnings();
    }
    return {};
  }
  [[nodiscard]] Index rows_used() const override {
    if constexpr (requires { held_.rows_used(); }) {
      return held_.rows_used();
    }
    return held_.rows();
  }
  [[nodiscard]] double weight() const override {
    if constexpr (requires { held_.weight(); }) {
      return held_.weight();
    }
    return 1;
  }

  [[nodiscard]] Eigen::MatrixXd cell_weights() const override {
    if constexpr (requires { held_.cell_weights(); }) {
      return held_.cell_weights();
    }
    return {};
  }

  [[nodiscard]] std::optional<complik::first_step> first_step() const override {
    if constexpr (requires { held_.first_step(); }) {
      return held_.first_step();
    }
    return std::nullopt;
  }

  [[nodiscard]] const Eigen::MatrixXd& data() const override {
    if constexpr (requires { held_.data(); }) {
      return held_.data();
    }
    throw no_simulator("this likelihood does not show its data; give it a member data()");
  }
  [[nodiscard]] any_likelihood with_data(const Eigen::MatrixXd& y) const override {
    if constexpr (requires { held_.with_data(y); }) {
      return held_.with_data(y);
    }
    throw no_simulator("this likelihood cannot take other data; give it a member with_data(y)");
  }
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta,
                                         generator& random) const override {
    if constexpr (requires { held_.simulate(theta, random); }) {
      return held_.simulate(theta, random);
    }
    throw no_simulator("this likelihood cannot simulate; give its model a member simulate");
  }
  [[nodiscard]] std::optional<any_likelihood> involving(Index variable) const override {
    if constexpr (requires { held_.involving(variable); }) {
      return any_likelihood(held_.involving(variable));
    }
    return std::nullopt;
  }

 private:
  Likelihood held_;
};

inline double any_likelihood::value(const Eigen::VectorXd& theta) const {
  return detail::checked_value(*this, theta);
}

inline Eigen::VectorXd any_likelihood::score(const Eigen::VectorXd& theta) const {
  return detail::differentiate("score", *this, theta, {.order = 1}).score;
}

inline Eigen::MatrixXd any_likelihood::hessian(const Eigen::VectorXd& theta) const {
  return detail::differentiate("hessian", *this, theta, {.order = 2}).hessian;
}

inline Eigen::MatrixXd any_likelihood::row_scores(const Eigen::VectorXd& theta) const {
  return detail::differentiate("row_scores", *this, theta, {.order = 1, .by_row = true}).row_scores;
}

}  // namespace complik
