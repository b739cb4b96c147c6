#pragma once

#include <csignal>
#include <functional>
#include <future>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

namespace millrace::detail {

/// While it lives, SIGINT, SIGTERM and SIGHUP become a stop request, and SIGPIPE and SIGXFSZ become
/// the errors of the writes that caused them. One at a time in a process.
///
/// The request's callbacks do the clean-up that matters, so if the program has not wound down soon
/// after a signal, the watch ends the process without it.
class SignalWatch {
 public:
  /// `last_words` is called once, on any thread, just before a signal ends the process.
  SignalWatch(std::stop_source stop, std::function<void(int signal)> last_words);
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  /// If a signal has come, ends the process by it, which is what makes a calling shell stop too.
  void end_if_signalled();

 private:
  void handle(int signal, void (*handler)(int));
  void watch();
  void stop_watching();
  [[noreturn]] void end_process();

  std::stop_source stop_;
  std::function<void(int)> last_words_;
  std::vector<std::pair<int, struct sigaction>> earlier_actions_;
  std::promise<void> wound_down_;
  std::future<void> when_wound_down_ = wound_down_.get_future();
  std::thread watcher_;
};

}  // namespace millrace::detail
