#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <complik/core/stages.hpp>
#include <complik/math/dual.hpp>
#include <concepts>
#include <span>
#include <type_traits>

// A dual number has a fixed number of variables. Derivatives in more than that are found by
// evaluating the same function in several passes, each with other variables seeded.

namespace complik::detail {

inline constexpr int widest_sweep = 6;

/// The variables of a dual for a function of `count` arguments, 0 meaning a run-time number.
[[nodiscard]] constexpr int sweep_width(int count) {
  return count >= 1 && count <= widest_sweep ? count : 2;
}

struct sweep_pass {
  std::array<Index, widest_sweep> seeded{};  ///< the arguments that are variables, increasing
  int count = 0;
  bool first = false;
  unsigned repeats = 0;  ///< bit k: an earlier pass also seeded argument seeded[k]
};

/// Visits passes of `width` variables that cover every derivative in `arguments` up to `order`.
template <std::invocable<const sweep_pass&> Visit>
void sweep(Index arguments, int width, int order, const Visit& visit) {
  const bool in_pairs = order == 2 && arguments > width;
  Index a = in_pairs ? 1 : 0;
  Index b = 0;
  for (bool first = true; first || (order > 0 && a < arguments); first = false) {
    sweep_pass pass{.first = first};
    if (in_pairs) {
      pass = {{b, a}, 2, first, first ? 0U : b == 0 ? 1U : 3U};
      b = (b + 1) % a;
      a += b == 0 ? 1 : 0;
    } else {
      for (; order > 0 && pass.count < width && a < arguments; ++a) {
        pass.seeded[pass.count++] = a;
      }
    }
    visit(pass);
  }
}

/// Storage for the arguments of a function that is swept.
template <number S, int Count>
class arguments {
 public:
  explicit arguments([[maybe_unused]] Index count) {
    if constexpr (Count == 0) {
      values_.resize(count + guard_size, S(not_a_number));
    }
  }

  [[nodiscard]] S& operator[](Index k) { return values_[k]; }

  /// Makes argument k the dual's variable `slot`, or with `on` false a constant again.
  void seed([[maybe_unused]] Index k, [[maybe_unused]] int slot, [[maybe_unused]] bool on) {
    if constexpr (!plain<S>) {
      values_[k].parts[1 + slot] = on ? 1.0 : 0.0;
    }
  }

  [[nodiscard]] argument_view<S, Count> view() const {
    if constexpr (Count == 0) {
      return {values_.data(), values_.size() - guard_size};
    } else {
      return values_;
    }
  }

 private:
  std::conditional_t<Count == 0, boost::container::small_vector<S, 8 + guard_size>,
                     argument_array<S, Count>>
      values_{};
};

}  // namespace complik::detail
