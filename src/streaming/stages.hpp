#pragma once

// The mappers and reducers of `make_job`. Between them, keys have the prefix of `SortKeys`.

#include "streaming/command.hpp"
#include "streaming/key_fields.hpp"
#include "streaming/role.hpp"

namespace millrace::streaming {

/// Maps input keyed by an `Offset` or by `Text`. Without a command it is Hadoop's IdentityMapper.
template <class Key>
class PipeMapper : public Mapper<Key, Text, Text, Text> {
 public:
  using Context = MapContext<Key, Text, Text, Text>;

  PipeMapper(std::shared_ptr<const Command> command, SortKeys keys, bool ignores_key)
      : command_(std::move(command)), keys_(std::move(keys)), ignores_key_(ignores_key) {}
  void run(Context& context) override;

 private:
  std::shared_ptr<const Command> command_;
  SortKeys keys_;
  bool ignores_key_;
};

extern template class PipeMapper<Offset>;
extern template class PipeMapper<Text>;

class PipeReducer : public Reducer<Text, Text, Text, Text> {
 public:
  PipeReducer(std::shared_ptr<const Command> command, SortKeys keys, Role role)
      : command_(std::move(command)), keys_(std::move(keys)), role_(role) {}
  void run(Context& context) override;

 private:
  std::shared_ptr<const Command> command_;
  SortKeys keys_;
  Role role_;
};

/// For a script that carries nothing from one key to the next: several run at once.
class StatelessPipeReducer : public PipeReducer {
 public:
  static constexpr bool stateless = true;

  using PipeReducer::PipeReducer;
};

class IdentityReducer : public Reducer<Text, Text, Text, Text> {
 public:
  static constexpr bool stateless = true;

  explicit IdentityReducer(SortKeys keys) : keys_(std::move(keys)) {}

  void reduce(Text stored, Values values, Context& context) override {
    const Text key = keys_.decode(stored);
    for (const Text value : values) context.write(key, value);
  }

 private:
  SortKeys keys_;
};

}  // namespace millrace::streaming
