#include "input/glob.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <clocale>
#include <filesystem>
#include <set>

#include <millrace/error.hpp>

#include "io/directory.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool exists(const std::string& path) { return link_status(path).has_value(); }

bool is_directory(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_directory(path, absent);
}

bool has_wildcards(std::string_view text) { return text.find_first_of("*?[\\") != kNowhere; }

/// The first `wanted` from `start` on that is neither escaped nor inside braces.
std::size_t find_outside_braces(std::string_view text, char wanted, std::size_t start = 0) {
  std::size_t depth = 0;
  for (std::size_t i = start; i < text.size(); ++i) {
    if (text[i] == wanted && depth == 0) return i;
    if (text[i] == '{') ++depth;
    if (text[i] == '}' && depth > 0) --depth;
    if (text[i] == '\\') ++i;
  }
  return kNowhere;
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> items;
  for (;;) {
    const std::size_t comma = find_outside_braces(text, ',');
    items.emplace_back(text.substr(0, comma));
    if (comma == kNowhere) return items;
    text.remove_prefix(comma + 1);
  }
}

/// `?` and `[é]` stand for a character, not a byte, whatever the program's locale.
bool matches(const std::string& pattern, const std::string& name) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int result = ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD);
  uselocale(before);
  return result == 0;
}

/// Adds the paths under `directory` that match `pattern`, which has no braces.
void match_components(const std::string& directory, std::string_view pattern,
                      std::vector<std::string>& found) {
  const std::size_t slash = pattern.find('/');
  const std::string component(pattern.substr(0, slash));
  const std::string_view rest = slash == kNowhere ? "" : pattern.substr(slash + 1);
  const auto accept = [&](const std::string& path) {
    if (slash == kNowhere) {
      found.push_back(path);
    } else if (is_directory(path)) {
      match_components(path + '/', rest, found);
    }
  };

  if (exists(directory + component)) return accept(directory + component);
  if (!has_wildcards(component)) return;
  for (const std::string& name : names_in(directory)) {
    const bool passed_over = rest.empty() && is_hidden(name) && !is_hidden(component);
    if (!passed_over && matches(component, name)) accept(directory + name);
  }
}

[[noreturn]] void throw_missing(const std::string& path) {
  if (path.empty()) throw JobError("an input path is empty", JobError::Kind::missing_input);
  throw JobError(has_wildcards(path) ? "no input matches this pattern" : "input does not exist",
                 JobError::Kind::missing_input, {{}, path, {}});
}

/// The length of the leading directories that exist, whatever characters they hold.
std::size_t literal_prefix_size(const std::string& glob) {
  std::size_t size = 0;
  for (std::size_t slash = glob.find('/'); slash != kNowhere; slash = glob.find('/', size)) {
    if (!exists(glob.substr(0, slash + 1))) break;
    size = slash + 1;
  }
  return size;
}

void match_glob(const std::string& glob, std::set<std::string>& paths) {
  if (exists(glob)) {
    paths.insert(glob);
    return;
  }
  const std::size_t literal = literal_prefix_size(glob);
  const std::size_t open = find_outside_braces(glob, '{', literal);
  const std::size_t close = open == kNowhere ? kNowhere : find_outside_braces(glob, '}', open + 1);
  if (close != kNowhere) {
    for (const std::string& choice : split_at_commas(glob.substr(open + 1, close - open - 1))) {
      match_glob(glob.substr(0, open) + choice + glob.substr(close + 1), paths);
    }
    return;
  }
  std::vector<std::string> found;
  match_components(glob.substr(0, literal), std::string_view(glob).substr(literal), found);
  if (found.empty()) throw_missing(glob);
  paths.insert(found.begin(), found.end());
}

}  // namespace

std::vector<std::string> expand_input(const std::string& input) {
  if (exists(input)) return {input};
  // A comma in the name of an existing directory does not start a list.
  const std::size_t literal = literal_prefix_size(input);
  std::vector<std::string> globs = split_at_commas(std::string_view(input).substr(literal));
  globs.front().insert(0, input, 0, literal);

  std::vector<std::string> paths;
  for (const std::string& glob : globs) {
    std::set<std::string> matched;
    try {
      match_glob(glob, matched);
    } catch (const JobError& error) {
      if (error.kind() != JobError::Kind::missing_input || error.file().native() == input) throw;
      throw JobError(error.problem() + " (as part of '" + input + "')", error.kind(),
                     {{}, error.file(), {}});
    }
    paths.insert(paths.end(), matched.begin(), matched.end());
  }
  return paths;
}

}  // namespace millrace::detail
