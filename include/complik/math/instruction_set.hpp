#pragma once

#include <complik/math/compiler.hpp>

// The pack width, and Eigen's alignment, are fixed when a translation unit is compiled. Units that
// disagree would share inline functions and heap blocks, so this header makes them fail to link.

#if !defined(COMPLIK_NO_XSIMD) && __has_include(<xsimd/xsimd.hpp>) && \
    (defined(__SSE2__) || defined(__aarch64__) || defined(_M_X64))
#define COMPLIK_USE_XSIMD
#define COMPLIK_PACKS "xsimd"
#else
#define COMPLIK_PACKS "scalar"
#endif

#if defined(__AVX512F__)
#define COMPLIK_REGISTERS "avx512"
#elif defined(__AVX2__)
#define COMPLIK_REGISTERS "avx2"
#elif defined(__AVX__)
#define COMPLIK_REGISTERS "avx"
#else
#define COMPLIK_REGISTERS "baseline"
#endif

#if defined(_MSC_VER)
#pragma detect_mismatch("complik_instruction_set", COMPLIK_PACKS "_" COMPLIK_REGISTERS)
#elif defined(__ELF__)
// A linker refuses a symbol that is thread-local in one file and not in another, even if that is a
// shared library. So each choice has a symbol, which is thread-local where the choice is made. It
// is never defined, since a program's definition would silently hide a library's, and never read.
#define COMPLIK_CHOICE(storage, name)                                                              \
  extern "C"                                                                                       \
      [[gnu::weak, gnu::visibility(                                                                \
                       "default")]] constinit storage char complik_all_units_must_agree_on_##name; \
  [[gnu::used, gnu::retain]] inline char* complik_mention_##name() {                               \
    return &complik_all_units_must_agree_on_##name;                                                \
  }
#ifdef COMPLIK_USE_XSIMD
COMPLIK_CHOICE(thread_local, xsimd)
#else
COMPLIK_CHOICE(, xsimd)
#endif
#ifdef __AVX__
COMPLIK_CHOICE(thread_local, avx)
#else
COMPLIK_CHOICE(, avx)
#endif
#ifdef __AVX2__
COMPLIK_CHOICE(thread_local, avx2)
#else
COMPLIK_CHOICE(, avx2)
#endif
#ifdef __AVX512F__
COMPLIK_CHOICE(thread_local, avx512)
#else
COMPLIK_CHOICE(, avx512)
#endif
#undef COMPLIK_CHOICE
#endif

namespace complik {

/// How this translation unit evaluates terms, such as "xsimd, avx512".
inline constexpr const char* instruction_set = COMPLIK_PACKS ", " COMPLIK_REGISTERS;

}  // namespace complik
