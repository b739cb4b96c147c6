#include "engine/map/combiner_trial.hpp"

#include <fmt/format.h>

#include "engine/map/combiner_verdict.hpp"

namespace millrace::detail {

namespace {

constexpr std::size_t kMaxTrialKeys = 32;
constexpr std::size_t kMaxTrialValues = 16;
constexpr std::size_t kMaxTrialBytes = std::size_t{256} << 10;
/// Two to combine, and one to combine with their result.
constexpr std::size_t kMinValues = 3;

class SampleSource final : public GroupSource {
 public:
  explicit SampleSource(const SampleGroups& groups) : next_(groups.begin()), end_(groups.end()) {}

  bool next_group() override {
    if (next_ == end_) return false;
    group_ = next_++;
    group_key = key = group_->first;
    value = group_->second[index_ = 0];
    return true;
  }
  bool next() override {
    if (index_ + 1 == group_->second.size()) return false;
    value = group_->second[++index_];
    return true;
  }
  void replay(std::unique_ptr<RecordPass>& pass) override {
    auto again = std::make_unique<SampleSource>(*this);
    again->next_ = group_;
    again->next_group();
    pass = std::move(again);
  }

 private:
  SampleGroups::const_iterator group_;
  SampleGroups::const_iterator next_;
  SampleGroups::const_iterator end_;
  std::size_t index_ = 0;
};

class TrialOutput final : public RecordSink, public LineSink {
 public:
  TrialOutput() { separator = "\t"; }

  void add(Text key, Text value) override { groups[std::string(key)].emplace_back(value); }
  void flush() override {}
  Buffer& named_lines(Text /*name*/) override { return lines; }
  void add_file(const std::string& /*name*/, const std::filesystem::path& /*source*/) override {}

  SampleGroups groups;
};

class Trial {
 public:
  Trial(const Plan& plan, const Task& model)
      : plan_(plan), model_(model), configuration_(plan.settings.configuration) {
    configuration_.set(std::string(kInTrialKey), "true");
  }

  std::optional<Difference> run(const SampleGroups& sample) {
    // Only leading values are combined, so that floats are added in the same order either way.
    SampleGroups leading = sample;
    for (auto& [key, values] : leading) values.pop_back();
    SampleGroups mixed = combined(leading);
    for (const auto& [key, values] : sample) mixed[key].push_back(values.back());
    if (mixed.size() != sample.size()) return std::nullopt;  // The real run reports a changed key.

    const bool by_reducer = plan_.reducer.is_self_contained;
    const ReduceStage& judge = by_reducer ? plan_.reducer : plan_.combiner.sorted;
    const ResultLines without = printed(judge, sample);
    const ResultLines with = printed(judge, mixed);
    // A combiner that leaves several values for a key may share their total out in any way.
    if (!by_reducer && (without.size() != sample.size() || with.size() != sample.size())) {
      return std::nullopt;
    }
    std::optional<Difference> difference = first_difference(without, with);
    if (!difference && is_also_the_reducer()) difference = regrouped(sample, without);
    const auto is_random = [&] {
      return printed(judge, sample) != without || combined(leading) != combined(leading);
    };
    return difference && !is_random() ? difference : std::nullopt;
  }

 private:
  [[nodiscard]] bool is_also_the_reducer() const {
    const auto& [reduce, its_arguments] = plan_.reducer.run;
    const auto& [combine, arguments] = plan_.combiner.sorted.run;
    return reduce == combine && its_arguments.get() == arguments.get();
  }

  /// A fold agrees with itself on leading values whatever it does, so this combines the others.
  std::optional<Difference> regrouped(const SampleGroups& sample, const ResultLines& expected) {
    if (expected.size() != sample.size()) return std::nullopt;
    SampleGroups trailing = sample;
    for (auto& [key, values] : trailing) values.erase(values.begin());
    SampleGroups mixed = combined(trailing);
    for (const auto& [key, values] : sample) mixed[key].insert(mixed[key].begin(), values.front());

    ResultLines terms;
    for (std::size_t index = 0; index < kMaxTrialValues; ++index) {
      SampleGroups singles;
      for (const auto& [key, values] : sample) {
        if (index < values.size()) singles[key] = {values[index]};
      }
      terms.append_range(printed(plan_.reducer, singles));
    }
    return first_difference(expected, printed(plan_.reducer, mixed), terms);
  }

  SampleGroups combined(const SampleGroups& groups) {
    TrialOutput output;
    run_stage(plan_.combiner.sorted, groups, &output, nullptr);
    return std::move(output.groups);
  }

  ResultLines printed(const ReduceStage& stage, const SampleGroups& groups) {
    TrialOutput output;
    run_stage(stage, groups, nullptr, &output);
    ResultLines lines;
    append_lines(output.lines.view(), lines);
    std::ranges::sort(lines);
    return lines;
  }

  void run_stage(const ReduceStage& stage, const SampleGroups& groups, RecordSink* records,
                 LineSink* lines) {
    Counters dropped;
    Task task = model_;
    task.configuration = &configuration_;
    task.counters = &dropped;
    task.records = records;
    task.lines = lines;
    SampleSource source(groups);
    stage.run(task, source);
    task.throw_if_failed();
  }

  const Plan& plan_;
  const Task& model_;
  Configuration configuration_;
};

}  // namespace

void CombinerSample::watch(RecordSink*& sink) {
  if (is_full() || sink == this) return;
  place_ = &sink;
  next_ = std::exchange(sink, this);
}

void CombinerSample::add(Text key, Text value) {
  if (next_ != nullptr) next_->add(key, value);
  if (++seen_ == kRecordsWatched) *place_ = next_;
  if (bytes_ + key.size() + value.size() > kMaxTrialBytes) return;
  auto group = groups_.find(key);
  if (group == groups_.end() && groups_.size() < kMaxTrialKeys)
    group = groups_.try_emplace(std::string(key)).first;
  if (group == groups_.end() || group->second.size() == kMaxTrialValues) return;
  group->second.emplace_back(value);
  bytes_ += key.size() + value.size();
}

void try_combiner(const Plan& plan, SampleGroups sample, const Task& model) {
  // Most keys have not come again so soon.
  for (auto& [key, values] : sample)
    values.resize(std::max(values.size(), kMinValues), std::string(values[0]));
  std::optional<Difference> difference;
  try {
    difference = Trial(plan, model).run(sample);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a stage may rightly refuse a mere sample
  }
  if (!difference) return;
  throw_changed_result(
      plan.combiner, *difference, "to some of the values",
      fmt::format(". If it is approximate on purpose, set {}=false", kCombinerTrialKey));
}

}  // namespace millrace::detail
