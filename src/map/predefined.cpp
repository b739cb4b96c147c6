#include <fmt/format.h>
#include <re2/re2.h>

#include <stdexcept>

#include <millrace/predefined.hpp>

namespace millrace {

class RegexMapper::Matcher {
 public:
  Matcher(const std::string& pattern, int group) : regex_(pattern, RE2::Quiet), group_(group) {
    if (!regex_.ok()) {
      throw std::invalid_argument(fmt::format("bad pattern {:?}: {}", pattern, regex_.error()));
    }
    if (group < 0 || group > regex_.NumberOfCapturingGroups()) {
      throw std::invalid_argument(fmt::format("the pattern {:?} has no group {}", pattern, group));
    }
    groups_.resize(static_cast<std::size_t>(group) + 1);
  }

  [[nodiscard]] bool is_for(const std::string& pattern, int group) const {
    return regex_.pattern() == pattern && group_ == group;
  }

  void write_matches(Text line, Context& context) {
    const re2::StringPiece text(line.empty() ? "" : line.data(), line.size());
    std::size_t from = 0;
    while (from <= line.size() &&
           regex_.Match(text, from, line.size(), RE2::UNANCHORED, groups_.data(), group_ + 1)) {
      const re2::StringPiece& wanted = groups_.back();
      if (wanted.data() != nullptr) context.write(Text(wanted.data(), wanted.size()), 1);
      from = static_cast<std::size_t>(groups_[0].data() - text.data()) + groups_[0].size();
      if (!groups_[0].empty()) continue;
      do {  // After an empty match, move on by one character.
        ++from;
      } while (from < line.size() && (line[from] & 0xc0) == 0x80);
    }
  }

 private:
  RE2 regex_;
  int group_;
  std::vector<re2::StringPiece> groups_;
};

RegexMapper::RegexMapper() = default;
RegexMapper::RegexMapper(std::string pattern, int group)
    : pattern_(std::move(pattern)), group_(group) {}
RegexMapper::~RegexMapper() = default;

void RegexMapper::setup(Context& context) {
  if (!pattern_) {
    pattern_ = context.configuration().get("mapreduce.mapper.regex");
    group_ = context.configuration().get("mapreduce.mapper.regexmapper..group", 0);
  }
  // Compiling costs more than a small file, and threads that share an RE2 contend on its lock.
  thread_local std::shared_ptr<Matcher> latest;
  if (!latest || !latest->is_for(*pattern_, group_)) {
    latest = std::make_shared<Matcher>(*pattern_, group_);
  }
  matcher_ = latest;
}

void RegexMapper::map(Offset /*offset*/, Text line, Context& context) {
  if (!matcher_) RegexMapper::setup(context);  // A subclass's setup need not call ours.
  matcher_->write_matches(line, context);
}

void detail::throw_sum_overflow(std::size_t bits) {
  throw std::overflow_error(
      fmt::format("the sum overflows {} bits{}", bits, bits < 64 ? "; use LongSumReducer" : ""));
}

}  // namespace millrace
