#pragma once

#include <concepts>
#include <vector>

#include <millrace/detail/shared.hpp>
#include <millrace/detail/stage/group_source.hpp>

namespace millrace::detail {

/// Where one pass over a group stands, whatever the type of its values.
struct PassCursor {
  RecordPass* pass = nullptr;
  std::size_t moves = 0;
  std::size_t holders = 0;
};

/// The cursors of a group's passes after the first. One that no iterator holds is used again.
class FurtherPasses {
 public:
  FurtherPasses() noexcept;
  FurtherPasses(const FurtherPasses&) = delete;
  FurtherPasses& operator=(const FurtherPasses&) = delete;
  ~FurtherPasses();

  /// All calls on one object name the same `Cursor`.
  template <std::derived_from<PassCursor> Cursor>
  Cursor& start(GroupSource& groups) {
    return static_cast<Cursor&>(start(groups, [](Shared& owner) -> PassCursor& {
      owner = Shared::make<Cursor>();
      return owner.as<Cursor>();
    }));
  }

 private:
  struct Pass;

  PassCursor& start(GroupSource& groups, PassCursor& (*make)(Shared& owner));

  std::vector<Pass> passes_;
};

}  // namespace millrace::detail
