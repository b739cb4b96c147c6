#include "runtime/thread_pool.hpp"

#include <algorithm>
#include <chrono>

namespace millrace::detail {

namespace {

constexpr std::chrono::milliseconds kTick(100);

thread_local const ThreadPool* own_pool = nullptr;

}  // namespace

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_added_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(std::size_t copies, const std::function<void()>& work,
                     const std::function<bool()>& tick) {
  // A job that a task starts could wait for ever for the thread that task is on.
  if (own_pool == this) return work();

  std::unique_lock lock(mutex_);
  std::size_t wanted = copies;
  for (const Batch& batch : batches_) wanted += batch.unstarted + batch.running;
  while (threads_.size() < std::min(wanted, most_threads_)) {
    threads_.emplace_back([this] { serve(); });
  }

  const auto batch = batches_.insert(batches_.end(), {&work, copies});
  work_added_.notify_all();
  while (
      !work_done_.wait_for(lock, kTick, [&] { return batch->unstarted + batch->running == 0; })) {
    lock.unlock();
    const bool wanted_still = tick();
    lock.lock();
    if (!wanted_still) batch->unstarted = 0;
  }
  batches_.erase(batch);
}

void ThreadPool::serve() {
  own_pool = this;
  std::unique_lock lock(mutex_);
  while (!closing_) {
    const auto batch = std::find_if(batches_.begin(), batches_.end(),
                                    [](const Batch& each) { return each.unstarted > 0; });
    if (batch == batches_.end()) {
      work_added_.wait(lock);
      continue;
    }
    --batch->unstarted;
    ++batch->running;
    lock.unlock();
    (*batch->work)();
    lock.lock();
    batch->unstarted = 0;
    if (--batch->running == 0) work_done_.notify_all();
  }
}

}  // namespace millrace::detail
