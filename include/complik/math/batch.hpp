#pragma once

#include <complik/math/instruction_set.hpp>

#ifdef COMPLIK_USE_XSIMD

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <xsimd/xsimd.hpp>

// One SIMD register of doubles, and the two functions that most of a density's time goes to.

namespace complik::detail {

using batch = xsimd::batch<double>;
using batch_mask = xsimd::batch_bool<double>;

/// log 2 in two parts, the first so short that its multiples are exact.
inline constexpr double log_two_high = 0.6931471803691238;
inline constexpr double log_two_low = 1.9082149292705877e-10;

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
  const batch r = _mm512_fmadd_pd(exponent, batch(-log_two_low),
                                  _mm512_fmadd_pd(exponent, batch(-log_two_high), x));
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

// Elsewhere a double is split and scaled through its bits. xsimd converts to integers and back,
// which has no instruction before AVX-512, and takes about twice as long.

using batch_bits = xsimd::batch<std::uint64_t>;

inline batch_bits bits_of(batch x) { return std::bit_cast<batch_bits>(x); }
inline batch from_bits(batch_bits x) { return std::bit_cast<batch>(x); }

/// exp x = 2^k exp r with |r| <= log(2)/2, by a Chebyshev fit. Relative error below 2 ulp.
inline batch batch_exp(batch x) {
  x = xsimd::select(xsimd::abs(x) > batch(800.0), xsimd::copysign(batch(800.0), x), x);
  const batch rounder(0x1.8p52 + 2046);  // adding it leaves k and twice the bias in the low bits
  const batch shifted = x * std::numbers::log2e + rounder;
  const batch k = shifted - rounder;
  const batch r = (x - k * log_two_high) - k * log_two_low;
  const batch r2 = r * r;
  const batch r4 = r2 * r2;
  const batch low = r2 * (r * 0.008333333333330063 + 0.041666666666624136) +
                    (r * 0.16666666666666669 + 0.5000000000000001);
  const batch high = r4 * (r * 2.510038319586702e-08 + 2.7620085455018414e-07) +
                     (r2 * (r * 2.7557268464831627e-06 + 2.4801521302241082e-05) +
                      (r * 0.00019841269863050506 + 0.001388888891720967));
  const batch excess = r2 * (r4 * high + low) + r;
  // 2^k in two halves, so that the product overflows and underflows as it should.
  const batch_bits half = bits_of(shifted) >> 1;
  const batch power = from_bits(half << 52);
  return (power * excess + power) * from_bits((bits_of(shifted) - half) << 52);
}

/// For lanes that are not all positive, normal and finite.
[[gnu::noinline, gnu::const]] inline batch unusual_log(batch x) {
  std::array<double, batch::size> lanes{};
  x.store_unaligned(lanes.data());
  for (double& lane : lanes) {
    lane = std::log(lane);
  }
  return batch::load_unaligned(lanes.data());
}

/// log x = e log 2 + 2 atanh s, where s = f/(2 + f) and 1 + f lies within a factor sqrt 2 of 1, by
/// a Chebyshev fit. Relative error below 2 ulp.
inline batch batch_log(batch x) {
  if (!xsimd::all((x >= batch(std::numeric_limits<double>::min())) &
                  (x <= batch(std::numeric_limits<double>::max())))) [[unlikely]] {
    return unusual_log(x);
  }
  const batch_bits one = bits_of(batch(1.0));
  const batch_bits biased = (bits_of(x) + (one - bits_of(batch(std::numbers::sqrt2 / 2)))) >> 52;
  const batch exponent = from_bits(biased | bits_of(batch(0x1p52))) - (0x1p52 + 1023);
  const batch f = from_bits(bits_of(x) + one - (biased << 52)) - 1.0;
  const batch s = f / (f + 2.0);
  const batch z = s * s;
  const batch z2 = z * z;
  const batch low = z2 * (z * 0.22222211130560726 + 0.28571428626001427) +
                    (z * 0.3999999999989945 + 0.666666666666667);
  const batch high = z2 * 0.14616576421644387 + (z * 0.15331711346672997 + 0.18182889433757515);
  return exponent * std::numbers::ln2 + (f - s * (f - z * ((z2 * z2) * high + low)));
}

#endif

}  // namespace complik::detail

#endif
