#pragma once

#include <string>

#include <millrace/settings.hpp>
#include <millrace/types.hpp>

namespace millrace {

/// Turns keys `K` and values `V` into the bytes of a part file, in place of lines of text.
///
/// A part file is `header` followed by pieces that threads make at the same time, each with its
/// own copy of the format: some calls of `write`, then one of `flush`.
template <class K, class V>
class OutputFormat {
 public:
  using Key = K;
  using Value = V;

  virtual ~OutputFormat() = default;

  /// Called on each copy first, with the job's compression. Return true to apply it inside the
  /// format; otherwise the engine compresses the whole file and adds a suffix to its name.
  virtual bool compress_with(Compression /*codec*/) { return false; }

  [[nodiscard]] virtual std::string header() const { return {}; }
  /// Appends a record to `out`, or holds it back until `flush`.
  virtual void write(Param<K> key, Param<V> value, std::string& out) = 0;
  virtual void flush(std::string& /*out*/) {}
};

}  // namespace millrace
