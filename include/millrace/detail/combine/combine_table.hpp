#pragma once

#include <span>

#include <millrace/detail/codec/value_codec.hpp>
#include <millrace/detail/combine/key_queue.hpp>
#include <millrace/detail/combine/key_table.hpp>
#include <millrace/detail/shared.hpp>
#include <millrace/detail/task.hpp>

namespace millrace::detail {

/// One worker's table of keys and what has been combined under each. It outlives splits, and
/// empties into the task's sink when full. `Aggregator` says what a slot holds (`Cell`) and how to
/// `start` it, `fold` a value or `merge` another cell into it, and `finish` it.
template <class V, class Aggregator>
class CombineTable final : public BatchedTable<V> {
  using Entry = typename BatchedTable<V>::Entry;
  static constexpr std::size_t kLead = BatchedTable<V>::kLead;

  struct Slot {
    PackedKey key;
    typename Aggregator::Cell cell;
  };

 public:
  CombineTable(Task& task, const TableOptions& options, const Shared& combiner)
      : BatchedTable<V>(options, sizeof(Slot)),
        task_(task),
        aggregator_(task, options.limits.memory / 8, combiner) {}

 private:
  using AnyTable::bypass_;
  using AnyTable::keys_;

  void fold_queued() override {
    fold_batch();
    fold_long_batch();
  }

  [[gnu::noinline]] void fold_batch() override {
    const std::span<Entry> batch(this->entries.data(), std::exchange(this->queued, 0));
    task_.in_engine([&] {
      for (std::size_t i = 0; task_.witness != nullptr && i < batch.size(); ++i) {
        pass_to(*task_.witness, batch[i].key.short_bytes(), batch[i].value);
      }
      if (bypass_ == 0) return fold_short(batch);
      for (const Entry& entry : batch) bypass(entry.key.short_bytes(), entry.value);
    });
  }

  /// A pipeline: a key's link is fetched, later the slot it leads to, and later still it is folded.
  /// The first two stages run on past the batch, over stale entries, which does no harm.
  void fold_short(std::span<Entry> batch) {
    const KeyTable::View view = keys_.view();
    Slot* const slots = keys_.template slots<Slot>();
    const auto fetch_link = [&](Entry& entry) {
      entry.hash = entry.key.short_hash(view.seed);
      __builtin_prefetch(view.home(entry.hash));
    };
    const auto fetch_slot = [&](Entry& entry) {
      entry.slot = slots + view.likely_slot(entry.hash);
      __builtin_prefetch(entry.slot);
      // Slots of other sizes often lie across two cache lines.
      if constexpr (sizeof(Slot) > 32)
        __builtin_prefetch(static_cast<char*>(entry.slot) + sizeof(Slot) - 1);
    };
    std::for_each_n(batch.data(), 2 * kLead, fetch_link);
    std::for_each_n(batch.data(), kLead, fetch_slot);
    for (Entry& entry : batch) {
      fetch_link((&entry)[2 * kLead]);
      fetch_slot((&entry)[kLead]);
      auto* slot = static_cast<Slot*>(entry.slot);
      if (!(slot->key == entry.key)) [[unlikely]] {
        const KeyTable::Found found = keys_.find_or_add(entry.key);
        slot = slots + found.slot;
        if (found.is_new) {
          Aggregator::start(slot->cell, entry.value);
          continue;
        }
      }
      aggregator_.fold(slot->cell, entry.value, [&] { return entry.key.short_bytes(); });
    }
    after_folding(batch.size());
  }

  void push_long(Text key, V value) override {
    task_.in_engine([&] {
      if (task_.witness != nullptr) pass_to(*task_.witness, key, value);
      if (bypass_ > 0 || key.size() > KeyTable::kLongestKey) return bypass(key, value);
      const std::size_t place = keys_.queue_long(key);
      long_values_[place] = value;
      if (place + 1 == KeyTable::kLongBatch) fold_long_batch();
    });
  }

  [[gnu::noinline]] void fold_long_batch() {
    const std::span<const KeyTable::Found> batch = keys_.find_or_add_queued();
    Slot* const slots = keys_.template slots<Slot>();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Slot& slot = slots[batch[i].slot];
      if (batch[i].is_new) {
        Aggregator::start(slot.cell, long_values_[i]);
      } else {
        aggregator_.fold(slot.cell, long_values_[i], [&] { return keys_.bytes_of(slot.key); });
      }
    }
    after_folding(batch.size());
  }

  void bypass(Text key, const V& value) {
    bypass_ -= bypass_ > 0 ? 1 : 0;
    pass_to(*task_.records, key, value);
  }

  [[gnu::noinline]] void pass_to(RecordSink& sink, Text key, const V& value) {
    sink.add(key, value_bytes(value, encoded_value_));
  }

  void after_folding(std::size_t count) {
    task_.records_read += count;
    if (keys_.must_empty_after(count)) this->make_empty();
  }

  void settle() override {
    if constexpr (requires { aggregator_.is_settled(); }) {
      if (aggregator_.is_settled()) return;
      for (Slot& slot : std::span(keys_.template slots<Slot>() + 1, keys_.size())) {
        aggregator_.settle(slot.cell, keys_.bytes_of(slot.key));
      }
    }
  }

  void merge(const KeyTable& table, std::span<const AnyTable::Match> matches) override {
    for (const AnyTable::Match& match : matches) {
      Slot& total = *static_cast<Slot*>(match.total);
      aggregator_.merge(total.cell, static_cast<Slot*>(match.next)->cell,
                        [&] { return table.bytes_of(total.key); });
    }
  }

  void finish(const KeyTable& table, std::size_t first, std::size_t count) override {
    for (Slot& slot : std::span(table.slots<Slot>() + first, count)) {
      aggregator_.finish(slot.cell, table.bytes_of(slot.key));
    }
  }

  Task& task_;
  Aggregator aggregator_;
  std::array<V, KeyTable::kLongBatch> long_values_{};
  Buffer encoded_value_;
};

}  // namespace millrace::detail
