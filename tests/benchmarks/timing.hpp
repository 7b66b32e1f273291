#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <complik/core/parallel.hpp>
#include <complik/io/csv.hpp>
#include <complik/io/text.hpp>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <string>

// What the benchmarks share. Each prints rows of a Markdown table; run.sh puts them together.

namespace benchmark {

/// The least time of one call, in seconds, over about this much running and at least three calls.
inline double seconds(const std::function<void()>& call, double budget = 0.4) {
  using clock = std::chrono::steady_clock;
  double least = HUGE_VAL;
  int batch = 1;
  for (int trial = 0; budget > 0 || trial < 3; ++trial) {
    const auto start = clock::now();
    for (int k = 0; k < batch; ++k) {
      call();
    }
    const double took = std::chrono::duration<double>(clock::now() - start).count();
    least = std::min(least, took / batch);
    budget -= took;
    batch *= took < 1e-3 ? 2 : 1;
  }
  return least;
}

inline double on_one_core(const std::function<void()>& call, double budget = 0.4) {
  return complik::with_threads(1, [&] { return seconds(call, budget); });
}

inline std::string rounded(double x) { return complik::detail::rounded_text(x, 3); }

inline std::string duration(double time) {
  return time < 1e-6   ? rounded(time * 1e9) + " ns"
         : time < 1e-3 ? rounded(time * 1e6) + " µs"
         : time < 1    ? rounded(time * 1e3) + " ms"
                       : rounded(time) + " s";
}

inline std::string data_path(const std::string& name) {
  const char* folder = std::getenv("COMPLIK_DATA_DIR");
  if (folder == nullptr) {
    throw std::runtime_error("set COMPLIK_DATA_DIR to the folder of real data sets");
  }
  return folder + ("/" + name);
}

/// What peers.R measured for one job.
struct peer {
  double time = 0;    ///< in seconds
  double answer = 0;  ///< a number that both sides must find

  peer(const std::string& folder, const std::string& job) {
    const complik::table results = complik::read_csv(folder + "/peers.csv");
    const auto jobs = results.text("job");
    const auto row = std::find(jobs.begin(), jobs.end(), job) - jobs.begin();
    if (row == std::ssize(jobs)) {
      throw std::runtime_error("peers.csv has no job " + job);
    }
    time = results.column("seconds")[row];
    answer = results.column("answer")[row];
  }

  void confirm(const std::string& job, double ours, double tolerance) const {
    if (!(std::abs(ours - answer) <= tolerance * std::abs(answer))) {
      throw std::runtime_error(complik::detail::text(
          job, ": the peer found ", std::setprecision(15), answer, " and we ", ours));
    }
  }
};

}  // namespace benchmark
