#include "job/combiner_check.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <cmath>
#include <map>

#include <millrace/error.hpp>
#include <millrace/tokens.hpp>

#include "errors/refuse.hpp"
#include "job/phases.hpp"
#include "types/parse.hpp"

namespace millrace::detail {

namespace {

class LineList final : public Destination {
 public:
  void append(const std::string& /*name*/, std::string_view bytes) override {
    Records<Offset, Text> records;
    TextInputFormat().parse({.bytes = bytes, .header = {}}, records);
    const std::lock_guard lock(mutex_);
    for (const auto& record : records.all()) lines.emplace_back(record.value);
  }
  /// Sorts, since a combiner may change the order of a key's values.
  void commit() override { std::sort(lines.begin(), lines.end()); }

  std::vector<std::string> lines;

 private:
  std::mutex mutex_;
};

std::vector<std::string> run_sample(const Plan& plan, const Splits& splits, Combining combining) {
  Execution execution(plan);
  LineList destination;
  Output output(execution, destination, Output::Kind::directory, {});
  run_phases(execution, splits, output, Coverage::sample, combining);
  destination.commit();
  return std::move(destination.lines);
}

std::optional<double> as_float(Text word) {
  return word.find('.') == Text::npos ? std::nullopt : parse_number<double>(word);
}

/// The median magnitude of the floats at each place in a line.
std::map<std::size_t, double> typical_sizes(const std::vector<std::string>& lines) {
  std::map<std::size_t, std::vector<double>> columns;
  for (const std::string& line : lines) {
    std::size_t column = 0;
    for (const Text word : tokens(line)) {
      if (const auto number = as_float(word)) columns[column].push_back(std::abs(*number));
      ++column;
    }
  }
  std::map<std::size_t, double> medians;
  for (auto& [column, sizes] : columns) {
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::nth_element(sizes.begin(), middle, sizes.end());
    medians[column] = *middle;
  }
  return medians;
}

/// Floating-point sums may round differently in another order. One that cancels out has the error
/// of its terms, which the `typical` sums show better than it does.
bool same_but_for_rounding(const std::string& a, const std::string& b,
                           const std::map<std::size_t, double>& typical) {
  std::size_t next_column = 0;
  const auto same_word = [&](Text x, Text y) {
    constexpr double kRelativeError = 1e-4;
    constexpr double kErrorOfTerms = 1e-5;
    constexpr double kNearlyZero = 1e-9;
    const std::size_t column = next_column++;
    if (x == y) return true;
    const auto first = as_float(x);
    const auto second = as_float(y);
    return first && second &&
           std::abs(*first - *second) <=
               kRelativeError * std::abs(*first) + kErrorOfTerms * typical.at(column) + kNearlyZero;
  };
  const Tokens first = tokens(a);
  const Tokens second = tokens(b);
  return std::equal(first.begin(), Tokens::end(), second.begin(), Tokens::end(), same_word);
}

}  // namespace

void check_combiner(const Execution& execution, const Splits& splits) {
  if (!execution.plan.combiner.sorted.run || execution.settings.reducers == 0) return;
  if (splits.reads_a_pipe()) refuse("--check reads the input more than once, so it needs files");
  Plan plan = execution.plan;
  plan.settings.runtime = execution.runtime;
  plan.settings.compression = Compression::none;
  plan.settings.on_progress = nullptr;

  const std::vector<std::string> expected = run_sample(plan, splits, Combining::never);
  const auto same = [typical = typical_sizes(expected)](const auto& a, const auto& b) {
    return same_but_for_rounding(a, b, typical);
  };
  for (const Combining combining : {Combining::once, Combining::repeatedly}) {
    const std::vector<std::string> found = run_sample(plan, splits, combining);
    const auto [without, with] =
        std::mismatch(expected.begin(), expected.end(), found.begin(), found.end(), same);
    if (without == expected.end() && with == found.end()) continue;
    throw JobError(fmt::format(
        "the combiner {} changes the result: on a sample, the job writes {:?} without it but {:?} "
        "with it applied {}. A combiner must be associative and commutative, and write what it "
        "reads: sum counts rather than count them, and carry a sum and a count rather than a mean",
        boost::core::demangle(plan.combiner.type->name()),
        without == expected.end() ? "" : *without, with == found.end() ? "" : *with,
        combining == Combining::once ? "once" : "several times"));
  }
}

}  // namespace millrace::detail
