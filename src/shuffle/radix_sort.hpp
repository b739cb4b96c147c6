#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace millrace::detail {

/// Least significant digit first, so the time does not depend on how the numbers are distributed.
template <unsigned LowBits, unsigned DigitBits>
void sort_by_digits(std::span<std::uint64_t> numbers, std::uint64_t* spare) {
  constexpr unsigned kDigits = (64 - LowBits + DigitBits - 1) / DigitBits;
  constexpr std::uint64_t kMask = (std::uint64_t{1} << DigitBits) - 1;
  std::array<std::array<std::uint32_t, kMask + 1>, kDigits> counts{};
  for (const std::uint64_t number : numbers) {
#pragma GCC unroll 8
    for (unsigned digit = 0; digit < kDigits; ++digit) {
      ++counts[digit][(number >> (LowBits + digit * DigitBits)) & kMask];
    }
  }

  std::uint64_t* from = numbers.data();
  std::uint64_t* to = spare;
#pragma GCC unroll 8
  for (unsigned digit = 0; digit < kDigits; ++digit) {
    const unsigned shift = LowBits + digit * DigitBits;
    auto& places = counts[digit];
    if (places[(from[0] >> shift) & kMask] == numbers.size()) continue;
    std::uint32_t place = 0;
    for (std::uint32_t& count : places) place += std::exchange(count, place);
    for (const std::uint64_t number : std::span(from, numbers.size())) {
      to[places[(number >> shift) & kMask]++] = number;
    }
    std::swap(from, to);
  }
  if (from != numbers.data()) std::copy_n(from, numbers.size(), numbers.data());
}

/// Sorts numbers whose lowest `LowBits` already ascend. `spare` has room for as many.
template <unsigned LowBits>
void radix_sort(std::span<std::uint64_t> numbers, std::uint64_t* spare) {
  // Where clearing and summing the tables of counts starts to pay.
  constexpr std::size_t kNarrowDigitsFrom = 64;
  constexpr std::size_t kWideDigitsFrom = 2048;
  if (std::is_sorted(numbers.begin(), numbers.end())) return;
  if (numbers.size() < kNarrowDigitsFrom) {
    std::sort(numbers.begin(), numbers.end());
  } else if (numbers.size() < kWideDigitsFrom) {
    sort_by_digits<LowBits, 8>(numbers, spare);
  } else {
    sort_by_digits<LowBits, 11>(numbers, spare);
  }
}

}  // namespace millrace::detail
