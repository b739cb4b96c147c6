#include "map/chunk.hpp"

namespace millrace::detail {

void Chunk::load(BlockReader& reader, std::uint64_t size, std::function<void(bool)> done) {
  reader_ = &reader;
  wanted_ = size;
  done_ = std::move(done);
  bytes_.clear();
  copied_.clear();
  next_ = next_byte_ = 0;
  start_.reset();
  while ((uncopied_ = read()) != nullptr) {
    if (!start_) start_ = uncopied_->offset;
    if (bytes_.size() + uncopied_->bytes.size() + copied_.size() * sizeof(Block) > memory_) return;
    bytes_.append(uncopied_->bytes);
    copied_.push_back(*uncopied_);
  }
}

const Block* Chunk::read() {
  if (reader_ == nullptr) return nullptr;
  const Block* block = wanted_ > 0 ? reader_->next() : nullptr;
  if (block != nullptr) {
    wanted_ -= std::min<std::uint64_t>(wanted_, block->bytes.size());
    return block;
  }
  std::exchange(reader_, nullptr)->release_block();
  done_(wanted_ > 0);
  return nullptr;
}

const Block* Chunk::next() {
  if (next_ == copied_.size()) {
    return uncopied_ != nullptr ? std::exchange(uncopied_, nullptr) : read();
  }
  Block& block = copied_[next_++];
  block.bytes = bytes_.view().substr(next_byte_, block.bytes.size());
  next_byte_ += block.bytes.size();
  return &block;
}

}  // namespace millrace::detail
