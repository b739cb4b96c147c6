#include "base/threads/scheduler.hpp"

#include <algorithm>
#include <optional>

#include <millrace/error.hpp>

#include "base/threads/cpu_time.hpp"

namespace millrace::detail {

namespace {

using namespace std::chrono_literals;

constexpr auto kTickInterval = 100ms;
/// A phase keeps its last worker this long, since a new one starts with empty tables.
constexpr auto kTimeSlice = 100ms;
/// A worker that used no more of a core than this during a tick is blocked.
constexpr auto kBlockedUse = 2ms;

}  // namespace

struct Scheduler::Worker {
  Scheduler& scheduler;
  Phase& phase;
  Clock::time_point start = Clock::now();
  std::thread thread{};
  std::size_t nested_jobs = 0;
  bool yields = false;
  bool ended = false;
};

struct Scheduler::Phase {
  /// What all workers had done at a tick.
  struct Activity {
    std::size_t starts_and_ends;
    std::chrono::nanoseconds cpu_time;
  };

  const std::function<void()>& work;
  std::size_t unstarted;
  std::size_t running = 0;  ///< Of workers that are not yielding.
  bool ran_out = false;
  std::list<Worker> workers{};
  std::optional<Activity> last_seen{};
};

thread_local Scheduler::Worker* Scheduler::this_worker = nullptr;

std::thread start_thread(std::move_only_function<void()> work) {
  try {
    return std::thread(std::move(work));
  } catch (const std::system_error& error) {
    throw JobError("cannot start a thread: " + error.code().message() +
                   "; check the limits on processes, stack and address space (ulimit -u, -s, -v)");
  }
}

void Scheduler::run(std::size_t copies, const std::function<void()>& work,
                    const std::function<bool()>& tick) {
  if (this_worker != nullptr && &this_worker->scheduler == this) {
    // A job that a task starts borrows that task's thread, which cannot be yielded meanwhile.
    ++this_worker->nested_jobs;
    work();
    --this_worker->nested_jobs;
    return;
  }

  Phase phase{work, copies};
  std::exception_ptr failure;
  std::unique_lock lock(mutex_);
  phases_.push_back(&phase);
  ++phase_count_;
  for (auto next_tick = Clock::now() + kTickInterval;
       phase.unstarted > 0 || !phase.workers.empty();) {
    bool may_exceed = false;
    if (Clock::now() >= next_tick) {
      lock.unlock();
      const bool is_wanted = tick();
      lock.lock();
      next_tick = Clock::now() + kTickInterval;
      if (!is_wanted) phase.ran_out = true;
      may_exceed = all_are_blocked(phase);
    }
    if (phase.ran_out) phase.unstarted = 0;
    try {
      while (next_in_line() == &phase &&
             (workers_ < max_workers_ || std::exchange(may_exceed, false))) {
        start_worker(phase);
      }
    } catch (...) {
      // Fewer threads give the same result.
      if (std::ranges::all_of(phase.workers, &Worker::ended)) failure = std::current_exception();
      phase.unstarted = 0;
    }
    const auto ended = std::ranges::find_if(phase.workers, &Worker::ended);
    if (ended != phase.workers.end()) {
      std::list<Worker> taken;
      taken.splice(taken.end(), phase.workers, ended);
      lock.unlock();
      taken.front().thread.join();
      lock.lock();
    } else if (phase.unstarted > 0 || !phase.workers.empty()) {
      changed_.wait_until(lock, next_tick);
    }
  }
  phases_.remove(&phase);
  --phase_count_;
  changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
}

const Scheduler::Phase* Scheduler::next_in_line() const {
  const Phase* next = nullptr;
  for (const Phase* phase : phases_) {
    if (phase->unstarted > 0 && (next == nullptr || phase->running < next->running)) next = phase;
  }
  return next;
}

void Scheduler::start_worker(Phase& phase) {
  std::list<Worker> made;
  Worker& worker = made.emplace_back(*this, phase);
  worker.thread = start_thread([this, &worker] { serve(worker); });
  phase.workers.splice(phase.workers.end(), made);
  --phase.unstarted;
  ++phase.running;
  ++workers_;
  ++starts_and_ends_;
  changed_.notify_all();  // Another phase may be next in line now.
}

void Scheduler::serve(Worker& worker) {
  Phase& phase = worker.phase;
  this_worker = &worker;
  phase.work();
  const std::lock_guard lock(mutex_);
  if (worker.yields) {
    if (!phase.ran_out) ++phase.unstarted;
    phases_.splice(phases_.end(), phases_, std::ranges::find(phases_, &phase));
  } else {
    --phase.running;
    phase.ran_out = true;
    phase.unstarted = 0;
  }
  worker.ended = true;
  --workers_;
  ++starts_and_ends_;
  changed_.notify_all();
}

bool Scheduler::must_yield() {
  Worker* const worker = this_worker;
  if (worker == nullptr || worker->nested_jobs > 0) return false;
  Scheduler& scheduler = worker->scheduler;
  if (worker->yields || scheduler.phase_count_ < 2) return worker->yields;
  const std::lock_guard lock(scheduler.mutex_);
  worker->yields = scheduler.should_yield(*worker);
  if (worker->yields) --worker->phase.running;
  return worker->yields;
}

bool Scheduler::should_yield(const Worker& worker) const {
  std::size_t staying = 0;
  for (const Phase* phase : phases_) staying += phase->running;
  if (staying < max_workers_) return false;  // There is room, or will be.
  const std::size_t ours = worker.phase.running;
  return std::ranges::any_of(phases_, [&](const Phase* other) {
    if (other == &worker.phase || other->unstarted == 0) return false;
    return other->running + 1 < ours ||
           (other->running == 0 && Clock::now() - worker.start >= kTimeSlice);
  });
}

/// Whether, since its last tick, `waiting` has had no worker, and no other has got anywhere.
bool Scheduler::all_are_blocked(Phase& waiting) const {
  if (!waiting.workers.empty()) {
    waiting.last_seen.reset();
    return false;
  }
  Phase::Activity now{starts_and_ends_, {}};
  for (Phase* phase : phases_) {
    for (Worker& worker : phase->workers) {
      if (!worker.ended) now.cpu_time += cpu_time_of(worker.thread.native_handle());
    }
  }
  const std::optional<Phase::Activity> before = std::exchange(waiting.last_seen, now);
  return before && before->starts_and_ends == now.starts_and_ends &&
         now.cpu_time - before->cpu_time <= kBlockedUse * static_cast<int>(workers_);
}

}  // namespace millrace::detail
