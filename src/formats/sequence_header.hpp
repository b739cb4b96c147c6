#pragma once

#include <millrace/formats/sequence_file.hpp>

namespace millrace::detail {

struct SequenceHeader {
  /// `bytes` are a header that `sequence_header_length` accepted.
  explicit SequenceHeader(Text bytes);

  WritablePair types{};
  Compression codec = Compression::none;
  bool in_blocks = false;
  Text sync;
};

}  // namespace millrace::detail
