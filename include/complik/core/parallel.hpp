#pragma once

#include <complik/math/instruction_set.hpp>
#include <concepts>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#ifdef COMPLIK_USE_TBB
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#endif

// The library's one parallel loop. Its tree of tasks depends on the task count alone, so results
// are the same on any number of threads. An exception from a task reaches the caller.

namespace complik {

namespace detail {

/// A borrowed `void()` callable, so that oneTBB's templates are compiled once.
class job {
 public:
  template <std::invocable Work>
  explicit job(const Work* work)
      : work_(work), run_([](const void* erased) { (*static_cast<const Work*>(erased))(); }) {}
  void operator()() const { run_(work_); }

 private:
  const void* work_;
  void (*run_)(const void*);
};

inline void run_both(job first, job second) {
#ifdef COMPLIK_USE_TBB
  // An isolated context: a failure elsewhere must not cancel these and leave a result unset.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_invoke(first, second, context);
#else
  first();
  second();
#endif
}

/// Runs `work` so that this thread takes up no task from outside it, as it must not while it holds
/// a lock that such a task may want.
template <std::invocable Work>
std::invoke_result_t<Work> isolated(const Work& work) {
#ifdef COMPLIK_USE_TBB
  return tbb::this_task_arena::isolate(work);
#else
  return work();
#endif
}

}  // namespace detail

/// task(first) + ... + task(last - 1), added pairwise with `+=`. Needs first < last. A task should
/// take tens of microseconds or more.
template <std::invocable<std::ptrdiff_t> Task>
[[nodiscard]] std::invoke_result_t<Task, std::ptrdiff_t> parallel_sum(std::ptrdiff_t first,
                                                                      std::ptrdiff_t last,
                                                                      const Task& task) {
  if (last - first == 1) {
    return task(first);
  }
  const std::ptrdiff_t middle = first + (last - first) / 2;
  std::invoke_result_t<Task, std::ptrdiff_t> left{};
  std::invoke_result_t<Task, std::ptrdiff_t> right{};
  const auto sum_left = [&] { left = parallel_sum(first, middle, task); };
  const auto sum_right = [&] { right = parallel_sum(middle, last, task); };
  detail::run_both(detail::job(&sum_left), detail::job(&sum_right));
  left += right;
  return left;
}

/// Runs task(0), ..., task(count - 1), which must not write to the same memory.
template <std::invocable<std::ptrdiff_t> Task>
void parallel_for(std::ptrdiff_t count, const Task& task) {
  if (count > 0) {
    static_cast<void>(parallel_sum(0, count, [&](std::ptrdiff_t k) {
      task(k);
      return 0;
    }));
  }
}

/// Runs `work` with at most that many threads; with no limit, on all that the caller may use.
template <std::invocable Work>
std::invoke_result_t<Work> with_threads([[maybe_unused]] std::optional<int> limit,
                                        const Work& work) {
#ifdef COMPLIK_USE_TBB
  if (limit) {
    return tbb::task_arena(std::clamp(*limit, 1, tbb::info::default_concurrency())).execute(work);
  }
#endif
  return work();
}

}  // namespace complik
