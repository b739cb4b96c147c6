#include <algorithm>

#include <millrace/detail/stage/further_passes.hpp>

namespace millrace::detail {

struct FurtherPasses::Pass {
  Shared owner;
  PassCursor* cursor = nullptr;
  std::unique_ptr<RecordPass> replay;
};

FurtherPasses::FurtherPasses() noexcept = default;
FurtherPasses::~FurtherPasses() = default;

PassCursor& FurtherPasses::start(GroupSource& groups, PassCursor& (*make)(Shared& owner)) {
  auto idle =
      std::ranges::find_if(passes_, [](const Pass& pass) { return pass.cursor->holders == 0; });
  if (idle == passes_.end()) {
    Pass pass;
    pass.cursor = &make(pass.owner);
    idle = passes_.insert(idle, std::move(pass));
  }
  groups.replay(idle->replay);
  idle->cursor->pass = idle->replay.get();
  return *idle->cursor;
}

}  // namespace millrace::detail
