// JSON Lines as a table. simdjson checks the whole of each line, wanted or not.

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

#include "formats/table/schema.hpp"

namespace millrace::detail {

namespace {

namespace dom = simdjson::dom;
using Kind = Layout::Kind;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

/// Parsing takes up to about so many times a line's length in memory.
constexpr std::size_t kParserOverhead = 8;
/// A parser that has grown past this is not kept.
constexpr std::size_t kKeptCapacity = std::size_t{1} << 20;

/// Converts the lines of one block.
class LineReader {
 public:
  LineReader(const Block& block, const Schema& schema, std::string& storage)
      : schema_(schema), longest_(block.memory / kParserOverhead), found_in_(schema.columns) {
    // No text is longer than it was with its quotes and escapes.
    storage.resize_and_overwrite(block.bytes.size() + kPadding,
                                 [](char*, std::size_t size) { return size; });
    free_ = storage.data();
  }

  /// If false, `problem` says why.
  bool read(Text line, dom::parser& parser, void* row) {
    line_ = line;
    if (line.size() > longest_) {
      return fail(
          fmt::format("this line of JSON is longer than {} bytes, the most that fits the "
                      "memory budget; give a larger --memory or fewer --threads",
                      longest_));
    }
    dom::element root;
    const simdjson::error_code error = parser.parse(line.data(), line.size(), false).get(root);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error != simdjson::SUCCESS || !root.is_object()) {
      return fail(fmt::format("{} is not one JSON object on one line{}{}", excerpt(line),
                              error != simdjson::SUCCESS ? ": " : "",
                              error != simdjson::SUCCESS ? simdjson::error_message(error) : ""));
    }
    return read_object(root.get_object().value_unsafe(), schema_.row, row);
  }

  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  [[gnu::cold]] bool fail(std::string problem) {
    problem_ = std::move(problem);
    return false;
  }

  bool read_object(dom::object object, const Column& record, void* to) {
    const std::size_t count = record.parts.size();
    const Column* const fields = record.parts.data();
    const std::uint64_t visit = ++objects_;
    std::size_t matched = 0;
    for (auto member = object.begin(), end = object.end(); member != end; ++member) {
      const Text key = member.key();
      for (std::size_t i = 0; i < count; ++i) {
        if (!equal_padded(key, fields[i].padded_name())) continue;
        const bool is_repeat = std::exchange(found_in_[fields[i].number], visit) == visit;
        if (!read_member(member.value(), record, i, is_repeat, to)) return false;
        ++matched;
        break;
      }
    }
    for (std::size_t i = 0; i < count && matched < count; ++i) {
      if (found_in_[fields[i].number] != visit && !read_other_spelling(object, record, i, to))
        return false;
    }
    return true;
  }

  bool read_member(dom::element value, const Column& record, std::size_t index, bool is_repeat,
                   void* to) {
    const Column& field = record.parts[index];
    if (is_repeat)
      return fail(fmt::format("column {}: {} has it twice", excerpt(field.path), excerpt(line_)));
    void* const address = field_of(*record.layout, to, index);
    // The usual fields, without a call.
    if (field.layout->kind == Kind::text && value.is_string()) return keep_text(value, address);
    return read_value(value, field, address);
  }

  bool keep_text(dom::element string, void* to) {
    const Text text = string.get_string().value_unsafe();
    *static_cast<Text*>(to) = {free_, text.size()};
    free_ = copy_padded(free_, text);
    return true;
  }

  bool read_other_spelling(dom::object object, const Column& record, std::size_t index, void* to) {
    const Column& field = record.parts[index];
    bool is_found = false;
    for (const auto [key, value] : object) {
      const auto is_another_field = [&](const Column& other) { return other.name == key; };
      if (!is_same_name(key, field.name) || std::ranges::any_of(record.parts, is_another_field))
        continue;
      if (!read_member(value, record, index, std::exchange(is_found, true), to)) return false;
    }
    if (is_found) return true;
    if (field.layout->kind == Kind::optional) {
      field.layout->clear(field_of(*record.layout, to, index));
    } else if (field.layout->kind == Kind::raw_record) {
      static_cast<RawRecord*>(field_of(*record.layout, to, index))->text = line_;
    } else {
      return fail(fmt::format("column {}: {} lacks it; make the field a std::optional",
                              excerpt(field.path), excerpt(line_)));
    }
    return true;
  }

  bool read_value(dom::element value, const Column& column, void* to) {
    using enum dom::element_type;
    const Layout& layout = *column.layout;
    const dom::element_type type = value.type();
    const Mismatch* mismatch = &kWrongType;
    if (layout.kind == Kind::raw_record) {
      static_cast<RawRecord*>(to)->text = line_;
      return true;
    }
    if (layout.kind == Kind::optional) {
      if (type == NULL_VALUE) {
        layout.clear(to);
        return true;
      }
      if (type != STRING || is_string(*layout.parts[0]))
        return read_value(value, column.parts[0], layout.add(to));
    }
    switch (type) {
      case STRING: {
        if (layout.kind == Kind::text) return keep_text(value, to);
        const Text text = value.get_string().value_unsafe();
        mismatch = convert_text(text, layout, to, schema_.notation);
        return mismatch == nullptr || fail(column.describe(text, *mismatch));
      }
      case INT64:
        mismatch = store_integer(value.get_int64().value_unsafe(), layout, to);
        break;
      case UINT64:
        mismatch = store_integer(value.get_uint64().value_unsafe(), layout, to);
        break;
      case DOUBLE:
        mismatch = store_double(value.get_double().value_unsafe(), layout, to);
        break;
      case NULL_VALUE:
        mismatch = &kNoValue;
        break;
      case BOOL:
        if (layout.kind != Kind::boolean) break;
        *static_cast<bool*>(to) = value.get_bool().value_unsafe();
        return true;
      case OBJECT:
        if (layout.kind != Kind::record) break;
        return read_object(value.get_object().value_unsafe(), column, to);
      case ARRAY:
        if (layout.kind != Kind::vector) break;
        return read_array(value.get_array().value_unsafe(), column, to);
      default:
        break;
    }
    return mismatch == nullptr || fail(column.describe(simdjson::minify(value), *mismatch));
  }

  bool read_array(dom::array array, const Column& column, void* to) {
    column.layout->clear(to);
    for (const dom::element element : array) {
      if (!read_value(element, column.parts[0], column.layout->add(to))) return false;
    }
    return true;
  }

  const Schema& schema_;
  std::size_t longest_;
  char* free_;
  Text line_;
  std::string problem_;
  std::uint64_t objects_ = 0;
  std::vector<std::uint64_t> found_in_;  // For each field, the latest object that had it.
};

class JsonTable final : public TableFile {
 public:
  explicit JsonTable(Schema schema) : schema_(std::move(schema)) {}

  void read(const Block& block, RowSink& sink) const override {
    thread_local dom::parser kept_parser;
    thread_local Records<Offset, Text> kept_lines;
    dom::parser& parser = kept_parser;
    Records<Offset, Text>& lines = kept_lines;
    lines.clear();
    TextInputFormat().parse(block, lines);
    if (lines.empty()) return;

    const RowSink::Rows records = sink.extend(lines.size());
    LineReader reader(block, schema_, sink.storage());
    std::vector<std::size_t> left_out;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      set_offset(records, i, lines[i].offset);
      if (lines[i].value.find_first_not_of(" \t") == Text::npos) {
        left_out.push_back(i);
      } else if (!reader.read(lines[i].value, parser, advance(records.row, i, records.stride))) {
        block.reject(lines[i].offset, reader.problem());
        left_out.push_back(i);
      }
    }
    if (!left_out.empty()) sink.remove(left_out);
    if (parser.capacity() > kKeptCapacity) parser = dom::parser();
  }

 private:
  Schema schema_;
};

}  // namespace

std::shared_ptr<const TableFile> open_json_lines(Schema schema) {
  return std::make_shared<const JsonTable>(std::move(schema));
}

}  // namespace millrace::detail
