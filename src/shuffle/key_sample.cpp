#include "shuffle/key_sample.hpp"

#include <xxhash.h>

namespace millrace::detail {

namespace {

constexpr std::size_t kKeysPerPartition = 16;
constexpr std::size_t kFewestKeys = 4096;
constexpr std::size_t kLongestKey = 512;

}  // namespace

KeySample::KeySample(const Order& order, std::size_t partitions)
    : order_(order),
      partitions_(partitions),
      most_keys_(std::max(kFewestKeys, kKeysPerPartition * partitions)) {}

void KeySample::add(Text key) {
  // The start of a key bounds a partition just as well, but a comparator could not decode it.
  if (key.size() > kLongestKey && !order_.is_by_bytes()) return;
  key = order_.group_start(key).substr(0, kLongestKey);
  const std::uint64_t hash = XXH3_64bits(key.data(), key.size());
  if (hash > greatest_hash_) return;
  keys_.try_emplace(hash, key);
  if (keys_.size() > most_keys_) keys_.erase(std::prev(keys_.end()));
  if (keys_.size() == most_keys_) greatest_hash_ = keys_.rbegin()->first;
}

void KeySample::add(const KeySample& other) {
  keys_.insert(other.keys_.begin(), other.keys_.end());
  while (keys_.size() > most_keys_) keys_.erase(std::prev(keys_.end()));
}

std::vector<Bound> KeySample::bounds() const {
  std::vector<Text> sorted;
  for (const auto& entry : keys_) sorted.emplace_back(entry.second);
  std::stable_sort(sorted.begin(), sorted.end(),
                   [this](Text a, Text b) { return order_.key_less(a, b); });
  std::vector<Bound> bounds(partitions_ + 1, Bound{1, {}});
  bounds[0] = {};
  for (std::size_t i = 1; i < partitions_ && !sorted.empty(); ++i) {
    bounds[i] = {0, std::string(sorted[i * sorted.size() / partitions_])};
  }
  return bounds;
}

}  // namespace millrace::detail
