#pragma once

// Helpers for tests that run jobs in their own process.

#include <gmock/gmock.h>

#include <algorithm>
#include <initializer_list>
#include <random>

#include <millrace/any_job.hpp>

#include "support/shell.hpp"

namespace millrace::test {

/// The smallest budget there is; more than half of this much data spills.
inline constexpr std::size_t kTinyMemory = std::size_t{1} << 20;
/// Enough for eight threads, and for any test's data.
inline constexpr std::size_t kAmpleMemory = std::size_t{256} << 20;

template <class K, class V>
using Pairs = std::vector<std::pair<K, V>>;

/// The same seed gives the same choices with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  /// An index that is often small, so that some keys are hot.
  std::size_t skewed_below(std::size_t limit) { return below(one_in(4) ? limit / 64 + 1 : limit); }

  std::string text(std::size_t size, std::string_view alphabet);
  /// Of the bytes that encodings treat specially, and of a length near one at which the engine
  /// changes its method. Long ones differ only near their ends.
  std::string awkward_text();

 private:
  std::mt19937_64 engine_;
};

/// Sets threads, memory and reducers at random, and describes all that `settings` then hold.
std::string vary(Settings& settings, Random& random);

std::int64_t framework_counter(const JobResult& result, std::string_view name);

/// What `call` throws; it fails the test if that is nothing.
JobError error_of(const std::function<void()>& call);

/// As `EXPECT_EQ`, but showing only the first difference of two long sequences.
template <class Sequence, class Equal = std::equal_to<>>
testing::AssertionResult same(const Sequence& found, const Sequence& expected, Equal equal = {}) {
  const auto [one, other] =
      std::mismatch(found.begin(), found.end(), expected.begin(), expected.end(), equal);
  if (one == found.end() && other == expected.end()) return testing::AssertionSuccess();
  const auto show = [](auto at, auto end) {
    return at == end ? "the end" : testing::PrintToString(*at).substr(0, 400);
  };
  return testing::AssertionFailure()
         << "at index " << one - found.begin() << " found " << show(one, found.end())
         << ", expected " << show(other, expected.end());
}

class JobTest : public ShellTest {
 protected:
  /// Runs `job` into the directory `out`, in place of any earlier one, and returns the contents of
  /// its part files in order.
  std::vector<std::string> parts_of(AnyJob job);

  JobResult result_;  ///< Of the last `parts_of`.
};

}  // namespace millrace::test
