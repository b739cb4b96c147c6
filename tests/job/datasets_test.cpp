#include <map>

#include <millrace/millrace.hpp>

#include "support/jobs.hpp"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

using Texts = Pairs<std::string, std::string>;

template <class K, class V>
auto sorting(const Pairs<K, V>& records) {
  return Job<>("sort").mapper<Mapper<K, V, K, V>>().input_records(records);
}

/// Several megabytes, in which keys repeat.
Texts random_texts(Random& random) {
  Texts texts(30'000);
  for (auto& [key, value] : texts) {
    key = random.one_in(50) ? random.awkward_text() : random.text(1 + random.below(8), "abcd");
    value = random.text(random.one_in(5000) ? 700'000 : random.below(100), "xyz");
  }
  return texts;
}

static_assert(std::convertible_to<Dataset<std::string, int>, Dataset<Text, int>>);
static_assert(!std::constructible_from<Dataset<int, int>, Dataset<std::string, int>>);

TEST(Dataset, HasASizeAndIsIteratedInOrder) {
  Random random(1);
  Texts texts = random_texts(random);
  const auto dataset = sorting(texts).memory(kTinyMemory).run_to_dataset();
  std::ranges::stable_sort(texts, {}, &Texts::value_type::first);
  EXPECT_EQ(dataset.size(), texts.size());
  EXPECT_TRUE(std::ranges::equal(dataset, texts));
  EXPECT_TRUE(same(Dataset<Text, Text>(dataset).collect(), texts));
  EXPECT_EQ(sorting(texts).reducers(0).run_to_dataset().size(), texts.size());

  const auto nothing = sorting(Texts()).run_to_dataset();
  EXPECT_TRUE(nothing.empty());
  EXPECT_TRUE(nothing.begin() == nothing.end());
  EXPECT_FALSE((Lookup<Text, Text>(nothing).contains("")));
}

TEST(Dataset, IsSplitTheSameWayHoweverItWasMade) {
  Random random(2);
  const Texts texts = random_texts(random);
  const auto tasks_of_records = [&](std::size_t threads, std::size_t memory) {
    return Job("number")
        .mapper([](Text key, Text, Context<std::size_t, Text>& context) {
          context.write(context.task_number(), key);
        })
        .input(sorting(texts).threads(threads).memory(memory).run_to_dataset())
        .split_size(100'000)
        .reducers(0)
        .collect();
  };
  const auto first = tasks_of_records(1, kAmpleMemory);
  EXPECT_EQ(first.size(), texts.size());
  EXPECT_GT(first.back().first, 20U);
  EXPECT_TRUE(same(tasks_of_records(7, kAmpleMemory), first));
  EXPECT_TRUE(same(tasks_of_records(2, 4 * kTinyMemory), first));
}

TEST(Lookup, FindsWhatAMapDoesInAnyOrder) {
  for (const std::size_t memory : {4 * kTinyMemory, kAmpleMemory}) {
    Random random(memory);
    const Texts texts = random_texts(random);
    const std::map<std::string, std::string> model(texts.begin(), texts.end());
    std::vector<std::string> wanted(300);
    for (std::string& key : wanted) {
      key = texts[random.below(texts.size())].first + (random.one_in(3) ? "b" : "");
    }
    wanted.append_range(std::array{"", "zz", "zz"});
    Lookup<Text, Text> lookup(
        sorting(texts).memory(memory).total_order().reducers(3).run_to_dataset());
    for (int pass = 0; pass < 2; ++pass, std::ranges::sort(wanted)) {
      for (const std::string& key : wanted) {
        const Text* const found = lookup.find(key);
        ASSERT_EQ(found != nullptr, model.contains(key)) << key;
        ASSERT_TRUE(found == nullptr || *found == model.at(key)) << key;
      }
    }
  }
}

TEST(Lookup, RefusesKeysThatDoNotAscend) {
  const Pairs<int, int> records{{2, 0}, {1, 0}, {4, 0}, {3, 0}};
  for (const std::size_t reducers : {0, 2}) {
    Lookup lookup(sorting(records).reducers(reducers).run_to_dataset());
    EXPECT_THAT(error_of([&] { (void)lookup.contains(1); }).what(), HasSubstr("keys ascend"));
  }
}

struct Scale : Mapper<int, double, int, Text> {
  explicit Scale(int its_factor) : factor(its_factor) {}
  void map(int key, double value, Context& context) override {
    context.write(key, std::to_string(std::lround(value * factor)));
  }
  int factor;
};

class Inputs : public JobTest {};

TEST_F(Inputs, DatasetsOfDifferentTypesJoinWithFiles) {
  write("lines", "1\n");
  write("pairs", "2\tpair\n");
  const auto names = sorting(Pairs<int, std::string>{{1, "one"}, {2, "two"}}).run_to_dataset();
  const auto reals = sorting(Pairs<int, double>{{2, 0.5}}).run_to_dataset();
  const auto flags = sorting(Pairs<bool, int>{{true, 1}}).run_to_dataset();
  using Out = Context<int, Text>;
  auto job = Job("join").mapper<Mapper<int, Text, int, Text>>().input(names);
  job.input_with<Scale>(reals, 10)
      .input_with(flags, [](bool, int key, Out& context) { context.write(key, "flag"); })
      .input_with(path("lines"),
                  [](Offset, Text line, Out& context) { context.write(parse<int>(line), "line"); })
      .input_with(path("pairs"), KeyValueTextInputFormat(), [](Text key, Text value, Out& context) {
        context.write(parse<int>(key), value);
      });
  EXPECT_THAT(job.collect(), ElementsAre(Pair(1, "one"), Pair(1, "flag"), Pair(1, "line"),
                                         Pair(2, "two"), Pair(2, "5"), Pair(2, "pair")));
}

TEST_F(Inputs, PositionsAndPartFilesFollowTheInputThroughEveryKindOfSource) {
  output_of(
      "seq 1 9 >a; seq 10 5000 | gzip >b; seq 5001 5100 >1; seq 5101 9000 >2; tar cf c 1 2;"
      "seq 9001 20000 >d");
  struct Locate : Mapper<Offset, Text, Position, int> {
    void map(Offset, Text line, Context& context) override {
      context.write(context.position(), parse<int>(line));
    }
  };
  auto job = Job("locate").mapper<Locate>().input(path("[a-d]")).split_size(3000);
  const auto by_position = job.collect();
  ASSERT_EQ(by_position.size(), 20'000U);
  for (std::size_t i = 0; i < by_position.size(); ++i) {
    ASSERT_EQ(by_position[i].second, i + 1);
    ASSERT_TRUE(i == 0 || by_position[i - 1].first < by_position[i].first);
  }
  EXPECT_TRUE(same(job.reducers(0).in_input_order(true).threads(3).collect(), by_position));
}

}  // namespace
}  // namespace millrace::test
