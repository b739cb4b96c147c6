#include <millrace/any_job.hpp>

#include "job/program.hpp"

namespace millrace {

namespace {

detail::Outcome run_anywhere(const detail::Plan& plan, const std::type_info* dataset_type) {
  const Settings& settings = plan.settings;
  detail::Executor* const executor = detail::Executor::current();
  detail::Outcome outcome;
  if (settings.step) {
    outcome = settings.step->program->run(plan, dataset_type);
  } else if (executor != nullptr) {
    outcome = executor->run(plan, dataset_type, {dataset_type != nullptr ? "" : settings.output});
  } else {
    outcome = detail::run_job(plan, dataset_type);
  }
  if (settings.on_finish) settings.on_finish(outcome.result);
  return outcome;
}

}  // namespace

AnyJob::AnyJob(std::string name) { plan_.settings.name = std::move(name); }

JobResult AnyJob::run() const { return run_anywhere(plan_, nullptr).result; }

detail::AnyDataset AnyJob::run_and_store(const std::type_info& type) const {
  detail::Outcome outcome = run_anywhere(plan_, &type);
  return {std::move(outcome.records), std::move(outcome.result)};
}

}  // namespace millrace
