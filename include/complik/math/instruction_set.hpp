#pragma once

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
// The linker keeps one section of each group, so the symbol is defined twice exactly when two
// units name different groups.
asm(".ifndef .Lcomplik_" COMPLIK_PACKS "_" COMPLIK_REGISTERS
    "\n"
    ".pushsection .rodata.complik,\"aG\",%progbits,complik_" COMPLIK_PACKS "_" COMPLIK_REGISTERS
    ",comdat\n"
    ".globl complik_translation_units_must_share_one_instruction_set\n"
    "complik_translation_units_must_share_one_instruction_set:\n"
    ".Lcomplik_" COMPLIK_PACKS "_" COMPLIK_REGISTERS
    ": .byte 0\n"
    ".popsection\n"
    ".endif");
#endif

namespace complik {

/// How this translation unit evaluates terms, such as "xsimd, avx512".
inline constexpr const char* instruction_set = COMPLIK_PACKS ", " COMPLIK_REGISTERS;

}  // namespace complik
