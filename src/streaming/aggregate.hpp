#pragma once

#include <millrace/reducer.hpp>

#include "streaming/key_fields.hpp"
#include "streaming/role.hpp"

namespace millrace::streaming {

/// Hadoop's `aggregate`: the key `TYPE:ID` says how to fold its values. As a reducer it writes
/// `ID` and the result; as a combiner, the same key with fewer values.
class Aggregator : public Reducer<Text, Text, Text, Text> {
 public:
  static constexpr bool stateless = true;

  Aggregator(SortKeys keys, Role role) : keys_(std::move(keys)), role_(role) {}
  void reduce(Text stored, Values values, Context& context) override;

 private:
  SortKeys keys_;
  Role role_;
};

}  // namespace millrace::streaming
