#pragma once

#include <millrace/detail/any_dataset.hpp>
#include <millrace/detail/plan.hpp>
#include <millrace/error.hpp>
#include <millrace/result.hpp>
#include <millrace/settings.hpp>

namespace millrace {

/// A `Job` without its types, for code that runs any job. Copies are cheap and independent.
class AnyJob {
 public:
  [[nodiscard]] Settings& settings() { return plan_.settings; }
  [[nodiscard]] const Settings& settings() const { return plan_.settings; }

  /// Runs the job and commits its output, or throws `JobError` and leaves none. It prints nothing
  /// and installs no signal handler. A job may be run again, and from several threads at once.
  JobResult run() const;  // NOLINT(modernize-use-nodiscard): the output is often all one wants

 protected:
  explicit AnyJob(std::string name);
  explicit AnyJob(detail::Plan&& plan) : plan_(std::move(plan)) {}

  /// Keeps the output, which must have the `record_type` given, in place of writing it.
  [[nodiscard]] detail::AnyDataset run_and_store(const std::type_info& type) const;

  detail::Plan plan_;
};

}  // namespace millrace
