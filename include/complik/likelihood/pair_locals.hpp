#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <complik/core/stages.hpp>
#include <complik/likelihood/accumulator.hpp>
#include <complik/likelihood/loop.hpp>
#include <complik/likelihood/pair_list.hpp>
#include <complik/likelihood/sweep.hpp>

namespace complik::detail {

/// The locals of consecutive pairs, found a pair a lane, with their derivatives in theta.
template <model_type Model, int Order>
class pair_locals {
  using stages = pair_stages<Model>;
  using V = lanes_for<Model, Order>;
  static constexpr int K = stages::locals;
  static constexpr int width = sweep_width(stages::touched);
  using S = differentiated<V, width, Order>;

 public:
  static constexpr int group = lanes<V>;

  pair_locals(const Model& model, const pair_list& pairs, const Eigen::VectorXd& theta)
      : model_(model),
        pairs_(pairs),
        theta_(theta),
        touched_(std::ssize(pairs.touched(0))),
        size_(stages::has_locals ? part_count(touched_, Order) : 1),
        arguments_(touched_),
        jets_(K * size_ * group) {
    for (Index s = 0; stages::chosen == 0 && s < touched_; ++s) {
      arguments_[s] = S(theta[s]);
    }
  }

  /// Visits a chunk's pairs a group at a time, as visit(first pair, count).
  template <std::invocable<Index, int> Visit>
  void for_each_group(const chunk& part, const Visit& visit) {
    for (Index first = part.first_component; first < part.last_component; first += group) {
      find(first);
      visit(first, static_cast<int>(std::min<Index>(group, part.last_component - first)));
    }
  }

  /// Visits them one by one, as visit(pair, locals, constants, map). The locals are the first
  /// variables of duals that have `Width`.
  template <int Width, std::copy_constructible Visit>
  void for_each(const chunk& part, const Visit& visit) {
    const auto constants_in = [&](int lane) {
      return stages::template constants_of<differentiated<double, Width, Order>>(
          model_, variables<double, Width>(lane));
    };
    const auto shared = [&] {
      if constexpr (stages::has_constants && stages::shares_constants) {
        find(part.first_component);
        return constants_in(0);
      } else {
        return no_constants{};
      }
    }();
    for_each_group(part, [&](Index first, int count) {
      for (int lane = 0; lane < count; ++lane) {
        const auto locals = variables<double, Width>(lane);
        if constexpr (stages::shares_constants) {
          visit(pairs_[first + lane], locals, shared, map(lane));
        } else {
          visit(pairs_[first + lane], locals, constants_in(lane), map(lane));
        }
      }
    });
  }

  /// The current group's locals as variables of differentiation: with T a double those of the pair
  /// in this lane, and with T a pack, at lane 0, those of all.
  template <plain T, int Width>
  [[nodiscard]] auto variables(int lane) {
    argument_view<differentiated<T, Width, Order>, K> locals;
    if constexpr (K == 0) {
      locals = arguments_.view();
    }
#pragma GCC unroll 16
    for (int a = 0; a < K; ++a) {
      if constexpr (Order > 0) {
        locals[a] = dual<T, Width, Order>::variable(load<T>(jet(a, 0) + lane), a);
      } else if constexpr (K > 0) {
        locals[a] = load<T>(jet(a, 0) + lane);
      }
    }
    return locals;
  }

  [[nodiscard]] local_map map(int lane) const {
    return {.locals = K,
            .touched = pairs_.touched(first_ + lane),
            .jets = stages::has_locals ? jets_.data() + lane : nullptr,
            .stride = group};
  }

 private:
  [[nodiscard]] double* jet(int local, Index part) {
    return &jets_[(local * size_ + part) * group];
  }

  [[gnu::flatten]] void find(Index first) {
    first_ = first;
    for (Index s = 0; s < stages::chosen; ++s) {
      arguments_[s] =
          S(generate<V>([&](int lane) { return theta_[pairs_.touched(first + lane)[s]]; }));
    }
    if constexpr (stages::has_locals) {
      sweep(touched_, width, Order, [&](const sweep_pass& pass) { run(pass); });
    } else {
      for (int a = 0; a < K; ++a) {
        store(jet(a, 0), primal(arguments_[a]));
      }
    }
  }

  void run(const sweep_pass& pass) {
    std::array<V, stages::covariates> at{};
    for (int k = 0; k < stages::covariates; ++k) {
      at[k] = load<V>(pairs_.covariate(first_, k));
    }
    for (int k = 0; k < pass.count; ++k) {
      arguments_.seed(pass.seeded[k], k, true);
    }
    const auto locals = stages::template locals_of<S, V>(model_, arguments_.view(), at);
    for (int k = 0; k < pass.count; ++k) {
      arguments_.seed(pass.seeded[k], k, false);
    }
    for (int a = 0; a < K; ++a) {
      const S local(locals[a]);
      const auto parts = parts_of(local);
      store(jet(a, 0), parts[0]);
      for (int k = 0; Order > 0 && k < pass.count; ++k) {
        store(jet(a, 1 + pass.seeded[k]), parts[1 + k]);
        for (int l = 0; Order == 2 && l <= k; ++l) {
          store(jet(a, second_part(touched_, pass.seeded[k], pass.seeded[l])),
                parts[second_part(width, k, l)]);
        }
      }
    }
  }

  const Model& model_;
  const pair_list& pairs_;
  const Eigen::VectorXd& theta_;
  Index touched_;
  Index size_;
  Index first_ = 0;
  arguments<S, stages::touched> arguments_;
  boost::container::small_vector<double, 32 * group> jets_;
};

}  // namespace complik::detail
