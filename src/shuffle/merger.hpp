#pragma once

#include <stop_token>

#include "shuffle/run_cursor.hpp"

namespace millrace::detail {

/// Slices to merge. Equal keys come out in the order of their slices.
struct MergeInput {
  std::vector<RunSlice> slices;
  std::size_t shared_prefix = 0;  ///< Bytes that all of the stored keys have in common.
  std::size_t read_size = 0;      ///< For each slice that is on disk.

  [[nodiscard]] std::uint64_t bytes() const;
};

/// Merges slices with a tree of losers. Each node holds twelve bytes of its key, which settle most
/// comparisons without a branch or a look at the record.
class Merger {
 public:
  explicit Merger(const Order& order) : order_(order) {}

  /// Moves to the first record; false if there is none.
  bool open(const MergeInput& input);

  [[nodiscard]] Text key() const { return top_->cursor.key; }
  [[nodiscard]] Text value() const { return top_->cursor.value; }
  [[nodiscard]] std::size_t repeats() const { return top_->cursor.repeats; }
  [[nodiscard]] std::size_t slices() const { return count_; }

  [[gnu::always_inline]] Step next() {
    Leaf& leaf = *top_;
    const std::uint64_t key_offset = leaf.cursor.key_offset();
    const Step step = leaf.cursor.next();
    if (step == Step::same_key) return step;
    leaf.marked_offset = leaf.mark == mark_ ? leaf.marked_offset : key_offset;
    leaf.mark = mark_;
    return replace_top(step == Step::end);
  }

  /// Passes over the records whose keys start with a prefix, as the current one does, without
  /// merging them. Adds those after the current one to `count`; false if no record is left.
  bool skip_keys_with(Text padded_prefix, std::uint64_t& count, const std::stop_token& stop);

  /// Remembers the current record, which must be the first with its key.
  void mark() { ++mark_; }

  /// What it takes to merge again from the mark. With `may_follow`, that includes the unread
  /// records of the slices whose current key it accepts; without, it ends at the current record.
  void slices_from_mark(const std::function<bool(Text)>& may_follow, MergeInput& again) const;

  /// Writes all records of `input` as one run.
  void merge(const MergeInput& input, RunWriter& writer, const std::stop_token& stop);

 private:
  struct Leaf {
    RunCursor cursor;
    std::uint64_t mark = 0;
    std::uint64_t marked_offset = 0;
  };

  /// `high` is eight key bytes; `low` four more, then a length code, then the leaf's index.
  struct Node {
    std::uint64_t high;
    std::uint64_t low;
  };
  static constexpr std::size_t kKeyBytes = 12;
  static constexpr unsigned kIndexBits = 24;
  static constexpr std::uint64_t kIndexMask = (std::uint64_t{1} << kIndexBits) - 1;
  static constexpr std::uint64_t kLong = std::uint64_t{0x40} << kIndexBits;
  static constexpr std::uint64_t kEnded = std::uint64_t{0x80} << kIndexBits;

  [[nodiscard]] Node node_of(std::size_t index, bool ended) const;
  template <bool MayTie>
  [[nodiscard]] bool wins(const Node& a, const Node& b) const;
  [[nodiscard]] bool wins_by_whole_key(std::size_t a, std::size_t b) const;
  Node build(std::size_t position);
  bool find_winner();
  template <bool MayTie>
  Node play_up(Node rising, std::size_t index);
  Step replace_top(bool ended);

  const Order& order_;
  std::vector<Leaf> leaves_;  // Kept between inputs for their buffers; `count_` are in use.
  std::size_t count_ = 0;
  std::vector<Node> losers_;
  Node winner_{};
  std::uint64_t lengths_seen_ = 0;  // Until it has `kLong`, nodes settle every comparison.
  Leaf* top_ = nullptr;
  std::size_t shared_prefix_ = 0;
  std::uint64_t mark_ = 0;
};

}  // namespace millrace::detail
