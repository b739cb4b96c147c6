#include "input/scan.hpp"

#include <array>
#include <cstring>

// Highway compiles the rest of this file once for each instruction set.
#define HWY_DISABLED_TARGETS ((HWY_AVX2 - 1) | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <char First, char... Others>
HWY_INLINE std::uint64_t mark_64(const char* text) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  std::uint64_t word = 0;
  for (std::size_t start = 0; start < 64; start += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text) + start);
    auto found = hn::Eq(bytes, hn::Set(tag, First));
    ((found = hn::Or(found, hn::Eq(bytes, hn::Set(tag, Others)))), ...);
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, found, reinterpret_cast<std::uint8_t*>(&bits));
    word |= bits << start;
  }
  return word;
}

template <char... Delimiters>
void mark(Text text, std::uint64_t* bits) {
  for (; text.size() >= 64; text.remove_prefix(64)) *bits++ = mark_64<Delimiters...>(text.data());
  if (text.empty()) return;
  std::array<char, 64> tail{};
  std::memcpy(tail.data(), text.data(), text.size());
  *bits = mark_64<Delimiters...>(tail.data());
}

}  // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace::detail {

namespace {

// Highway's own dispatch needs its shared library, whose start-up takes longer than a small job.
template <char... Delimiters>
void mark_best(Text text, std::uint64_t* bits) {
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return N_AVX2::mark<Delimiters...>(text, bits);
  }
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) return N_SSSE3::mark<Delimiters...>(text, bits);
#endif
  HWY_STATIC_DISPATCH(mark)<Delimiters...>(text, bits);
}

}  // namespace

void mark_line_ends(Text text, std::uint64_t* bits) { mark_best<'\n', '\r'>(text, bits); }
void mark_spaces(Text text, std::uint64_t* bits) {
  mark_best<' ', '\t', '\n', '\r', '\f'>(text, bits);
}

}  // namespace millrace::detail
#endif
