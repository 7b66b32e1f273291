#pragma once

#include <Eigen/Core>
#include <complik/core/parameter.hpp>
#include <complik/core/random.hpp>
#include <complik/mcmc/target.hpp>
#include <concepts>
#include <memory>
#include <utility>
#include <vector>

namespace complik {

/// What a proposal says of the candidate that it has written.
struct proposed {
  proposed(double ratio, int component = 0) : log_ratio(ratio), kind(component) {}

  /// log q(from | to) - log q(to | from): 0 if symmetric, minus infinity to reject unseen.
  double log_ratio;
  /// Which part of a mixture made it.
  int kind;
};

/// What came of one candidate.
struct step_record {
  int kind = 0;
  double log_density = -infinity;  ///< the target's, at the candidate
  double probability = 0;          ///< of acceptance
  bool accepted = false;
};

/// One stretch of warm-up, pooled over the chains, on the unconstrained scale.
struct warmup_window {
  /// A column a point, angles laid out around their circular mean. Rejected candidates are here
  /// too: each point weighs the time that a chain is expected to spend at it.
  Eigen::MatrixXd points;
  Eigen::VectorXd weights;  ///< they sum to 1
  Eigen::VectorXd mean;
  Eigen::VectorXd sd;
  double effective_size = 0;  ///< roughly, from the size of the jumps
  Index steps_so_far = 0;     ///< in all chains, this window included
  bool is_first = false;      ///< of warm-up, or of a further one after chains that mixed badly

  /// Step s proposed column s of `points`. The columns after them are the chains' starts.
  std::vector<step_record> steps;

  /// The acceptance rate of one kind, with `otherwise` counted as one more step.
  [[nodiscard]] double acceptance_rate(int kind, double otherwise) const {
    double total = otherwise;
    double count = 1;
    for (const step_record& step : steps) {
      total += step.kind == kind ? step.probability : 0;
      count += step.kind == kind ? 1 : 0;
    }
    return total / count;
  }
};

/// A proposal works on the unconstrained scale, where the target has period 2 pi in each angle.
///
///   propose(from, to, random)  writes a candidate into `to`, and returns a `proposed` or its ratio
///   start(target)              optional: called once, first
///   adapt(window)              optional: called after each window of warm-up, and never later
///   settled()                  optional: whether warm-up may end, if its length was not given
///
/// Each chain proposes from a copy of its own, made after the last `adapt`.
template <class P>
concept proposal_type =
    requires(P& proposal, const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) {
      { proposal.propose(from, to, random) } -> std::convertible_to<proposed>;
    } && std::copy_constructible<P>;

/// A proposal of any type, or none.
class any_proposal {
 public:
  any_proposal() = default;

  template <class Proposal>
    requires(!std::same_as<Proposal, any_proposal> && proposal_type<Proposal>)
  any_proposal(Proposal proposal) : self_(new holder<Proposal>(std::move(proposal))) {}

  any_proposal(const any_proposal& other) : self_(other.self_ ? other.self_->clone() : nullptr) {}
  any_proposal(any_proposal&&) noexcept = default;
  any_proposal& operator=(any_proposal other) noexcept {
    self_.swap(other.self_);
    return *this;
  }
  ~any_proposal() = default;

  [[nodiscard]] bool empty() const { return !self_; }

  proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) {
    return self_->propose(from, to, random);
  }
  void start(const target& goal) { self_->start(goal); }
  void adapt(const warmup_window& window) { self_->adapt(window); }
  [[nodiscard]] bool settled() const { return self_->settled(); }

 private:
  struct interface {
    virtual ~interface() = default;
    [[nodiscard]] virtual interface* clone() const = 0;
    virtual proposed propose(const Eigen::VectorXd&, Eigen::VectorXd&, generator&) = 0;
    virtual void start(const target&) = 0;
    virtual void adapt(const warmup_window&) = 0;
    [[nodiscard]] virtual bool settled() const = 0;
  };

  template <proposal_type Proposal>
  struct holder final : interface {
    explicit holder(Proposal proposal) : held(std::move(proposal)) {}

    [[nodiscard]] interface* clone() const override { return new holder(held); }
    proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) override {
      return held.propose(from, to, random);
    }
    void start(const target& goal) override {
      if constexpr (requires { held.start(goal); }) {
        held.start(goal);
      }
    }
    void adapt(const warmup_window& window) override {
      if constexpr (requires { held.adapt(window); }) {
        held.adapt(window);
      }
    }
    [[nodiscard]] bool settled() const override {
      if constexpr (requires { held.settled(); }) {
        return held.settled();
      }
      return false;
    }

    Proposal held;
  };

  std::unique_ptr<interface> self_;
};

}  // namespace complik
