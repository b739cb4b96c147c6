#pragma once

#include "input/splits.hpp"

namespace millrace::detail {

/// The blocks of a split, decompressed and decoded. Adds the stored bytes it reads to `progress`.
std::unique_ptr<BlockReader> open_split(const Split& split, const Settings& settings,
                                        const ReadOptions& options, Meter& progress);

}  // namespace millrace::detail
