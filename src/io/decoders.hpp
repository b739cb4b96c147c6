#pragma once

// One interface over the libraries that decompress.

#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace millrace::detail {

using Bytes = std::span<char>;

/// Writable bytes that always precede the unread input, for a decoder that has read ahead.
inline constexpr std::size_t kPushBackRoom = 8;

/// What is wrong with a file's data; the reader adds the file's name.
struct BadData : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Advances both spans past what it used; `in` is empty only at the end of the file. Returns
  /// whether the file may end here, with all its output delivered.
  virtual bool decode(Bytes& in, Bytes& out) = 0;

  virtual void limit_declared_window(std::size_t /*bytes*/) {}
  /// What it has allocated, where the file decides that. Output touches it only little by little.
  [[nodiscard]] virtual std::size_t memory() const { return 0; }
};

struct CompressedFormat {
  std::string_view suffix;
  std::unique_ptr<Decoder> (*make_decoder)();  ///< Null if we have none.
};

/// By the end of a file's name; null for a plain file.
const CompressedFormat* format_of(const std::string& name);

}  // namespace millrace::detail
