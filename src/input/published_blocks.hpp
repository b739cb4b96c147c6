#pragma once

#include <millrace/detail/block_source.hpp>

namespace millrace::detail {

/// Makes each block of `source` this thread's `current_block` while the mapper has it.
class PublishedBlocks final : public BlockSource {
 public:
  explicit PublishedBlocks(BlockSource& source) : source_(source) {}
  PublishedBlocks(const PublishedBlocks&) = delete;
  PublishedBlocks& operator=(const PublishedBlocks&) = delete;
  ~PublishedBlocks() override;

  const Block* next() override;

 private:
  BlockSource& source_;
};

}  // namespace millrace::detail
