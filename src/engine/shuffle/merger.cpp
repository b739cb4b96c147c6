#include "engine/shuffle/merger.hpp"

#include <cassert>

namespace millrace::detail {

std::uint64_t MergeInput::bytes() const {
  std::uint64_t total = 0;
  for (const RunSlice& slice : slices) total += slice.end - slice.start;
  return total;
}

inline std::size_t Merger::first_other_column(Text a, Text b, std::size_t common) const {
  const std::size_t bytes = std::min({common, a.size() - 1, b.size() - 1}) - shared_prefix_;
  return std::min(bytes / kColumnBytes, kLastColumn);
}

[[gnu::always_inline]] inline Merger::Node Merger::node_of(std::size_t index,
                                                           std::size_t column) const {
  const Text key = leaves_[index].cursor.key;
  const std::size_t start = shared_prefix_ + column * kColumnBytes;
  assert(start <= key.size());
  const char* bytes = key.data() + start;
  const std::size_t length = std::min(key.size() - start, kColumnBytes + 1);
  const std::size_t second = std::clamp<std::size_t>(length, 7, kColumnBytes) - 7;
  return {(kLastColumn - column) << 56 | leading_bytes(bytes, length) >> 8,
          leading_bytes(bytes + 7, second) | length << kIndexBits | index};
}

[[gnu::always_inline]] inline Merger::Node Merger::next_node_of(std::size_t index, bool ended,
                                                                bool follows_long_key) {
  if (ended) [[unlikely]] {
    return {~std::uint64_t{0}, ~kIndexMask | index};
  }
  if (!order_.is_by_bytes()) [[unlikely]] {
    return {0, kContinues | index};
  }
  const RunCursor& cursor = leaves_[index].cursor;
  if (follows_long_key) {
    const std::size_t common = common_prefix_padded(cursor.previous_key, cursor.key);
    return node_of(index, first_other_column(cursor.previous_key, cursor.key, common));
  }
  const Node node = node_of(index, 0);
  may_tie_ |= continues(node);
  return node;
}

/// Returns the winner, and leaves the loser waiting.
template <bool MayTie>
[[gnu::always_inline]] inline Merger::Node Merger::play(Node rising, Node& waiting) const {
  const Node other = waiting;
  // One branch, as either half alone would often be mispredicted.
  const int ties = static_cast<int>(!differ(rising, other)) & static_cast<int>(continues(other));
  if (MayTie && ties != 0) [[unlikely]] {
    return play_whole_keys(rising, waiting);
  }
  const auto number = [](const Node& node) { return __uint128_t{node.high} << 64 | node.low; };
  // Swaps by masks: who wins is a coin toss that a branch would lose half the time.
  std::uint64_t swap = 0 - static_cast<std::uint64_t>(number(rising) < number(other));
  asm("" : "+r"(swap));  // Knowing it for a mask, GCC would compare again for each of four moves.
  const std::uint64_t high = (other.high ^ rising.high) & swap;
  const std::uint64_t low = (other.low ^ rising.low) & swap;
  waiting.high = rising.high ^ high;
  waiting.low = rising.low ^ low;
  return {other.high ^ high, other.low ^ low};
}

Merger::Node Merger::play_whole_keys(Node rising, Node& waiting) const {
  // The nodes differ only in their indexes.
  const std::size_t earlier = std::min(rising.low, waiting.low) & kIndexMask;
  const std::size_t later = std::max(rising.low, waiting.low) & kIndexMask;
  const Text first = leaves_[earlier].cursor.key;
  const Text second = leaves_[later].cursor.key;
  const auto node_for = [&](std::size_t index) {
    return Node{rising.high, (rising.low & ~kIndexMask) | index};
  };
  if (!order_.is_by_bytes()) {
    const bool later_wins = order_.sorts_before(second, first);
    waiting = node_for(later_wins ? earlier : later);
    return node_for(later_wins ? later : earlier);
  }
  const std::size_t known = shared_prefix_ + (column_of(rising) + 1) * kColumnBytes;
  const std::size_t same = common_prefix_padded(first, second, known);
  const auto rank = [same](Text key) { return same < key.size() ? 1 + (key[same] & 0xff) : 0; };
  const std::size_t winner = rank(second) < rank(first) ? later : earlier;
  waiting = node_of(earlier + later - winner, first_other_column(first, second, same));
  return node_for(winner);
}

Merger::Node Merger::build(std::size_t position) {
  if (position >= count_) {
    const std::size_t index = position - count_;
    return next_node_of(index, leaves_[index].cursor.at_end(), false);
  }
  losers_[position] = build(2 * position);
  return play<true>(build(2 * position + 1), losers_[position]);
}

bool Merger::open(const MergeInput& input) {
  count_ = input.slices.size();
  assert(count_ <= kMaxSlices);
  if (count_ == 0) return false;
  if (leaves_.size() < count_) leaves_.resize(count_);
  losers_.resize(count_);
  may_tie_ = !order_.is_by_bytes();
  shared_prefix_ = input.shared_prefix;
  for (std::size_t i = 0; i < count_; ++i) {
    leaves_[i].cursor.open(input.slices[i], input.read_size);
    leaves_[i].cursor.next();
  }
  return find_winner();
}

bool Merger::skip_keys_with(Text padded_prefix, std::uint64_t& count, const std::stop_token& stop) {
  std::uint64_t skipped = 0;
  const std::size_t counted = repeats();
  for (Leaf& leaf : std::span(leaves_.data(), count_)) {
    RunCursor& cursor = leaf.cursor;
    while (!cursor.at_end() &&
           common_prefix_padded(cursor.key, padded_prefix) == padded_prefix.size()) {
      check_stop(stop);
      skipped += cursor.repeats;
      cursor.next();
    }
  }
  count += skipped - counted;
  return find_winner();
}

bool Merger::find_winner() {
  winner_ = build(1);
  top_ = &leaves_[winner_.low & kIndexMask];
  return !has_ended(winner_);
}

template <bool MayTie>
[[gnu::always_inline]] inline Merger::Node Merger::play_up(Node rising, std::size_t index) {
  Node* const losers = losers_.data();
  for (std::size_t position = (count_ + index) / 2; position > 0; position /= 2) {
    rising = play<MayTie>(rising, losers[position]);
  }
  return rising;
}

Step Merger::replace_top(bool ended) {
  const Node before = winner_;
  const std::size_t index = before.low & kIndexMask;
  const bool was_long = may_tie_ && (continues(before) || column_of(before) > 0);
  Node rising = next_node_of(index, ended, was_long);
  rising = may_tie_ ? play_up<true>(rising, index) : play_up<false>(rising, index);
  winner_.high = rising.high;
  winner_.low = rising.low;
  top_ = &leaves_[rising.low & kIndexMask];

  if (has_ended(rising)) return Step::end;
  if (!continues(before)) return differ(rising, before) ? Step::new_key : Step::same_key;
  const bool may_be_same = column_of(rising) == kLastColumn ||
                           (column_of(rising) > column_of(before) && !continues(rising));
  return may_be_same ? Step::unknown_key : Step::new_key;
}

void Merger::slices_from_mark(const std::function<bool(Text)>& may_follow,
                              MergeInput& again) const {
  again.slices.clear();
  again.shared_prefix = shared_prefix_;
  for (const Leaf& leaf : std::span(leaves_.data(), count_)) {
    const RunCursor& cursor = leaf.cursor;
    const bool follows = may_follow && !cursor.at_end() && may_follow(cursor.key);
    const std::uint64_t start = leaf.mark == mark_ ? leaf.marked_offset : cursor.key_offset();
    const std::uint64_t end = follows ? cursor.slice().end : cursor.key_offset();
    if (start < end) again.slices.push_back({cursor.slice().run, start, end});
  }
}

void Merger::merge(const MergeInput& input, RunWriter& writer, const std::stop_token& stop) {
  for (Step step = open(input) ? Step::new_key : Step::end; step != Step::end; step = next()) {
    check_stop(stop);
    if (step == Step::same_key) {
      writer.add_with_same_key(value(), repeats());
    } else {
      writer.add(key(), value(), repeats());
    }
  }
}

}  // namespace millrace::detail
