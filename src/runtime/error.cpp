#include <millrace/error.hpp>

namespace millrace {

std::string JobError::describe(const Place& place) {
  std::string text;
  const auto add = [&](const std::string& part) {
    if (!part.empty()) text += (text.empty() ? "" : ", ") + part;
  };
  add(place.task);
  add(place.file.native() == "-" ? "standard input" : place.file.native());
  if (place.offset) add("offset " + std::to_string(*place.offset));
  return text.empty() ? text : text + ": ";
}

}  // namespace millrace
