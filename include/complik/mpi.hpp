#pragma once

#include <mpi.h>

#include <Eigen/Core>
#include <array>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/parallel.hpp>
#include <complik/likelihood/model_likelihood.hpp>
#include <concepts>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// A likelihood's terms spread over MPI ranks. Every rank builds the same likelihood and calls
//
//   cl::distribute(likelihood, MPI_COMM_WORLD, [](const cl::any_likelihood& spread) {
//     std::cout << cl::infer(spread);
//   });
//
// The function runs on rank 0 alone, and the other ranks evaluate their shares for it. An
// evaluation is one broadcast of d + 4 doubles and one reduction of what was asked for.

namespace complik {

namespace detail {

/// What the exception being handled says; never empty.
[[nodiscard]] inline std::string current_message() {
  try {
    throw;
  } catch (const std::exception& error) {
    return *error.what() == '\0' ? "an exception with no message" : error.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

/// The ranks of one `distribute`. Rank 0 gives commands and the others follow.
class mpi_team {
 public:
  mpi_team(MPI_Comm communicator, any_likelihood mine) : mine_(std::move(mine)) {
    MPI_Comm_dup(communicator, &communicator_);
    MPI_Comm_rank(communicator_, &rank_);
  }

  [[nodiscard]] bool leads() const { return rank_ == 0; }

  /// The whole likelihood's evaluation, from any thread of rank 0; nothing once the team is done.
  [[nodiscard]] std::optional<evaluation> evaluate(const Eigen::VectorXd& theta, request wanted) {
    const std::lock_guard turn(mutex_);
    if (communicator_ == MPI_COMM_NULL) {
      return std::nullopt;
    }
    check_thread();
    Eigen::VectorXd at = theta;
    announce(command::evaluate, at, wanted);
    auto [total, failures] = add_shares(at, wanted);
    if (failures > 0) {
      announce(command::explain, at, wanted);
      throw std::runtime_error(first_failure());
    }
    return std::move(total);
  }

  /// Follows commands until rank 0 is done.
  void follow() {
    Eigen::VectorXd theta = Eigen::VectorXd::Zero(std::ssize(mine_.parameters()));
    request wanted;
    for (command next{}; (next = announce(next, theta, wanted)) != command::stop;) {
      next == command::evaluate ? static_cast<void>(add_shares(theta, wanted))
                                : static_cast<void>(first_failure());
    }
  }

  /// Ends the team on every rank, and tells all the message of rank 0's error, if it had one.
  [[nodiscard]] std::string finish(const std::string& error) {
    const std::lock_guard turn(mutex_);
    if (leads()) {
      Eigen::VectorXd theta = Eigen::VectorXd::Zero(std::ssize(mine_.parameters()));
      request none;
      announce(command::stop, theta, none);
    }
    std::string message = broadcast(error, 0);
    MPI_Comm_free(&communicator_);
    return message;
  }

 private:
  enum class command : char { evaluate, explain, stop };

  static void check_thread() {
    int level = 0;
    int is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    if (level < MPI_THREAD_SERIALIZED && is_main == 0) {
      refuse("distribute: the likelihood was called from a second thread; start MPI with ",
             "MPI_Init_thread and MPI_THREAD_SERIALIZED, or run on one thread");
    }
  }

  /// Gives every rank the command, theta and request of rank 0.
  command announce(command next, Eigen::VectorXd& theta, request& wanted) {
    const Index d = theta.size();
    Eigen::VectorXd message(d + 4);
    message << theta, static_cast<double>(next), wanted.order, wanted.by_row ? 1 : 0,
        wanted.directions ? 1 : 0;
    MPI_Bcast(message.data(), count(message.size()), MPI_DOUBLE, 0, communicator_);
    if (!leads()) {
      theta = message.head(d);
      wanted = {static_cast<int>(message[d + 1]), message[d + 2] != 0};
      if (message[d + 3] != 0) {
        wanted.directions.emplace(mine_.rows(), d);
      }
    }
    if (auto& directions = wanted.directions) {
      MPI_Bcast(directions->data(), count(directions->size()), MPI_DOUBLE, 0, communicator_);
    }
    return static_cast<command>(message[d]);
  }

  /// On rank 0, the sum of the shares and the number that failed. A rank that fails still takes
  /// part, so that none is left waiting.
  std::pair<evaluation, double> add_shares(const Eigen::VectorXd& theta, const request& wanted) {
    evaluation result;
    failure_.clear();
    try {
      result = isolated([&] { return mine_.evaluate(theta, wanted); });
    } catch (...) {
      failure_ = text("rank ", rank_, ": ", current_message());
      result = evaluation::zero(wanted, mine_.rows(), theta.size());
    }
    double failures = failure_.empty() ? 0 : 1;
    const auto numbers_of = [](auto& matrix) { return std::span(matrix.data(), matrix.size()); };
    const std::array<std::span<double>, 8> pieces{
        std::span(&failures, 1),         std::span(&result.value, 1),
        numbers_of(result.score),        numbers_of(result.hessian),
        numbers_of(result.row_values),   numbers_of(result.row_scores),
        numbers_of(result.row_hessians), numbers_of(result.row_products)};
    buffer_.clear();
    for (const std::span<double> piece : pieces) {
      buffer_.insert(buffer_.end(), piece.begin(), piece.end());
    }
    MPI_Reduce(leads() ? MPI_IN_PLACE : buffer_.data(), buffer_.data(), count(std::ssize(buffer_)),
               MPI_DOUBLE, MPI_SUM, 0, communicator_);
    const double* next = buffer_.data();
    for (const std::span<double> piece : pieces) {
      std::copy_n(next, piece.size(), piece.begin());
      next += piece.size();
    }
    return {std::move(result), failures};
  }

  /// The message of the lowest rank that failed in the last evaluation.
  [[nodiscard]] std::string first_failure() const {
    int first = failure_.empty() ? std::numeric_limits<int>::max() : rank_;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, communicator_);
    return broadcast(failure_, first);
  }

  [[nodiscard]] std::string broadcast(std::string message, int from) const {
    int length = count(std::ssize(message));
    MPI_Bcast(&length, 1, MPI_INT, from, communicator_);
    message.resize(length);
    MPI_Bcast(message.data(), length, MPI_CHAR, from, communicator_);
    return message;
  }

  [[nodiscard]] static int count(Index size) { return static_cast<int>(size); }

  any_likelihood mine_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  std::mutex mutex_;
  std::string failure_;
  std::vector<double> buffer_;
};

/// The likelihood that rank 0 works with. All but `evaluate` is the undivided likelihood's own,
/// and so is that once the team is done.
template <model_type Model>
class distributed_likelihood : public model_likelihood<Model> {
 public:
  distributed_likelihood(const model_likelihood<Model>& whole, std::shared_ptr<mpi_team> team)
      : model_likelihood<Model>(whole), team_(std::move(team)) {}

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    check_size("distribute", this->parameters(), theta);
    wanted.check("distribute", this->rows(), theta.size());
    const Index numbers =
        (wanted.by_row ? this->rows() : 1) * accumulator::width(wanted, theta.size());
    if (numbers > std::numeric_limits<int>::max() - 2) {
      refuse("distribute: a result of ", numbers, " numbers is more than one MPI message holds");
    }
    std::optional<evaluation> total = team_->evaluate(theta, wanted);
    return total ? *std::move(total) : model_likelihood<Model>::evaluate(theta, wanted);
  }

 private:
  std::shared_ptr<mpi_team> team_;
};

}  // namespace detail

/// Collective over the communicator. Each rank takes a share of the components, or of the rows if
/// components are few, and `work` runs on rank 0 with a likelihood that sums the shares. An
/// exception from a density on any rank, or from `work`, is thrown on all ranks with its message.
/// If MPI was started without MPI_THREAD_SERIALIZED, `work` runs on one thread.
template <model_type Model, std::invocable<const any_likelihood&> Work>
void distribute(const model_likelihood<Model>& likelihood, MPI_Comm communicator, Work work) {
  int rank = 0;
  int ranks = 0;
  int level = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &ranks);
  MPI_Query_thread(&level);

  // The largest of each number and of its negative agree only if all ranks have the same.
  const Index d = std::ssize(likelihood.parameters());
  const auto cells = likelihood.data().array();
  const std::array own{static_cast<double>(d), static_cast<double>(likelihood.rows()),
                       cells.isNaN().select(1.0, cells.abs().min(1e100)).sum()};
  std::array<double, 6> largest{own[0], own[1], own[2], -own[0], -own[1], -own[2]};
  MPI_Allreduce(MPI_IN_PLACE, largest.data(), 6, MPI_DOUBLE, MPI_MAX, communicator);
  if (largest[0] != -largest[3] || largest[1] != -largest[4] ||
      largest[2] + largest[5] > 1e-10 * largest[2]) {
    detail::refuse("distribute: the ranks hold different data or parameters; each must build the ",
                   "same likelihood, on all the rows");
  }

  const auto team = std::make_shared<detail::mpi_team>(communicator, likelihood.share(rank, ranks));
  if (!team->leads()) {
    team->follow();
    if (const std::string error = team->finish(""); !error.empty()) {
      throw std::runtime_error(error);
    }
    return;
  }
  try {
    const any_likelihood spread = detail::distributed_likelihood<Model>(likelihood, team);
    with_threads(level < MPI_THREAD_SERIALIZED ? std::optional(1) : std::nullopt,
                 [&] { std::invoke(work, spread); });
  } catch (...) {
    static_cast<void>(team->finish(detail::current_message()));
    throw;
  }
  static_cast<void>(team->finish(""));
}

}  // namespace complik
