#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>

namespace cli {

/// A line on standard error that shows long work, if that is a terminal. It is wiped at the end.
class progress_bar {
 public:
  progress_bar() = default;
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar() { std::fputs(shown_ ? "\r\033[K" : "", stderr); }

  void show(const std::string& stage, double share) {
    if (!on_terminal_ ||
        std::chrono::steady_clock::now() - start_ < std::chrono::milliseconds(300)) {
      return;
    }
    share = std::clamp(share, 0.0, 1.0);
    const std::string done(static_cast<std::size_t>(30 * share), '#');
    std::fprintf(stderr, "\r[%-30s] %3.0f%%  %s\033[K", done.c_str(), 100 * share, stage.c_str());
    shown_ = true;
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// While this lives, Ctrl-C and its kin wait, so that a set of files is replaced as one.
class interruptions_held {
 public:
  interruptions_held() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(signal, [](int caught) { pending = caught; }) == SIG_IGN) {
        std::signal(signal, SIG_IGN);
      }
    }
  }
  interruptions_held(const interruptions_held&) = delete;
  interruptions_held& operator=(const interruptions_held&) = delete;
  ~interruptions_held() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(signal, SIG_DFL) == SIG_IGN) {
        std::signal(signal, SIG_IGN);
      }
    }
    if (pending != 0) {
      std::raise(pending);
    }
  }

 private:
  static inline volatile std::sig_atomic_t pending = 0;
};

}  // namespace cli
