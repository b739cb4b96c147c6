#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include <millrace/error.hpp>

#include "io/compression.hpp"
#include "io/decoders.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kInputBlock = std::size_t{128} << 10;
/// The libraries count bytes in 32 bits.
constexpr std::size_t kLargestRead = std::size_t{1} << 30;

/// The window of `xz` by default and of `zstd -19`, which any budget has to allow.
constexpr std::size_t kUsualWindow = std::size_t{8} << 20;
constexpr std::size_t kStateBesideWindow = std::size_t{4} << 20;

class DecompressingSource final : public ByteSource {
 public:
  DecompressingSource(std::unique_ptr<ByteSource> source, std::unique_ptr<Decoder> decoder,
                      std::filesystem::path file, std::size_t window_limit)
      : source_(std::move(source)),
        decoder_(std::move(decoder)),
        file_(std::move(file)),
        window_limit_(std::max(window_limit, kUsualWindow)) {}

  std::size_t read(char* into, std::size_t size) override {
    try {
      return read_some({into, std::min(size, kLargestRead)});
    } catch (const BadData& problem) {
      throw JobError(fmt::format("cannot decompress after {} bytes: {}", fetched_ - unread_.size(),
                                 problem.what()),
                     JobError::Kind::failed, {{}, file_, {}});
    }
  }

 private:
  std::size_t read_some(Bytes room) {
    for (;;) {
      if (unread_.empty() && !source_ended_) fetch();
      const bool at_end = unread_.empty();
      if (at_end && may_end_) return 0;
      Bytes left = room;
      may_end_ = decoder_->decode(unread_, left);
      const std::size_t count = room.size() - left.size();
      member_output_ = may_end_ ? 0 : member_output_ + count;
      check_window();
      if (count > 0) return count;
      if (at_end && !may_end_) {
        throw BadData(fetched_ == 0 ? "the file is empty"
                                    : "the file is truncated, or has junk at its end");
      }
    }
  }

  // Not from the header: a small file may declare a huge window that it never fills.
  void check_window() const {
    if (member_output_ > window_limit_ && decoder_->memory() > window_limit_ + kStateBesideWindow) {
      throw BadData(
          fmt::format("its window of {} MiB does not fit a thread's memory; give a larger --memory "
                      "or fewer --threads, or decompress it into a pipe",
                      decoder_->memory() >> 20));
    }
  }

  void fetch() {
    char* const block = buffer_->data() + kPushBackRoom;
    unread_ = {block, source_->read(block, kInputBlock)};
    fetched_ += unread_.size();
    source_ended_ = unread_.empty();
  }

  using Buffer = std::array<char, kPushBackRoom + kInputBlock>;

  std::unique_ptr<ByteSource> source_;
  std::unique_ptr<Decoder> decoder_;
  std::filesystem::path file_;
  std::size_t window_limit_;
  std::unique_ptr<Buffer> buffer_ = std::make_unique_for_overwrite<Buffer>();
  Bytes unread_;
  std::uint64_t fetched_ = 0;
  std::uint64_t member_output_ = 0;
  bool source_ended_ = false;
  bool may_end_ = false;
};

}  // namespace

bool is_compressed(const std::filesystem::path& file) {
  return format_of(file.native()) != nullptr;
}

std::unique_ptr<ByteSource> decompress(std::unique_ptr<ByteSource> source,
                                       const std::filesystem::path& file, std::size_t window_limit,
                                       Window window) {
  const CompressedFormat* format = format_of(file.native());
  if (format == nullptr) return source;
  if (format->make_decoder == nullptr) {
    throw JobError("this compression is not supported: decompress the file first, or pipe it in",
                   JobError::Kind::failed, {{}, file, {}});
  }
  std::unique_ptr<Decoder> decoder = format->make_decoder();
  if (window == Window::declared) decoder->limit_declared_window(window_limit);
  return std::make_unique<DecompressingSource>(std::move(source), std::move(decoder), file,
                                               window_limit);
}

}  // namespace millrace::detail
