#include <fmt/format.h>

#include <millrace/detail/codec/print.hpp>
#include <millrace/error.hpp>

#include "base/types/convert_text.hpp"

namespace millrace::detail {

void print_separator(Buffer& out, Text separator) { out.append(separator); }

void refuse_line_ends(Text printed_key) {
  if (!printed_key.contains('\n') && !printed_key.contains('\r')) return;
  throw JobError(
      fmt::format("the key {} holds a line end, so as text its record would read back "
                  "as two; write it with --format csv",
                  excerpt(printed_key)));
}

}  // namespace millrace::detail
