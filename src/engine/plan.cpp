#include <boost/core/demangle.hpp>

#include <millrace/detail/plan.hpp>
#include <millrace/detail/stage/hooks.hpp>

namespace millrace::detail {

Plan::Plan() = default;
Plan::Plan(const Plan& other) = default;
Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(const Plan& other) = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

InputSpec& Plan::add_input(std::shared_ptr<const Framing> format, const MapStage& its_mapper) {
  InputSpec& input = other_inputs.emplace_back();
  input.format = std::move(format);
  input.mapper = its_mapper;
  return input;
}

void Plan::set_mapper(const MapStage& stage, const Partitioner& by_hash,
                      const ReduceStage& identity) noexcept {
  mapper = stage;
  if (partitioner.kind != Partitioner::Kind::total_order) partitioner = by_hash;
  reducer = identity;
}

void Plan::set_combiner(const CombineStage& stage, bool is_also_the_reducer) {
  combiner = stage;
  order.breaks_ties = true;
  if (!is_also_the_reducer) return;
  reducer = combiner.sorted;
  // A combiner has to allow any number of instances, each with any of the keys.
  reducer.stateless = !combiner.writes_late;
  reducer.ignores_grouping = true;
}

bool declares_stateless(const std::type_info& owner, const std::type_info& named_member) {
  const std::string member = boost::core::demangle(named_member.name());
  return member.contains('&' + boost::core::demangle(owner.name()) + "::stateless");
}

}  // namespace millrace::detail
