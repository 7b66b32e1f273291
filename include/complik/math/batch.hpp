#pragma once

#include <complik/math/instruction_set.hpp>

#ifdef COMPLIK_USE_XSIMD

#include <array>
#include <limits>
#include <numbers>
#include <xsimd/xsimd.hpp>

// One SIMD register of doubles, and the two functions that most of a density's time goes to.

namespace complik::detail {

using batch = xsimd::batch<double>;
using batch_mask = xsimd::batch_bool<double>;

#ifdef __AVX512F__

// AVX-512 splits and scales a double, and looks up a table of 16, in one instruction each, special
// values included. xsimd uses none of these and takes about twice as long.

inline constexpr __mmask8 all_lanes = 0xff;

/// table[k mod 16], k being the low bits of each lane.
inline batch look_up(const std::array<double, 16>& table, batch k) {
  return _mm512_permutex2var_pd(_mm512_loadu_pd(table.data()), _mm512_castpd_si512(k),
                                _mm512_loadu_pd(table.data() + 8));
}

/// exp x = 2^(k/16) exp r with |r| <= log(2)/32. Relative error below 2 ulp.
inline batch batch_exp(batch x) {
  static constexpr std::array<double, 16> powers_of_two{
      1.0000000000000000, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
      1.1892071150027210, 1.2418578120734840, 1.2968395546510096, 1.3542555469368927,
      1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
      1.6817928305074290, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474};
  const batch rounder(0x1.8p48);  // adding it leaves a count of sixteenths in the low bits
  x = _mm512_maskz_min_pd(all_lanes, batch(800.0),
                          _mm512_maskz_max_pd(all_lanes, batch(-800.0), x));  // NaN passes
  const batch shifted = _mm512_fmadd_pd(x, batch(std::numbers::log2e), rounder);
  const batch exponent = shifted - rounder;
  const batch r = _mm512_fmadd_pd(exponent, batch(-1.9082149292705877e-10),
                                  _mm512_fmadd_pd(exponent, batch(-0.6931471803691238), x));
  const batch r2 = r * r;
  const batch tail = r2 * (r * (1.0 / 5040) + 1.0 / 720) + (r * (1.0 / 120) + 1.0 / 24);
  const batch power = look_up(powers_of_two, shifted);
  const batch excess = r2 * (r2 * tail + (r * (1.0 / 6) + 0.5)) + r;
  return _mm512_maskz_scalef_pd(all_lanes, _mm512_fmadd_pd(power, excess, power), exponent);
}

/// log x = e log 2 + log c + log1p r, c a multiple of 1/16 in [3/4, 3/2] and |r| <= 1/24.
/// Relative error below 3 ulp.
inline batch batch_log(batch x) {
  static constexpr std::array<double, 16> inverses{
      16.0 / 16, 16.0 / 17, 16.0 / 18, 16.0 / 19, 16.0 / 20, 16.0 / 21, 16.0 / 22, 16.0 / 23,
      16.0 / 24, 16.0 / 9,  16.0 / 10, 16.0 / 11, 16.0 / 12, 16.0 / 13, 16.0 / 14, 16.0 / 15};
  // Minus the logarithms of the inverses as rounded.
  static constexpr std::array<double, 16> logs{
      0.00000000000000000,  0.060624621816434854, 0.11778303565638351,  0.17185025692665928,
      0.22314355131420970,  0.271933715483641800, 0.31845373111853460,  0.36290549368936850,
      0.40546510810816444,  -0.57536414490356180, -0.47000362924573563, -0.37469344944141070,
      -0.28768207245178085, -0.20763936477824455, -0.13353139262452257, -0.06453852113757116};
  const batch mantissa =
      _mm512_maskz_getmant_pd(all_lanes, x, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan);
  const batch exponent = batch(_mm512_maskz_getexp_pd(all_lanes, x)) -
                         batch(_mm512_maskz_getexp_pd(all_lanes, mantissa));
  const batch sixteenths = mantissa + 0x1.8p48;
  const batch r = _mm512_fmadd_pd(mantissa, look_up(inverses, sixteenths), batch(-1.0));
  const batch r2 = r * r;
  const batch r4 = r2 * r2;
  const batch low = r2 * (r * (1.0 / 5) - 1.0 / 4) + (r * (1.0 / 3) - 1.0 / 2);
  const batch high = r4 * (r * (1.0 / 11) - 1.0 / 10) +
                     (r2 * (r * (1.0 / 9) - 1.0 / 8) + (r * (1.0 / 7) - 1.0 / 6));
  return (r2 * (r4 * high + low) + r) + (exponent * std::numbers::ln2 + look_up(logs, sixteenths));
}

#else

inline batch batch_exp(batch x) { return xsimd::exp(x); }

/// xsimd's logarithm is wrong for subnormal numbers, so they are scaled up first.
inline batch batch_log(batch x) {
  const batch_mask tiny = x < batch(std::numeric_limits<double>::min());
  return xsimd::log(xsimd::select(tiny, x * 0x1p64, x)) -
         xsimd::select(tiny, batch(64 * std::numbers::ln2), batch(0.0));
}

#endif

}  // namespace complik::detail

#endif
