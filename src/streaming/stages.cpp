#include "streaming/stages.hpp"

#include <fmt/format.h>

#include <utility>

#include <millrace/detail/current_block.hpp>

#include "streaming/keys.hpp"
#include "streaming/script_run.hpp"

namespace millrace::streaming {
namespace {

/// A NullWritable, as a script that is given one sees it.
constexpr Text kNull = "(null)";

/// Tells the engine that keys inside `padded` may be read in whole words, which spares it a stall
/// on each one that it has just copied.
class PaddedScope {
 public:
  explicit PaddedScope(Text padded)
      : outer_(std::exchange(detail::current_block, {padded.data(), padded.size()})) {}
  PaddedScope(const PaddedScope&) = delete;
  PaddedScope& operator=(const PaddedScope&) = delete;
  ~PaddedScope() { detail::current_block = {outer_.data, outer_.size}; }

 private:
  detail::CurrentBlock outer_;
};

/// Cuts a script's lines into records, and writes them.
class OutputParser {
 public:
  OutputParser(Context<Text, Text>& context, const LineLayout& layout, SortKeys keys)
      : context_(context), layout_(layout), keys_(std::move(keys)) {}

  void operator()(Text bytes) {
    const PaddedScope padded(bytes);
    lines_.clear();
    TextInputFormat().parse({.bytes = bytes, .header = {}}, lines_);
    if (layout_.output_is_key_only) {
      for (const auto& record : lines_) context_.write(keys_.encode(record.value), kNull);
      return;
    }
    const std::size_t separator_size = layout_.output_separator.size();
    for (const auto& record : lines_) {
      const Text line = record.value;
      std::size_t end = find_separator(line, 0);
      for (std::size_t field = 1; field < layout_.key_fields && end != Text::npos; ++field) {
        end = find_separator(line, end + separator_size);
      }
      const Text value = line.substr(end == Text::npos ? line.size() : end + separator_size);
      context_.write(keys_.encode(line.substr(0, end)), value);
    }
  }

 private:
  [[nodiscard]] std::size_t find_separator(Text line, std::size_t from) const {
    const Text separator = layout_.output_separator;
    return separator.size() == 1 ? line.find(separator[0], from) : line.find(separator, from);
  }

  Context<Text, Text>& context_;
  const LineLayout& layout_;
  SortKeys keys_;
  Records<Offset, Text> lines_;
};

/// Calls `use` with the key as text.
auto with_text(Text key, auto use) { return use(key); }
auto with_text(Offset key, auto use) {
  const fmt::format_int digits(key);
  return use(Text(digits.data(), digits.size()));
}

}  // namespace

template <class Key>
void PipeMapper<Key>::run(Context& context) {
  if (context.reducers() == 0) keys_ = SortKeys();
  if (!command_) {
    while (context.next_key_value()) {
      with_text(context.current_key(),
                [&](Text key) { context.write(keys_.encode(key), context.current_value()); });
    }
    return;
  }
  const LineLayout layout(context.configuration(), Role::mapper);
  OutputParser parser(context, layout, keys_);
  ScriptRun script(*command_, Role::mapper, context, std::ref(parser));
  const auto feed_with_key = [&](Text key) {
    if (layout.input_is_key_only) return script.feed(key);
    return script.feed(key, Text(layout.input_separator), context.current_value());
  };
  const bool feeds_values = ignores_key_ && !layout.input_is_key_only;
  for (bool wanted = true; wanted && context.next_key_value();) {
    wanted = feeds_values ? script.feed(context.current_value())
                          : with_text(context.current_key(), feed_with_key);
  }
  script.finish();
}

template class PipeMapper<Offset>;
template class PipeMapper<Text>;

void PipeReducer::run(Context& context) {
  const LineLayout layout(context.configuration(), role_);
  OutputParser parser(context, layout, role_ == Role::combiner ? keys_ : SortKeys());
  ScriptRun script(*command_, role_, context, std::ref(parser));
  const Text separator = layout.input_separator;
  for (bool wanted = true; wanted && context.next_key();) {
    const Text key = keys_.decode(context.current_key());
    for (const Text value : context.values()) {
      wanted = layout.input_is_key_only ? script.feed(key) : script.feed(key, separator, value);
      if (!wanted) break;
    }
  }
  script.finish();
}

void ScriptMapper::run(Context& context) {
  const bool ignores_key = context.configuration().get("stream.map.input.ignoreKey", true);
  PipeMapper<Offset>(script_.command_, {}, ignores_key).run(context);
}

void ScriptReducer::run(Context& context) {
  PipeReducer(script_.command_, {}, Role::reducer).run(context);
}

}  // namespace millrace::streaming
