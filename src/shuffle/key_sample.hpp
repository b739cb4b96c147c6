#pragma once

#include <map>

#include "shuffle/order.hpp"

namespace millrace::detail {

/// Samples keys for total order. It keeps the distinct keys with the least hashes, which are the
/// same whichever threads saw them and however often they were combined.
class KeySample {
 public:
  KeySample(const Order& order, std::size_t partitions);

  void add(Text key);
  void add(const KeySample& other);

  /// Where each partition starts, and then where the last ends.
  [[nodiscard]] std::vector<Bound> bounds() const;

 private:
  const Order& order_;
  std::size_t partitions_;
  std::size_t most_keys_;
  std::map<std::uint64_t, std::string> keys_;
  std::uint64_t greatest_hash_ = ~std::uint64_t{0};
};

}  // namespace millrace::detail
