#pragma once

#include <millrace/detail/plan.hpp>

namespace millrace::detail {

/// While it lives, it is given the next job that the process runs, before that job starts. This is
/// how a program becomes one task of its job, however its `main` comes to run it.
class Diversion {
 public:
  /// Must throw, as the job has no result. `keeps_output` is for `run_to_dataset` and `collect`.
  using Take = std::function<void(const Plan&, bool keeps_output)>;

  explicit Diversion(Take take);
  Diversion(const Diversion&) = delete;
  Diversion& operator=(const Diversion&) = delete;
  ~Diversion();

  /// Returns only if no diversion is waiting.
  static void offer(const Plan& plan, bool keeps_output);

 private:
  Take take_;
};

}  // namespace millrace::detail
