#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string_view>

namespace millrace::detail {

/// An open file. Every failure throws a `JobError` naming operation, path and cause.
class File {
 public:
  /// `-` is standard input. Does not wait for a named pipe's writer; `read` does.
  static File open_to_read(const std::filesystem::path& path);
  /// Creates the file if it is missing.
  static File open_to_append(const std::filesystem::path& path);
  /// For `write_at`. The file must exist.
  static File open_to_write(const std::filesystem::path& path);
  /// Empties the file if it exists.
  static File create(const std::filesystem::path& path);
  static File standard_output();
  /// A file with no name, which vanishes when closed, however the process ends.
  static File temporary(const std::filesystem::path& directory);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// Reads what is there, up to `size`; zero at the end. Waiting on a pipe ends on `stop`.
  std::size_t read(char* into, std::size_t size, const std::stop_token& stop);
  /// Reads to the end, and gives `take` each piece; the last is empty.
  void read_in_pieces(const std::stop_token& stop,
                      const std::function<void(std::string_view)>& take);
  /// Reads exactly `size` bytes, from any thread. A file that ends sooner has shrunk: an error.
  void read_at(char* into, std::size_t size, std::uint64_t offset) const;
  /// A pipe with no reader throws `output_closed` and raises no signal. Waiting ends on `stop`.
  void write(std::string_view bytes, const std::stop_token& stop = {});
  /// From any thread.
  void write_at(std::string_view bytes, std::uint64_t offset) const;
  /// Gives the disk space of a range back, where the file system can.
  void discard(std::uint64_t offset, std::uint64_t size) const noexcept;
  /// Starts writing a range to disk, without waiting.
  void start_writeback(std::uint64_t offset, std::uint64_t size);
  /// Waits until the first `size` bytes are written to disk, and frees their cached pages.
  void evict(std::uint64_t size);
  /// Locks the file until it is closed. False if another holder, in any process, has the lock.
  [[nodiscard]] bool try_lock();
  [[nodiscard]] struct stat status() const;
  /// A path by which this process can open the file again, even if it has no name.
  [[nodiscard]] std::filesystem::path alias() const;
  [[nodiscard]] bool is_on_fuse() const;
  /// Shows a range, from the start of a page, in memory. What is written there does not reach the
  /// file. The caller must `munmap` it.
  [[nodiscard]] char* map_privately(std::uint64_t offset, std::size_t size) const;
  /// Whether the path it was opened by still leads to this file, with at least so many bytes.
  [[nodiscard]] bool still_has_its_name(std::uint64_t least_size = 0) const;
  void sync();
  /// Reports the errors that the destructor has to swallow.
  void close();

 private:
  File(int descriptor, std::filesystem::path path);

  void wait_until_ready(short event, const std::stop_token& stop) const;
  void write_to_stream(std::string_view bytes, const std::stop_token& stop);

  int descriptor_;
  bool is_stream_ = false;  // Standard output as a pipe, socket or terminal, which can stall.
  std::filesystem::path path_;
};

}  // namespace millrace::detail
