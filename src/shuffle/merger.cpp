#include "shuffle/merger.hpp"

namespace millrace::detail {

std::uint64_t MergeInput::bytes() const {
  std::uint64_t total = 0;
  for (const RunSlice& slice : slices) total += slice.end - slice.start;
  return total;
}

inline Merger::Node Merger::node_of(std::size_t index, bool ended) const {
  if (ended) [[unlikely]] {
    return {~std::uint64_t{0}, ~std::uint64_t{0} << 32 | kEnded | index};
  }
  if (!order_.is_by_bytes()) [[unlikely]] {
    return {0, kLong | index};
  }
  const Text key = leaves_[index].cursor.key;
  const char* bytes = key.data() + shared_prefix_;
  const std::size_t size = key.size() - shared_prefix_;
  const std::size_t second = std::clamp<std::size_t>(size, 8, kKeyBytes) - 8;
  const std::uint64_t length = size > kKeyBytes ? kLong : size << kIndexBits;
  return {leading_bytes(bytes, size), leading_bytes(bytes + 8, second) | length | index};
}

template <bool MayTie>
inline bool Merger::wins(const Node& a, const Node& b) const {
  if (MayTie && ((a.high ^ b.high) | ((a.low ^ b.low) >> kIndexBits) | (~b.low & kLong)) == 0)
      [[unlikely]] {
    return wins_by_whole_key(a.low & kIndexMask, b.low & kIndexMask);
  }
  return (__uint128_t{a.high} << 64 | a.low) < (__uint128_t{b.high} << 64 | b.low);
}

bool Merger::wins_by_whole_key(std::size_t a, std::size_t b) const {
  const Text first = leaves_[std::min(a, b)].cursor.key;
  const Text second = leaves_[std::max(a, b)].cursor.key;
  if (!order_.is_by_bytes()) return order_.less(second, first) == (a > b);
  const std::size_t same = common_prefix_padded(first, second, shared_prefix_ + kKeyBytes);
  const auto rank = [same](Text key) { return same < key.size() ? 1 + (key[same] & 0xff) : 0; };
  return (rank(second) < rank(first)) == (a > b);
}

Merger::Node Merger::build(std::size_t position) {
  if (position >= count_) {
    const std::size_t index = position - count_;
    const Node node = node_of(index, leaves_[index].cursor.at_end());
    lengths_seen_ |= node.low;
    return node;
  }
  const Node left = build(2 * position);
  const Node right = build(2 * position + 1);
  const bool left_wins = wins<true>(left, right);
  losers_[position] = left_wins ? right : left;
  return left_wins ? left : right;
}

bool Merger::open(const MergeInput& input) {
  count_ = input.slices.size();
  if (count_ == 0) return false;
  if (leaves_.size() < count_) leaves_.resize(count_);
  losers_.resize(count_);
  lengths_seen_ = 0;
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
  return (winner_.low & kEnded) == 0;
}

template <bool MayTie>
[[gnu::always_inline]] inline Merger::Node Merger::play_up(Node rising, std::size_t index) {
  Node* const losers = losers_.data();
  for (std::size_t position = (count_ + index) / 2; position > 0; position /= 2) {
    const Node waiting = losers[position];
    // Swaps by masks: who wins is a coin toss that a branch would lose half the time.
    const std::uint64_t swap = 0 - static_cast<std::uint64_t>(wins<MayTie>(rising, waiting));
    const std::uint64_t high = (waiting.high ^ rising.high) & swap;
    const std::uint64_t low = (waiting.low ^ rising.low) & swap;
    losers[position].high = rising.high ^ high;
    losers[position].low = rising.low ^ low;
    rising = {waiting.high ^ high, waiting.low ^ low};
  }
  return rising;
}

Step Merger::replace_top(bool ended) {
  const Node before = winner_;
  const std::size_t index = before.low & kIndexMask;
  Node rising = node_of(index, ended);
  lengths_seen_ |= rising.low;
  rising =
      (lengths_seen_ & kLong) != 0 ? play_up<true>(rising, index) : play_up<false>(rising, index);
  winner_.high = rising.high;
  winner_.low = rising.low;
  top_ = &leaves_[rising.low & kIndexMask];

  if ((rising.low & kEnded) != 0) return Step::end;
  if (((rising.high ^ before.high) | ((rising.low ^ before.low) >> kIndexBits)) != 0) {
    return Step::new_key;
  }
  return (rising.low & kLong) != 0 ? Step::unknown_key : Step::same_key;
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
