#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace millrace::detail {

class ThreadPool {
 public:
  explicit ThreadPool(std::size_t most_threads) : most_threads_(most_threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Runs `work` on up to `copies` threads and waits for them. Each copy must take tasks until none
  /// is left, as copies that have not started when one returns are dropped. Meanwhile the caller
  /// runs `tick` ten times a second, which returns false to drop them too. Neither may throw.
  void run(std::size_t copies, const std::function<void()>& work,
           const std::function<bool()>& tick);

 private:
  struct Batch {
    const std::function<void()>* work;
    std::size_t unstarted;
    std::size_t running = 0;
  };

  void serve();

  std::size_t most_threads_;
  std::mutex mutex_;  // Guards all below, and the batches.
  std::condition_variable work_added_;
  std::condition_variable work_done_;
  std::list<Batch> batches_;
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

}  // namespace millrace::detail
