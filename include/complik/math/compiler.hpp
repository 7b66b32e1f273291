#pragma once

#include <version>

// What complik asks of the compiler. It marks missing cells with NaN and the end of a support with
// infinity, and its exp and log depend on sums being rounded in the order written. Flags that give
// these up would make it wrong, so they stop compilation.

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 16
#error "complik needs GCC 16, or clang 22 with GCC 16's standard library (see docs/installing.md)"
#elif __cplusplus <= 202002L
#error "complik needs C++23: compile with -std=c++23"
#elif defined(__FAST_MATH__)
#error "complik would give wrong results under -ffast-math or -Ofast; use -O2 or -O3"
#elif __FINITE_MATH_ONLY__
#error "complik would give wrong results under -ffinite-math-only, a part of -ffast-math and -Ofast"
#elif defined(__ASSOCIATIVE_MATH__)
#error "complik would give wrong results under -funsafe-math-optimizations or -fassociative-math"
#elif defined(__RECIPROCAL_MATH__)
#error "complik would give wrong results under -freciprocal-math or -funsafe-math-optimizations"
#elif __FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ == -1
#error "complik would give wrong results under -mfpmath=387; use -msse2 -mfpmath=sse"
#elif defined(__clang__)
// clang has no macros for the parts of -ffast-math, but refuses these lines under them.
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wnan-infinity-disabled"
namespace complik::detail {
inline bool needs_exact_arithmetic(double x) {
#pragma clang fp eval_method(source)  // complik: remove -funsafe-math-optimizations and its parts
  return __builtin_isnan(x) ||  // complik: remove -fno-honor-nans
         __builtin_isinf(x);    // complik: remove -fno-honor-infinities
}
}  // namespace complik::detail
#pragma clang diagnostic pop
#endif

static_assert(sizeof(0.1) == sizeof(double),
              "complik would give wrong results under -fsingle-precision-constant");
