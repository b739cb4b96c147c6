#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <millrace/settings.hpp>

#include "io/byte_source.hpp"

namespace millrace::detail {

/// Enough for `xz -9` and `zstd --long`.
inline constexpr std::size_t kDefaultWindowLimit = std::size_t{128} << 20;

/// Which window a limit applies to: a zstd decoder reserves the one declared, whether used or not.
enum class Window { filled, declared };

/// Whether the name ends in `.gz`, `.bz2`, `.zst`, `.xz` or `.deflate`, in any case.
bool is_compressed(const std::filesystem::path& file);

/// Decodes all members of `source` with the codec that `file` names. Truncated, corrupt, empty or
/// junk-tailed data throws a `JobError` naming `file`. So does a zstd or xz file that fills
/// more history than `window_limit` bytes, or 8 MiB if that is more; the rest takes under 4 MiB.
std::unique_ptr<ByteSource> decompress(std::unique_ptr<ByteSource> source,
                                       const std::filesystem::path& file,
                                       std::size_t window_limit = kDefaultWindowLimit,
                                       Window window = Window::filled);

/// Such as `.gz`; empty for `Compression::none`.
std::string_view suffix_of(Compression codec);

/// Appends `bytes` to `out` as one complete member. Members may be concatenated.
void compress(Compression codec, std::string_view bytes, std::string& out);

}  // namespace millrace::detail
