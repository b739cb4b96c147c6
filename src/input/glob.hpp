#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace millrace::detail {

/// Whether directories and wildcards pass over this name, as Hadoop's do.
inline bool is_hidden(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.');
}

/// The existing paths that `input` names: itself if it exists, or else the matches of a comma list
/// of Hadoop globs. Throws `missing_input` if any item or `{a,b}` alternative matches nothing.
std::vector<std::string> expand_input(const std::string& input);

}  // namespace millrace::detail
