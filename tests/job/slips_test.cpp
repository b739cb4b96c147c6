// Plausible slips in a job's code do what their author meant, or fail with a sentence.

#include <atomic>

#include <millrace/millrace.hpp>

#include "support/jobs.hpp"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using Lines = std::vector<std::string>;
using Counts = Pairs<std::string, int>;
using CountReducer = Reducer<Text, int, Text, int>;

auto words() { return Job("words").mapper<TokenCounterMapper>(); }
constexpr auto kAdd = [](int& total, int next) { total += next; };

bool case_blind_less(Text a, Text b) {
  const auto lower = [](char letter) { return letter | 0x20; };
  return std::ranges::lexicographical_compare(a, b, {}, lower, lower);
}

TEST(KeptValues, LastUntilReduceReturnsWhetherOrNotTheJobSpills) {
  using Key = std::pair<int, int>;
  Random random(1);
  Pairs<Key, std::string> records;
  std::map<int, std::multimap<int, std::string>> groups;
  for (int i = 0; i < 60'000; ++i) {
    // One group is several times the budget, and its values come from all runs in turn.
    const Key key(random.one_in(4) ? random.below(500) : 0, random.below(100));
    records.emplace_back(key, random.text(i % 9000 == 0 ? 150'000 : random.below(150), "abc"));
    groups[key.first].emplace(key.second, records.back().second);
  }
  Pairs<int, Lines> expected;
  for (const auto& [name, values] : groups) {
    Lines& all = expected.emplace_back(name, Lines()).second;
    for (const auto& value : values) all.push_back(value.second);
    all.push_back(std::ranges::max(all));
  }
  const auto keep = [](const Key& key, Values<Text> values,
                       Context<int, std::vector<Text>>& context) {
    std::vector<Text> kept(values.begin(), values.end());
    kept.push_back(std::ranges::max(values));
    context.write(key.first, kept);
  };
  auto job = Job("keep").mapper<Mapper<Key, Text, Key, Text>>().reducer(keep).group_by<1>();
  for (const std::size_t memory : {kAmpleMemory, kTinyMemory}) {
    const auto output = Job(job).input_records(records).memory(memory).run_to_dataset();
    EXPECT_EQ(output.result().spills > 0, memory == kTinyMemory);
    EXPECT_TRUE((output.collect<int, Lines>() == expected)) << memory;
  }
}

TEST(ValueIterators, AreEqualOnlyAtTheSamePlace) {
  const auto join = [](Text key, Values<int> values, Context<Text, Text>& context) {
    std::string all;
    for (auto at = values.begin(); at != values.end(); ++at) {
      all += (at == values.begin() ? "" : ",") + std::to_string(*at);
    }
    EXPECT_TRUE(values.end() == values.end() && values.end() != values.begin());
    context.write(key, all);
  };
  auto job = Job("join").mapper<Mapper<Text, int, Text, int>>().reducer(join);
  EXPECT_EQ(
      job.input_records(Counts{{"k", 1}, {"k", 1}, {"k", 2}, {"k", 3}}).collect().at(0).second,
      "1,1,2,3");
}

struct Count : CountReducer {
  void reduce(Text key, Values values, Context& context) override {
    context.write(key, std::ranges::distance(values));
  }
};

struct Mean : Reducer<int, double, int, double> {
  void reduce(int key, Values values, Context& context) override {
    context.write(key,
                  std::ranges::fold_left(values, 0.0, std::plus()) / std::ranges::distance(values));
  }
};

struct CountInRun : Count {
  void run(Context& context) override { Count::run(context); }
};

TEST(CombinerTrial, CatchesAWrongCombinerWithoutBeingAsked) {
  const auto error = [](auto job, const auto& input) -> std::string {
    return error_of([&] { (void)job.input_records(input).collect(); }).what();
  };
  const Lines repeated{"a a a"};
  EXPECT_THAT(error(words().combiner<Count>().reducer<Count>(), repeated),
              HasSubstr("Count changes the result"));
  EXPECT_THAT(error(words().combiner<CountInRun>().reducer<CountInRun>(), repeated),
              HasSubstr("changes the result"));
  EXPECT_THAT(error(words().combiner(kAdd).reducer<Count>(), repeated),
              HasSubstr("changes the result"));

  Lines late_repeats(20'000);
  for (std::size_t i = 0; i < late_repeats.size(); ++i)
    late_repeats[i] = "a-rather-long-word-" + std::to_string(i % 10'000);
  EXPECT_THAT(error(words().combiner<Count>().reducer<Count>(), late_repeats),
              HasSubstr("changes the result"));

  EXPECT_THAT(
      error(Job("mean").mapper<Mapper<int, double, int, double>>().combiner<Mean>().reducer<Mean>(),
            Pairs<int, double>{{0, 1}, {0, 2}, {0, 9}}),
      AllOf(HasSubstr("Mean changes the result"), HasSubstr("millrace.combiner.check")));
}

TEST(CombinerTrial, CatchesAFoldThatIsNotAssociativeWithNoReducerToCompareWith) {
  const auto result = [](const std::vector<double>& values, auto fold) {
    Pairs<int, double> records;
    for (const double value : values) records.emplace_back(1, value);
    auto job = Job<>("fold").mapper<Mapper<int, double, int, double>>().combiner(fold);
    return job.input_records(records).collect();
  };
  const auto mean = [](double& total, double next) { total = (total + next) / 2; };
  EXPECT_THAT(error_of([&] { result({1, 4, 9, 16}, mean); }).what(),
              testing::HasSubstr("the combiner lambda changes the result"));
  // Rounding is no fault, even where it is all that is left.
  const auto add = [](double& total, double next) { total += next; };
  EXPECT_EQ(result({0.3, 1e15 + 0.1, -1e15, -0.4}, add).size(), 1U);
}

TEST(CombinerTrial, CanBeTurnedOff) {
  auto job = words().combiner<Count>().reducer<Count>().set("millrace.combiner.check", "false");
  EXPECT_EQ(job.input_records(Lines{"a"}).collect(), (Counts{{"a", 1}}));
}

struct CountedSum : CountReducer {
  void reduce(Text key, Values values, Context& context) override {
    context.counter("own", "calls").increment();
    context.write(key, std::ranges::fold_left(values, 0, std::plus()));
  }
};

TEST(CombinerTrial, LeavesNoTrace) {
  auto job = words().combiner<CountedSum>().reducer<CountedSum>().input_records(Lines{"a b a"});
  const std::string counters = job.run_to_dataset().result().counters.summary();
  EXPECT_EQ(
      job.set("millrace.combiner.check", "false").run_to_dataset().result().counters.summary(),
      counters);

  std::atomic<int> calls = 0;
  const auto with_side_effect = [&](Text, Values<int>, Context<Null, Null>&) { ++calls; };
  (void)words().combiner(kAdd).reducer(with_side_effect).input_records(Lines{"a b a"}).collect();
  EXPECT_EQ(calls, 2);
}

TEST(CombinerWithoutReducer, WritesEachKeyOnce) {
  Lines lines(60'000);
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i] = "w" + std::to_string(i % 20'000);
  auto job =
      words().combiner(kAdd).input_records(lines).threads(2).split_size(9000).memory(kTinyMemory);
  const Counts counts = job.collect();
  EXPECT_EQ(counts.size(), 20'000U);
  EXPECT_TRUE(std::ranges::all_of(counts, [](const auto& count) { return count.second == 3; }));
}

TEST(CombinerWithoutReducer, KeepsKeysThatOnlyShareAGroupApart) {
  auto job =
      words().combiner(kAdd).sort_comparator(case_blind_less).input_records(Lines{"a A a b A"});
  EXPECT_EQ(job.collect(), (Counts{{"A", 2}, {"a", 2}, {"b", 1}}));
}

TEST(TiedKeys, WithACombinerGiveTheSameGroupKeyAtAnyThreadsAndMemory) {
  Random random(2);
  Lines lines(40'000);
  std::map<std::string, std::pair<std::string, int>> groups;
  for (std::string& line : lines) {
    const std::string number = std::to_string(random.below(9000));
    line = (random.one_in(2) ? "w" : "W") + number;
    auto& [least, count] = groups.try_emplace(number, line, 0).first->second;
    least = std::min(least, line);
    ++count;
  }
  Counts expected;
  for (const auto& group : groups) expected.push_back(group.second);
  auto job = words().combiner(kAdd).reducer<IntSumReducer<>>().sort_comparator(case_blind_less);
  job.input_records(lines).split_size(20'000).check_combiner(true);
  for (const std::size_t memory : {kAmpleMemory, kTinyMemory}) {
    for (const std::size_t threads : {1, 3})
      EXPECT_TRUE(same(job.memory(memory).threads(threads).collect(), expected));
  }
}

TEST(GroupingComparator, BesideGroupByNeedsAPartitionerInEitherOrder) {
  using Key = std::pair<int, int>;
  const auto job = Job("groups")
                       .mapper<Mapper<Key, int, Key, int>>()
                       .input_records(Pairs<Key, int>{})
                       .reducers(3);
  const auto same_sign = [](const Key& a, const Key& b) { return (a.first < 0) == (b.first < 0); };
  for (const auto& each : {Job(job).group_by<1>().grouping_comparator(same_sign),
                           Job(job).grouping_comparator(same_sign).group_by<1>()}) {
    EXPECT_THAT(error_of([&] { (void)each.collect(); }).what(), HasSubstr("add a partitioner"));
  }
}

template <class T>
struct Stateless : Reducer<Text, T, Text, T> {
  static constexpr bool stateless = true;

  void reduce(Text, Values<T>, typename Stateless::Context&) override {}
  void setup(typename Stateless::Context& context) override { context.write("instance", 1); }
};
struct Inherits : Stateless<int> {};
struct Redeclares : Stateless<int> {
  static constexpr bool stateless = true;
};

TEST(Stateless, HoldsOnlyForTheClassThatDeclaresIt) {
  Lines lines(100'000);
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i] = std::to_string(i);
  const auto instances = [&](auto job) {
    return job.input_records(lines).threads(2).collect().size();
  };
  EXPECT_GT(instances(words().reducer<Stateless<int>>()), 1U);
  EXPECT_GT(instances(words().reducer<Redeclares>()), 1U);
  EXPECT_EQ(instances(words().reducer<Inherits>()), 1U);
}

TEST(TotalOrder, MayBeSetBeforeTheMapper) {
  auto job = Job("sorted").total_order().mapper<TokenCounterMapper>().reducers(4);
  EXPECT_TRUE(std::ranges::is_sorted(job.input_records(Lines{"a b c d e f g h i j"}).collect()));
}

using TextOutput = JobTest;

TEST_F(TextOutput, RefusesAKeyOfAnyShapeThatWouldReadBackAsTwoRecords) {
  const auto writing = []<class K>(K key) {
    return Job<>("write").mapper<Mapper<K, int, K, int>>().input_records(Pairs<K, int>{{key, 1}});
  };
  const auto problem_with = [&](auto key) {
    return error_of([&] { parts_of(writing(key)); }).problem();
  };
  for (const std::size_t size : {1, 3, 4, 7, 8, 15, 16, 17, 25}) {
    for (std::size_t at = 0; at < size; ++at) {
      std::string key(size, 'a');
      key[at] = at % 2 == 0 ? '\r' : '\n';
      EXPECT_THAT(problem_with(key), HasSubstr("line end")) << size << ' ' << at;
    }
  }
  EXPECT_EQ(parts_of(writing(std::string("a\t\v\f"))), Lines{"a\t\v\f\t1\n"});
  EXPECT_THAT(problem_with('\n'), HasSubstr("line end"));
  EXPECT_THAT(problem_with(std::pair(7, Descending(std::string("a\nb")))), HasSubstr("line end"));
  EXPECT_EQ(parts_of(writing(std::pair(-10, ~std::uint64_t{0})).output_separator("::")),
            Lines{"-10\t18446744073709551615::1\n"});
}

template <class To, class From>
To written_as(From number) {
  const auto write = [number](Offset, int, Context<Null, To>& context) {
    context.write({}, number);
  };
  return Job<>("write").mapper(write).input_records(std::vector{0}).collect().at(0).second;
}

TEST(Write, RefusesANumberThatAFloatingTypeWouldChangeBeyondRecognition) {
  EXPECT_THAT(error_of([] { written_as<float>(1e300); }).what(), HasSubstr("1e+300 does not fit"));
  EXPECT_EQ(written_as<float>(0.1), 0.1F);
  EXPECT_EQ(written_as<float>(HUGE_VAL), HUGE_VALF);

  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  for (const std::int64_t number : {kExact + 1, -kExact - 1, INT64_MAX}) {
    EXPECT_THAT(error_of([&] { written_as<double>(number); }).what(),
                HasSubstr("would be rounded"));
  }
  EXPECT_EQ(written_as<double>(kExact + 2), 9007199254740994.0);
  EXPECT_EQ(written_as<double>(INT64_MIN), -0x1p63);
}

}  // namespace
}  // namespace millrace::test
