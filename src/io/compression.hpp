#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <millrace/settings.hpp>

#include "io/byte_source.hpp"

namespace millrace::detail {

/// Whether the name ends in `.gz`, `.bz2`, `.zst`, `.xz` or `.deflate`, in any case.
bool is_compressed(const std::filesystem::path& file);

/// Decodes all members of `source` with the codec that `file` names. Truncated, corrupt, empty or
/// junk-tailed data throws a `JobError` naming `file`.
std::unique_ptr<ByteSource> decompress(std::unique_ptr<ByteSource> source,
                                       const std::filesystem::path& file);

/// Such as `.gz`; empty for `Compression::none`.
std::string_view suffix_of(Compression codec);

/// Appends `bytes` to `out` as one complete member. Members may be concatenated.
void compress(Compression codec, std::string_view bytes, std::string& out);

}  // namespace millrace::detail
