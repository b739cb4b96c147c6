#pragma once

#include <cstdint>

namespace millrace::streaming {

enum class Role : std::uint8_t { mapper, combiner, reducer };

}  // namespace millrace::streaming
