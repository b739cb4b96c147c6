// What must compile, and what must not.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <span>

#include "support/shell.hpp"

namespace millrace::test {
namespace {

class Compiler : public ShellTest {
 protected:
  /// Both compilers find the precompiled header by its name.
  Compiler() {
    write("library.hpp", "#include <millrace/millrace.hpp>\n");
    output_of(command_ + " -x c++-header library.hpp -o library.hpp.gch");
  }

  [[nodiscard]] Outcome check(const std::filesystem::path& file, std::string_view flags) const {
#ifdef __clang__
    constexpr std::string_view kOnlyMessages = "-fno-caret-diagnostics -ferror-limit=0";
#else
    constexpr std::string_view kOnlyMessages = "-fno-diagnostics-show-caret";
#endif
    return sh(fmt::format("{} -include library.hpp -fsyntax-only {} {} '{}'", command_,
                          kOnlyMessages, flags, file.string()));
  }

  const std::filesystem::path source_ = MILLRACE_SOURCE_DIR;
  const std::string command_ =
      "'" MILLRACE_CXX "' -std=c++23 -Werror -I '" MILLRACE_SOURCE_DIR "/include'";
};

TEST_F(Compiler, RefusesEachMistakeWithItsOwnSentenceFirst) {
  const std::filesystem::path file = source_ / "tests/compile/mistakes.cpp";
  EXPECT_TRUE(succeeds(check(file, "")));

  // What all of them need, and then each mistake with its message.
  constexpr std::string_view kMark = "// error: ";
  std::vector<std::pair<std::string, std::string>> pieces(1);
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kMark)) pieces.emplace_back("", line.substr(kMark.size()));
    pieces.back().first += line + '\n';
  }
  ASSERT_GT(pieces.size(), 1U);
  for (const auto& [code, message] : std::span(pieces).subspan(1)) {
    write("mistake.cpp", pieces.front().first + code);
    const std::string errors = check(path("mistake.cpp"), "-DMISTAKES").err;
    const std::size_t first = std::min(errors.find("error: "), errors.size());
    EXPECT_THAT(errors.substr(first, errors.find('\n', first) - first),
                testing::HasSubstr(message));
  }
}

TEST_F(Compiler, RefusesAStructWithAMemberThatItsFieldsLeaveOut) {
  for (const std::string_view definition : {
           "struct S { int a, b; MILLRACE_FIELDS(a ALSO(b)) };",
           "class S { int a = 0, b = 0; public: S() = default; MILLRACE_FIELDS(a ALSO(b)) };",
           "struct B { int a; }; struct S : B { int b; MILLRACE_FIELDS(b ALSO(a)) };",
           "struct B { int a; MILLRACE_FIELDS(a) }; struct S : B { ONLY_IF_WRONG(int b;) };",
       }) {
    write("struct.cpp",
          fmt::format("#include <millrace/context.hpp>\n{}\n"
                      "void f(millrace::Context<int, S>& context) {{ context.write(0, S()); }}",
                      definition));
    EXPECT_TRUE(succeeds(check(path("struct.cpp"), "'-DALSO(x)=,x' '-DONLY_IF_WRONG(x)='")))
        << definition;
    EXPECT_TRUE(fails(check(path("struct.cpp"), "'-DALSO(x)=' '-DONLY_IF_WRONG(x)=x'"), 1,
                      "MILLRACE_FIELDS must name every member"))
        << definition;
  }
}

}  // namespace
}  // namespace millrace::test
