#pragma once

#include <functional>

#include "input/block_reader.hpp"

namespace millrace::detail {

/// One split's worth of a stream. It copies its blocks out first, so that another thread can read
/// on while this one maps; what does not fit its memory is mapped straight from the reader.
class Chunk final : public BlockSource {
 public:
  explicit Chunk(std::size_t memory) : memory_(memory) {}

  /// Takes blocks until they add up to `size`. `done` is called as soon as the reader is no longer
  /// needed, with whether it has ended.
  void load(BlockReader& reader, std::uint64_t size, std::function<void(bool)> done);

  /// Unset if the stream had already ended.
  [[nodiscard]] std::optional<std::uint64_t> start() const { return start_; }
  const Block* next() override;

 private:
  const Block* read();

  std::size_t memory_;
  Buffer bytes_;
  std::vector<Block> copied_;
  std::size_t next_ = 0;
  std::size_t next_byte_ = 0;
  const Block* uncopied_ = nullptr;
  std::optional<std::uint64_t> start_;

  BlockReader* reader_ = nullptr;
  std::uint64_t wanted_ = 0;
  std::function<void(bool)> done_;
};

}  // namespace millrace::detail
