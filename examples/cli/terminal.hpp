#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace cli {

/// A line on standard error that shows long work, if that is a terminal. It is wiped at the end.
class progress_bar {
 public:
  explicit progress_bar(std::string stage) : stage_(std::move(stage)) {
    if (isatty(STDERR_FILENO) != 0) {
      painter_ = std::jthread([this](const std::stop_token& stop) { paint(stop); });
    }
  }

  /// Until this is called, the bar shows only that work goes on.
  void show(std::string stage, double share) {
    const std::lock_guard lock(mutex_);
    stage_ = std::move(stage);
    share_ = std::clamp(share, 0.0, 1.0);
  }

 private:
  void paint(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::condition_variable_any pause;
    int ticks = 0;
    while (!pause.wait_for(lock, stop, std::chrono::milliseconds(250),
                           [&] { return stop.stop_requested(); })) {
      const std::string bar = share_ ? std::string(static_cast<std::size_t>(30 * *share_), '#')
                                     : std::string(ticks % 28, ' ') + "###";
      std::fprintf(stderr, "\r[%-30s] %s, %d s\033[K", bar.c_str(), stage_.c_str(), ++ticks / 4);
    }
    std::fputs(ticks > 0 ? "\r\033[K" : "", stderr);
  }

  std::mutex mutex_;
  std::string stage_;
  std::optional<double> share_;
  std::jthread painter_;  // last, so that it stops first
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
