// Each station's lowest, mean and highest reading, from lines such as `Oslo;-3.5`.
// Means cannot be combined, but a struct that holds a sum and a count can.
//
//     stations examples/data/readings.txt summary

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include <millrace/millrace.hpp>

namespace mr = millrace;

// Readings are whole tenths, so sums are exact in any order.
struct Summary {
  std::int32_t min, max;
  std::int64_t sum, count;
  MILLRACE_FIELDS(min, max, sum, count)
};

std::int32_t parse_tenths(mr::Text text) {
  const bool negative = text.starts_with('-');
  const char* end = text.data() + text.size();
  std::uint32_t whole = 0;
  const auto [rest, error] = std::from_chars(text.data() + (negative ? 1 : 0), end, whole);
  const bool has_tenth = end - rest == 2 && rest[0] == '.' && rest[1] >= '0' && rest[1] <= '9';
  if (error != std::errc() || whole >= 1'000'000 || (rest != end && !has_tenth)) {
    throw std::invalid_argument("expected a reading under a million, with at most one decimal");
  }
  const auto tenths = static_cast<std::int32_t>(10 * whole + (has_tenth ? rest[1] - '0' : 0));
  return negative ? -tenths : tenths;
}

struct ParseReading : mr::Mapper<mr::Offset, mr::Text, mr::Text, Summary> {
  void map(mr::Offset, mr::Text line, Context& context) override {
    if (line.empty()) return;
    const std::size_t split = line.rfind(';');
    if (split == mr::Text::npos) throw std::invalid_argument("expected name;reading");
    const std::int32_t tenths = parse_tenths(line.substr(split + 1));
    context.write(line.substr(0, split), Summary{tenths, tenths, tenths, 1});
  }
};

void merge(Summary& total, const Summary& next) {
  total.min = std::min(total.min, next.min);
  total.max = std::max(total.max, next.max);
  total.sum += next.sum;
  total.count += next.count;
}

struct MergeSummaries : mr::Combiner<mr::Text, Summary> {
  void combine(Summary& total, const Summary& next) override { merge(total, next); }
};

struct Report : mr::Reducer<mr::Text, Summary, mr::Text, std::tuple<double, double, double>> {
  static constexpr bool stateless = true;

  void reduce(mr::Text name, Values summaries, Context& context) override {
    Summary total{INT32_MAX, INT32_MIN, 0, 0};
    for (const Summary& summary : summaries) merge(total, summary);
    const std::int64_t mean = std::llround(static_cast<double>(total.sum) / total.count);
    context.write(name, {total.min / 10.0, mean / 10.0, total.max / 10.0});
  }
};

int main(int argc, char** argv) {
  auto job =
      mr::Job("stations").mapper<ParseReading>().combiner<MergeSummaries>().reducer<Report>();
  return mr::run_main(job, argc, argv);
}
