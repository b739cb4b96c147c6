#include "input/open_split.hpp"

#include <array>

#include "io/compression.hpp"
#include "io/encoding.hpp"

namespace millrace::detail {

namespace {

class FileRange final : public ByteSource {
 public:
  FileRange(SourceFile file, std::uint64_t start, std::uint64_t end)
      : file_(std::move(file)), next_(start), end_(end) {}

  std::size_t read(char* into, std::size_t size) override {
    size = std::min<std::uint64_t>(size, end_ - next_);
    if (size > 0) file_.read_at(into, size, std::exchange(next_, next_ + size));
    return size;
  }

 private:
  SourceFile file_;
  std::uint64_t next_;
  std::uint64_t end_;
};

class UntilEnd final : public ByteSource {
 public:
  UntilEnd(File file, std::stop_token stop) : file_(std::move(file)), stop_(std::move(stop)) {}
  std::size_t read(char* into, std::size_t size) override { return file_.read(into, size, stop_); }

 private:
  File file_;
  std::stop_token stop_;
};

class StoredPart final : public ByteSource {
 public:
  explicit StoredPart(const StoredRecords::Part& part) : extents_(part) {}

  std::size_t read(char* into, std::size_t size) override {
    if (extents_.empty()) return 0;
    size = std::min(size, extents_.front().size - offset_);
    extents_.front().read(into, size, std::exchange(offset_, offset_ + size));
    if (offset_ == extents_.front().size) {
      extents_ = extents_.subspan(1);
      offset_ = 0;
    }
    return size;
  }

 private:
  std::span<const Extent> extents_;
  std::size_t offset_ = 0;
};

class Elements final : public ByteSource {
 public:
  explicit Elements(const Split& split)
      : memory_(split.source->input->memory), next_(split.start), end_(next_ + split.length) {}

  std::size_t read(char* into, std::size_t size) override {
    if (sent_ == stored_.size()) {
      stored_.clear();
      sent_ = 0;
      while (stored_.size() < size && next_ < end_) memory_.store(next_++, stored_, key_, value_);
    }
    const Text bytes = stored_.view().substr(sent_, size);
    Buffer::copy_to(into, bytes);
    sent_ += bytes.size();
    return bytes.size();
  }

 private:
  const MemoryInput& memory_;
  std::size_t next_;
  std::size_t end_;
  Buffer stored_;
  std::size_t sent_ = 0;
  Buffer key_;
  Buffer value_;
};

class Metered final : public ByteSource {
 public:
  Metered(std::unique_ptr<ByteSource> source, Meter& meter)
      : source_(std::move(source)), meter_(meter) {}

  std::size_t read(char* into, std::size_t size) override {
    const std::size_t count = source_->read(into, size);
    meter_.done.fetch_add(count, std::memory_order_relaxed);
    return count;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  Meter& meter_;
};

/// Where the line starts whose predecessor has the first line end in `[from, until)`, if any.
std::optional<std::uint64_t> next_line_start(const SourceFile& file, std::uint64_t file_size,
                                             std::uint64_t from, std::uint64_t until) {
  constexpr std::size_t kStep = 4096;
  std::array<char, kStep + 1> window;  // NOLINT(*-member-init): filled before use
  for (; from < until; from += kStep) {
    const Text bytes(window.data(), std::min<std::uint64_t>(window.size(), file_size - from));
    file.read_at(window.data(), bytes.size(), from);
    const Text searched = bytes.substr(0, std::min<std::uint64_t>(kStep, until - from));
    const std::size_t end = std::min(searched.find('\n'), searched.find('\r'));
    if (end != Text::npos) return from + end + (bytes.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  return std::nullopt;
}

/// The bytes of the lines that a split owns.
std::pair<std::uint64_t, std::uint64_t> lines_of(const Split& split, const SourceFile& file,
                                                 std::size_t largest_record) {
  const std::uint64_t size = split.source->file.size;
  const std::uint64_t end = split.start + split.length;
  const auto start = split.start == 0 ? 0 : next_line_start(file, size, split.start, end);
  if (!start) return {end, end};
  // The reader refuses a line well before this limit, so none is cut by it.
  const std::uint64_t limit = std::min(size, end + 2 * largest_record);
  return {*start, next_line_start(file, size, end, limit).value_or(limit)};
}

}  // namespace

std::unique_ptr<BlockReader> open_split(const Split& split, const Settings& settings,
                                        const ReadOptions& options, Meter& progress) {
  const Source& source = *split.source;
  const Framing& format = *source.input->format;
  std::filesystem::path path = source.file.path;
  const bool from_start = split.kind == Split::Kind::whole || split.kind == Split::Kind::stream;
  std::uint64_t start = 0;
  std::unique_ptr<ByteSource> bytes;

  if (split.kind == Split::Kind::elements) {
    bytes = std::make_unique<Elements>(split);
  } else if (source.stored != nullptr) {
    bytes = std::make_unique<StoredPart>(*source.stored);
  } else if (source.supply) {
    start = split.start;
    bytes = source.supply();
  } else if (source.file.size == 0 && source.remote == nullptr) {
    // A pipe, or a file such as those in /proc.
    bytes = std::make_unique<UntilEnd>(File::open_to_read(path), options.stop);
  } else {
    SourceFile file(source);
    start = split.start;
    std::uint64_t end = from_start ? source.file.size : start + split.length;
    if (split.kind == Split::Kind::lines) {
      std::tie(start, end) = lines_of(split, file, options.budget->largest_record());
    }
    bytes = std::make_unique<FileRange>(std::move(file), start, end);
  }

  bytes = std::make_unique<Metered>(std::move(bytes), progress);
  if (from_start) bytes = decompress(std::move(bytes), path, options.budget->thread_share() / 2);
  if (from_start && format.is_text()) bytes = decode(std::move(bytes), settings.encoding, path);
  return std::make_unique<BlockReader>(std::move(bytes), format, std::move(path), start, options);
}

}  // namespace millrace::detail
