#pragma once

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <complik/math/instruction_set.hpp>
#include <cstdint>
#include <random>

// Distributions come from Boost.Random because the standard ones differ between libraries.

namespace complik {

using generator = std::mt19937_64;

/// The generator of one stream (a chain, a simulated data set) under a seed.
[[nodiscard]] inline generator make_generator(std::uint64_t seed, std::uint64_t stream = 0) {
  // SplitMix64's finalizer, so that neighboring seeds and streams start far apart.
  const auto mix = [](std::uint64_t x) {
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31U);
  };
  return generator(mix(mix(seed) + stream));
}

/// Uniform on the open interval (0, 1).
[[nodiscard]] inline double draw_uniform(generator& random) {
  return (static_cast<double>(random() >> 12U) + 0.5) * 0x1p-52;
}

[[nodiscard]] inline double draw_normal(generator& random) {
  return boost::random::normal_distribution<double>()(random);
}

[[nodiscard]] inline double draw_exponential(generator& random) {
  return boost::random::exponential_distribution<double>()(random);
}

/// Gamma with unit scale.
[[nodiscard]] inline double draw_gamma(generator& random, double shape) {
  return boost::random::gamma_distribution<double>(shape)(random);
}

/// The logarithm of a gamma variable, which for a tiny shape would itself underflow.
[[nodiscard]] inline double draw_log_gamma(generator& random, double shape) {
  const double boosted = std::log(draw_gamma(random, shape + 1));
  return boosted - draw_exponential(random) / shape;
}

}  // namespace complik
