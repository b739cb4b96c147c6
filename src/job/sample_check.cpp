#include "job/sample_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/refuse.hpp"
#include "engine/map/combiner_verdict.hpp"
#include "engine/phases.hpp"
#include "hadoop/part_names.hpp"

namespace millrace::detail {

namespace {

class LineList final : public Destination {
 public:
  void append(const std::string& /*name*/, std::string_view bytes) override {
    const std::lock_guard lock(mutex_);
    append_lines(bytes, lines);
  }
  void commit() override { std::ranges::sort(lines); }

  ResultLines lines;

 private:
  std::mutex mutex_;
};

ResultLines run_sample(const Plan& plan, const Splits& splits, Combining combining) {
  Execution execution(plan);
  LineList destination;
  Output output(execution, destination, Output::Kind::directory,
                {.make_encoder = {}, .is_read_back = false}, part_names(plan.settings));
  run_phases(execution, splits, output, Coverage::sample, combining);
  destination.commit();
  return std::move(destination.lines);
}

/// Shows the next few of another source's groups as if they were all.
class SomeGroups final : public GroupSource {
 public:
  explicit SomeGroups(GroupSource& all) : all_(all), has_group_(all.next_group()) {}

  /// False if none is left.
  bool start(std::size_t count) {
    left_ = count;
    return find_group();
  }

  bool next_group() override {
    if (left_ == 0 || !find_group()) return false;
    --left_;
    is_shown_ = true;
    group_key = all_.group_key;
    return show(true);
  }
  bool next() override { return show(all_.next()); }
  Text lasting_value() override { return all_.lasting_value(); }
  void replay(std::unique_ptr<RecordPass>& pass) override { all_.replay(pass); }

 private:
  bool find_group() {
    if (std::exchange(is_shown_, false)) has_group_ = all_.next_group();
    return has_group_;
  }
  bool show(bool result) {
    static_cast<RecordPass&>(*this) = all_;
    return result;
  }

  GroupSource& all_;
  bool has_group_;
  bool is_shown_ = false;
  std::size_t left_ = 0;
};

void reduce_in_many_instances(const void* stage, Task& task, GroupSource& groups) {
  SomeGroups some(groups);
  // Each takes more than the last, since an instance may be slow to start.
  std::size_t count = 1;
  some.start(count);
  do {
    static_cast<const ReduceStage*>(stage)->run(task, some);
  } while (some.start(count *= 2));
}

void check_stateless(Plan plan, const Splits& splits) {
  plan.reducer.stateless = plan.claims_stateless = false;
  const ResultLines expected = run_sample(plan, splits, Combining::never);
  plan.reducer.run = {reduce_in_many_instances, Shared::make<ReduceStage>(plan.reducer)};
  if (const auto difference =
          first_difference(expected, run_sample(plan, splits, Combining::never))) {
    throw JobError(fmt::format(
        "the reducer is declared stateless, but it is not: a sample gives {:?} from one instance "
        "and {:?} from several. Carry nothing from one key to the next, or drop the declaration",
        difference->expected, difference->found));
  }
}

void check_combiner(const Plan& plan, const Splits& splits) {
  const ResultLines expected = run_sample(plan, splits, Combining::never);
  for (const Combining combining : {Combining::once, Combining::repeatedly}) {
    if (const auto difference = first_difference(expected, run_sample(plan, splits, combining))) {
      throw_changed_result(plan.combiner, *difference,
                           combining == Combining::once ? "once" : "several times");
    }
  }
}

}  // namespace

void check_on_sample(const Execution& execution, const Splits& splits) {
  Plan plan = execution.plan;
  const bool has_combiner = static_cast<bool>(plan.combiner.sorted.run);
  const bool has_claim = plan.is_stateless() && !plan.reducer.is_identity;
  if (plan.settings.reducers == 0 || !(has_combiner || has_claim)) return;
  if (splits.reads_a_pipe()) refuse("--check reads the input more than once, so it needs files");
  plan.settings.runtime = execution.runtime;
  plan.settings.compression = Compression::none;
  plan.settings.on_progress = nullptr;
  if (has_claim) check_stateless(plan, splits);
  if (has_combiner) check_combiner(plan, splits);
}

}  // namespace millrace::detail
