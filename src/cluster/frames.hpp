#pragma once

// What a task and a cluster's engine say to each other. A frame is a letter, a 32-bit length, and
// that many bytes of fields. A field is a 64-bit number, or text after its length as such a number.
// All are big-endian. src/submit/spark/Frame.java is the other end.

#include <string>

#include "cluster/task_streams.hpp"

namespace millrace::detail {

/// With its fields. "..." is the rest of the frame, which the cluster's engine only passes on.
enum class FrameType : char {
  job = 'J',        ///< name, output, reducers
  list = 'L',       ///< input
  local = 'H',      ///< Answers `list`: the input is here, on this machine.
  files = 'N',      ///< Answers `list`: name and size for each file.
  read = 'R',       ///< file, offset, size
  data = 'D',       ///< The bytes that answer `read`, or of a report.
  split = 'S',      ///< file, start, bytes of work, ...
  partition = 'T',  ///< number
  piece = 'P',      ///< partition, ...
  output = 'F',     ///< file, ... to append to it
  counters = 'C',   ///< ...
  end = 'E',        ///< Ends a list of frames; from a task, says that it has succeeded.
};

class FieldWriter {
 public:
  FieldWriter& number(std::uint64_t value);
  FieldWriter& text(Text value);
  [[nodiscard]] Text bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Throws if a field is cut short.
class FieldReader {
 public:
  explicit FieldReader(Text bytes) : rest_(bytes) {}

  std::uint64_t number();
  Text text() { return take(number()); }
  Text take(std::size_t size);
  [[nodiscard]] Text rest() const { return rest_; }

 private:
  Text rest_;
};

/// Frames over a task's streams.
class Channel {
 public:
  explicit Channel(TaskStreams& streams) : streams_(streams) {}

  /// From any thread.
  void send(FrameType type, const FieldWriter& fields = {}, Text rest = {});

  /// Reads the next frame. Its `fields` are padded, and last until the next.
  FrameType receive();
  void receive(FrameType expected);
  /// Reads a frame of exactly `size` bytes straight into place.
  void receive(FrameType expected, char* into, std::size_t size);
  [[nodiscard]] FieldReader fields() const { return FieldReader(body_.view()); }

 private:
  std::pair<FrameType, std::size_t> receive_head();

  TaskStreams& streams_;
  Buffer body_;
};

[[noreturn]] void throw_malformed_input();

}  // namespace millrace::detail
