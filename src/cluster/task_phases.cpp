#include "cluster/task_phases.hpp"

#include "map/map_phase.hpp"
#include "reduce/reduce_phase.hpp"

namespace millrace::detail {

namespace {

Counters counters_of(Execution& execution, const Output& output) {
  Counters counters = execution.take_result().counters;
  output.count_bytes(counters);
  return counters;
}

}  // namespace

Counters run_map_task(Execution& execution, const Splits& splits, Output& output,
                      const PieceSink& send) {
  std::optional<Shuffle> shuffle;
  if (execution.settings.reducers > 0) shuffle.emplace(execution, Combining::when_it_pays);
  run_map_phase(execution, splits, Coverage::everything, shuffle ? &*shuffle : nullptr, output);
  if (shuffle) {
    shuffle->finish();
    export_pieces(*shuffle, send);
  }
  return counters_of(execution, output);
}

Counters run_reduce_task(Execution& execution, std::size_t partition, Output& output,
                         const std::function<void(PieceImporter&)>& receive) {
  Shuffle shuffle(execution, Combining::when_it_pays);
  {
    PieceImporter importer(shuffle, partition);
    receive(importer);
    importer.end_run();
  }
  shuffle.finish();
  run_reduce_phase(shuffle, output, partition);

  Counters counters = counters_of(execution, output);
  // The map tasks have counted these.
  counters.counter(Counters::kFramework, "Map output materialized bytes") = {};
  return counters;
}

}  // namespace millrace::detail
