#include <charconv>

#include <millrace/detail/codec/print.hpp>

namespace millrace::detail {

namespace {

void print_digits(Buffer& out, std::integral auto number) {
  constexpr std::size_t kLongestInteger = 20;
  char* at = out.room(kLongestInteger);
  out.end_at(std::to_chars(at, at + kLongestInteger, number).ptr);
}

}  // namespace

void print_integer(Buffer& out, std::int64_t number) { print_digits(out, number); }
void print_integer(Buffer& out, std::uint64_t number) { print_digits(out, number); }

}  // namespace millrace::detail
