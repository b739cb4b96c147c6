// Follows each page of the manual as a reader would. A `cpp` block must compile, and one that
// starts with `// NAME.cpp` is built as ./NAME. In a `console` block, each command after a `$` must
// succeed and print what stands below it.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <fstream>
#include <regex>
#include <set>

#include "support/shell.hpp"

namespace millrace::test {
namespace {

const std::filesystem::path kSource = MILLRACE_SOURCE_DIR;

std::vector<std::filesystem::path> pages() {
  std::vector<std::filesystem::path> found{kSource / "README.md", kSource / "CHANGELOG.md"};
  for (const auto& entry : std::filesystem::directory_iterator(kSource / "docs")) {
    if (entry.path().extension() == ".md") found.push_back(entry.path());
  }
  return found;
}

class Page : public ShellTest, public testing::WithParamInterface<std::filesystem::path> {
 protected:
  void compile(const std::vector<std::string>& block) {
    write("block.cpp", fmt::format("{}\n", fmt::join(block, "\n")));
    std::smatch name;
    const bool is_program = std::regex_match(block.at(0), name, std::regex(R"(// (\w+)\.cpp)"));
    EXPECT_EQ(is_program, read("block.cpp").contains("int main(")) << "a program needs a name";
    EXPECT_TRUE(succeeds(sh(MILLRACE_COMPILE " block.cpp " +
                            (is_program ? MILLRACE_LINK " -o " + name.str(1) : "-fsyntax-only"))));
    if (is_program) unused_.insert("./" + name.str(1));
  }

  void follow(const std::vector<std::string>& block) {
    for (auto line = block.begin(); line != block.end();) {
      ASSERT_THAT(*line, testing::StartsWith("$ "));
      std::string command = line->substr(2);
      while (command.ends_with('\\')) command += '\n' + *++line;
      std::string shown;
      for (++line; line != block.end() && !line->starts_with("$ "); ++line) shown += *line + '\n';
      EXPECT_EQ(output_of(command), shown) << command;
      std::erase_if(unused_, [&](const std::string& program) { return command.contains(program); });
    }
  }

  std::set<std::string> unused_;
};

TEST_P(Page, DoesWhatItShows) {
  for (const char* folder : {"data", "examples"})
    create_directory_symlink(kSource / folder, path(folder));
  create_directory(path("build"));
  create_directory_symlink(std::filesystem::path(MILLRACE_BIN_DIR), path("build/bin"));
  std::ifstream lines(GetParam());
  for (std::string fence; std::getline(lines, fence);) {
    if (fence != "```cpp" && fence != "```console") continue;
    std::vector<std::string> block;
    for (std::string line; std::getline(lines, line) && line != "```";) block.push_back(line);
    SCOPED_TRACE(block.at(0));
    fence == "```cpp" ? compile(block) : follow(block);
  }
  EXPECT_THAT(unused_, testing::IsEmpty()) << "these programs are never run";
}

TEST_P(Page, LinksToFilesAndHeadingsThatExist) {
  const std::string text = contents_of(GetParam());
  const std::regex link(R"(\]\(([\w./-]*)(#([\w-]+))?\))");
  for (std::sregex_iterator each(text.begin(), text.end(), link), end; each != end; ++each) {
    const auto target = each->length(1) == 0 ? GetParam() : GetParam().parent_path() / each->str(1);
    ASSERT_TRUE(std::filesystem::exists(target)) << each->str();
    if (each->length(3) == 0) continue;
    std::set<std::string> anchors;
    std::ifstream lines(target);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("##")) continue;
      std::string anchor;
      for (const unsigned char byte : line.substr(line.find(' ') + 1)) {
        if (std::isalnum(byte) != 0 || byte == '_') anchor += static_cast<char>(std::tolower(byte));
        if (byte == ' ' || byte == '-') anchor += '-';
      }
      anchors.insert(anchor);
    }
    EXPECT_THAT(anchors, testing::Contains(each->str(3))) << each->str();
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, testing::ValuesIn(pages()), [](const auto& page) {
  return std::regex_replace(page.param.stem().string(), std::regex("-"), "_");
});

TEST(Manual, TheReferenceHasEveryPublicTypeAndSetter) {
  const std::string reference = contents_of(kSource / "docs/reference.md");
  const std::regex declaration(
      R"((?:^(?:class|struct|enum class|using|concept)|^  Self) (\w+)\b[^;].*)");
  std::size_t names = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kSource / "include")) {
    const bool is_setters = entry.path().filename() == "job_setters.hpp";
    if (entry.path().native().contains("/include/millrace/detail/") && !is_setters) continue;
    bool is_detail = false;
    std::ifstream lines(entry.path());
    for (std::string line; entry.is_regular_file() && std::getline(lines, line);) {
      if (line.contains("namespace detail")) is_detail = line.ends_with('{');
      std::smatch name;
      if (is_detail || !std::regex_match(line, name, declaration) || (is_setters && line[0] != ' '))
        continue;
      EXPECT_TRUE(std::regex_search(reference, std::regex("`[\\w:]*\\b" + name.str(1) + "\\b")))
          << name.str(1);
      ++names;
    }
  }
  EXPECT_GT(names, 50U);
}

}  // namespace
}  // namespace millrace::test
