#include <bzlib.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <strings.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <new>
#include <span>
#include <stdexcept>
#include <utility>

#include <millrace/error.hpp>

#include "io/compression.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kInputBlock = std::size_t{128} << 10;
/// Writable bytes that always precede the unread input, for a decoder that has read ahead.
constexpr std::size_t kPushBackRoom = 8;
/// The libraries count bytes in 32 bits.
constexpr std::size_t kLargestRead = std::size_t{1} << 30;

/// The window of `xz` by default and of `zstd -19`, which any budget has to allow.
constexpr std::size_t kUsualWindow = std::size_t{8} << 20;
constexpr std::size_t kStateBesideWindow = std::size_t{4} << 20;

using Bytes = std::span<char>;

std::uint8_t* as_octets(Bytes bytes) { return reinterpret_cast<std::uint8_t*>(bytes.data()); }

/// What is wrong with a file's data; the reader adds the file's name.
struct BadData : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_corrupt(std::string_view format) {
  throw BadData(fmt::format("corrupt, or not {} data", format));
}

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

class InflateDecoder final : public Decoder {
 public:
  enum class Wrapper { gzip, zlib };

  explicit InflateDecoder(Wrapper wrapper) : wrapper_(wrapper) {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&gzip_header_);
  }

  bool decode(Bytes& in, Bytes& out) override {
    state_.next_in = as_octets(in);
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = as_octets(out);
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    if (!in_body_) read_header();
    if (in_body_ && isal_inflate(&state_) != ISAL_DECOMP_OK) fail();
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
    if (state_.block_state != ISAL_BLOCK_FINISH) return false;

    push_back_read_ahead(in);
    isal_inflate_reset(&state_);
    isal_gzip_header_init(&gzip_header_);
    in_body_ = false;
    return true;
  }

 private:
  // `isal_inflate` would read the header itself, but forgets one that spans two blocks of input.
  void read_header() {
    const bool gzip = wrapper_ == Wrapper::gzip;
    const int status = gzip ? isal_read_gzip_header(&state_, &gzip_header_)
                            : isal_read_zlib_header(&state_, &zlib_header_);
    if (status == ISAL_END_INPUT) return;
    if (status != ISAL_DECOMP_OK || zlib_header_.dict_flag != 0) fail();
    state_.crc_flag = gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB_NO_HDR_VER;
    in_body_ = true;
  }

  // The bit buffer can end a member holding the first bytes of the next.
  void push_back_read_ahead(Bytes& in) const {
    const auto count = static_cast<std::size_t>(state_.read_in_length) / 8;
    in = {in.data() - count, in.size() + count};
    for (std::size_t i = 0; i < count; ++i) in[i] = static_cast<char>(state_.read_in >> (8 * i));
  }

  [[noreturn]] void fail() const { throw_corrupt(wrapper_ == Wrapper::gzip ? "gzip" : "zlib"); }

  Wrapper wrapper_;
  bool in_body_ = false;
  isal_gzip_header gzip_header_{};
  isal_zlib_header zlib_header_{};
  inflate_state state_{};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() : context_(ZSTD_createDCtx()) {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  void limit_declared_window(std::size_t bytes) override {
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, static_cast<int>(std::log2(bytes)));
  }

  bool decode(Bytes& in, Bytes& out) override {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_, &output, &input);
    const ZSTD_ErrorCode error = ZSTD_getErrorCode(status);
    if (error == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (error == ZSTD_error_frameParameter_windowTooLarge) {
      throw BadData("it declares a zstd window that does not fit a thread's memory");
    }
    if (error != ZSTD_error_no_error) throw_corrupt("zstd");
    in = in.subspan(input.pos);
    out = out.subspan(output.pos);
    return status == 0;
  }

  [[nodiscard]] std::size_t memory() const override { return ZSTD_sizeof_DCtx(context_); }

 private:
  ZSTD_DCtx* context_;
};

class Bzip2Decoder final : public Decoder {
 public:
  Bzip2Decoder() = default;
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  bool decode(Bytes& in, Bytes& out) override {
    if (stream_.state == nullptr && BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) {
      throw std::bad_alloc();
    }
    stream_.next_in = in.data();
    stream_.avail_in = static_cast<unsigned>(in.size());
    stream_.next_out = out.data();
    stream_.avail_out = static_cast<unsigned>(out.size());
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status < 0) throw_corrupt("bzip2");
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status == BZ_STREAM_END) BZ2_bzDecompressEnd(&stream_);
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

class XzDecoder final : public Decoder {
 public:
  XzDecoder() {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, LZMA_CONCATENATED) != LZMA_OK) {
      throw std::bad_alloc();
    }
  }
  ~XzDecoder() override { lzma_end(&stream_); }

  bool decode(Bytes& in, Bytes& out) override {
    stream_.next_in = as_octets(in);
    stream_.avail_in = in.size();
    stream_.next_out = as_octets(out);
    stream_.avail_out = out.size();
    const lzma_ret status = lzma_code(&stream_, in.empty() ? LZMA_FINISH : LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status != LZMA_OK && status != LZMA_STREAM_END) throw_corrupt("xz");
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    return status == LZMA_STREAM_END;
  }

  [[nodiscard]] std::size_t memory() const override { return lzma_memusage(&stream_); }

 private:
  lzma_stream stream_{};
};

struct Format {
  std::string_view suffix;
  std::unique_ptr<Decoder> (*make_decoder)();
};

template <class Concrete, auto... kArguments>
std::unique_ptr<Decoder> make() {
  return std::make_unique<Concrete>(kArguments...);
}

constexpr std::array<Format, 7> kFormats{{
    {".gz", make<InflateDecoder, InflateDecoder::Wrapper::gzip>},
    {".deflate", make<InflateDecoder, InflateDecoder::Wrapper::zlib>},
    {".bz2", make<Bzip2Decoder>},
    {".zst", make<ZstdDecoder>},
    {".xz", make<XzDecoder>},
    // Hadoop decodes these, so reading them as plain bytes would be a silently wrong result.
    {".lz4", nullptr},
    {".snappy", nullptr},

}};

const Format* format_of(const std::string& name) {
  for (const Format& format : kFormats) {
    const std::size_t length = format.suffix.size();
    if (name.size() >= length &&
        ::strncasecmp(&name[name.size() - length], format.suffix.data(), length) == 0) {
      return &format;
    }
  }
  return nullptr;
}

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
  const Format* format = format_of(file.native());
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
