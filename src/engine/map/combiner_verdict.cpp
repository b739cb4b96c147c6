#include "engine/map/combiner_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cmath>
#include <map>

#include <millrace/error.hpp>
#include <millrace/input_format.hpp>
#include <millrace/tokens.hpp>

#include "base/types/parse.hpp"

namespace millrace::detail {

namespace {

std::optional<double> as_float(Text word) {
  const auto number = parse_number<double>(word);
  return word.contains('.') && number ? std::optional(*number) : std::nullopt;
}

using Sizes = std::map<std::size_t, std::vector<double>>;

/// The magnitudes of the floats at each place in a line.
Sizes sizes_in(const ResultLines& lines) {
  Sizes columns;
  for (const std::string& line : lines) {
    std::size_t column = 0;
    for (const Text word : tokens(line)) {
      if (const auto number = as_float(word)) columns[column].push_back(std::abs(*number));
      ++column;
    }
  }
  return columns;
}

/// For each place, the median result or the largest term.
std::map<std::size_t, double> typical_sizes(const ResultLines& results, const ResultLines& terms) {
  std::map<std::size_t, double> typical;
  for (auto& [column, sizes] : sizes_in(results)) {
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::nth_element(sizes.begin(), middle, sizes.end());
    typical[column] = *middle;
  }
  for (const auto& [column, sizes] : sizes_in(terms)) {
    typical[column] = std::max(typical[column], std::ranges::max(sizes));
  }
  return typical;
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

void append_lines(Text printed, ResultLines& lines) {
  Records<Offset, Text> records;
  TextInputFormat().parse({.bytes = printed, .header = {}}, records);
  for (const auto& record : records) lines.emplace_back(record.value);
}

std::optional<Difference> first_difference(const ResultLines& expected, const ResultLines& found,
                                           const ResultLines& terms) {
  const auto same = [typical = typical_sizes(expected, terms)](const auto& a, const auto& b) {
    return same_but_for_rounding(a, b, typical);
  };
  const auto [without, with] = std::ranges::mismatch(expected, found, same);
  if (without == expected.end() && with == found.end()) return std::nullopt;
  return Difference{without == expected.end() ? "" : *without, with == found.end() ? "" : *with};
}

void throw_changed_result(const CombineStage& combiner, const Difference& difference,
                          Text how_often, Text remedy) {
  throw JobError(fmt::format(
      "the combiner {} changes the result: a sample gives {:?} without it but {:?} "
      "with it applied {}. A combiner must be associative and commutative, and write what it "
      "reads: sum counts rather than count them, and carry a sum and a count rather than a mean{}",
      combiner.name.empty() ? boost::core::demangle(combiner.type->name()) : combiner.name,
      difference.expected, difference.found, how_often, remedy));
}

}  // namespace millrace::detail
