#pragma once

// Finds delimiters with SIMD. Bit `i % 64` of `bits[i / 64]` says whether byte `i` is one. They
// write a word for each started 64 bytes, and read nothing outside `text`.

#include <cstdint>

#include <millrace/types.hpp>

namespace millrace::detail {

/// LF and CR.
void mark_line_ends(Text text, std::uint64_t* bits);
/// Space, `\t`, `\n`, `\r` and `\f`.
void mark_spaces(Text text, std::uint64_t* bits);

/// False only if `padded` is ASCII and lacks `word`, which is not empty, in any case.
bool may_hold_word(Text padded, Text word);

}  // namespace millrace::detail
