#pragma once

#include <millrace/context.hpp>
#include <millrace/detail/stage/block_source.hpp>
#include <millrace/detail/stage/lifecycle.hpp>
#include <millrace/detail/stage/view_guard.hpp>

namespace millrace {

/// A mapper's context: `Context`, and the records of its split for an overridden `run` to pull.
template <class KIn, class VIn, class KOut, class VOut>
class MapContext : public Context<KOut, VOut> {
  using Batch = Records<detail::Viewed<KIn>, detail::Viewed<VIn>>;

 public:
  using Format = InputFormat<detail::Viewed<KIn>, detail::Viewed<VIn>>;

  MapContext(detail::Task& task, detail::BlockSource& blocks, const Format& format)
      : Context<KOut, VOut>(task), blocks_(blocks), format_(format) {}
  MapContext(const MapContext&) = delete;
  MapContext& operator=(const MapContext&) = delete;
  ~MapContext() {
    this->task_.records_read -= static_cast<std::uint64_t>(end_ - next_);
    if (current_ != nullptr) this->task_.failed_offset = current_->offset;
  }

  /// Moves to the next record, ending the views of this one; false at the end of the split.
  [[gnu::always_inline]] bool next_key_value() {
    detail::check_stop(this->task_.stop);
    if (next_ == end_ && !refill()) return false;
    current_ = next_++;
    if constexpr (kCopiesKey) take(current_->key, key_, key_guard_);
    if constexpr (kCopiesValue) take(current_->value, value_, value_guard_);
    return true;
  }

  [[nodiscard]] Param<KIn> current_key() const {
    if constexpr (kCopiesKey) {
      return key_;
    } else {
      return current_->key;
    }
  }
  [[nodiscard]] Param<VIn> current_value() const {
    if constexpr (kCopiesValue) {
      return value_;
    } else {
      return current_->value;
    }
  }

  /// Of the current record.
  [[nodiscard]] Position position() const {
    return {this->task_.split_rank,
            this->task_.records_read - static_cast<std::uint64_t>(end_ - current_)};
  }

 private:
  static constexpr bool kCopiesKey = detail::kPoisonsViews || std::same_as<KIn, std::string>;
  static constexpr bool kCopiesValue = detail::kPoisonsViews || std::same_as<VIn, std::string>;

  template <class From, class To>
  static void take(const From& from, To& to, detail::ViewGuard& guard) {
    to = from;
    guard.guard(to);
  }

  [[gnu::noinline]] bool refill() {
    return this->task_.in_engine([this] { return next_batch(); });
  }

  bool next_batch() {
    current_ = nullptr;
    while (const Block* block = blocks_.next()) {
      batch_.clear();
      format_.parse(*block, batch_);
      next_ = batch_.begin();
      end_ = batch_.end();
      this->task_.records_read += batch_.size();
      if (!batch_.empty()) return true;
    }
    return false;
  }

  detail::BlockSource& blocks_;
  const Format& format_;
  Batch batch_;
  const typename Batch::Record* current_ = nullptr;
  const typename Batch::Record* next_ = nullptr;
  const typename Batch::Record* end_ = nullptr;
  KIn key_{};
  VIn value_{};
  detail::ViewGuard key_guard_;
  detail::ViewGuard value_guard_;
};

/// Turns input records into intermediate ones. Subclass it and override `map`.
///
/// Each split of each file gets a new instance, on one thread, so members need no locks. A `Text`
/// argument lasts for the call. An exception from any hook fails the job.
template <class KIn, class VIn, class KOut, class VOut>
class Mapper {
 public:
  using MapperBase = Mapper;
  using InputKey = KIn;
  using InputValue = VIn;
  using OutputKey = KOut;
  using OutputValue = VOut;
  using Context = MapContext<KIn, VIn, KOut, VOut>;

  virtual ~Mapper() = default;

  virtual void setup(Context& /*context*/) {}

  /// By default, writes the record as it is.
  virtual void map([[maybe_unused]] Param<KIn> key, [[maybe_unused]] Param<VIn> value,
                   [[maybe_unused]] Context& context) {
    if constexpr (detail::Interchangeable<KIn, KOut> && detail::Interchangeable<VIn, VOut>) {
      context.write(key, value);
    } else {
      detail::throw_no_identity("map");
    }
  }

  /// Also runs after `map` has thrown.
  virtual void cleanup(Context& /*context*/) {}

  virtual void run(Context& context) {
    detail::run_lifecycle(*this, context, [&] {
      while (context.next_key_value()) map(context.current_key(), context.current_value(), context);
    });
  }
};

}  // namespace millrace
