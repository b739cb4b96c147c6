#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include <millrace/millrace.hpp>

#include "base/io/compression.hpp"
#include "support/shell.hpp"

namespace millrace::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Pairs = std::vector<std::pair<std::string, std::int64_t>>;
using Unit = SequenceFileOptions::Unit;

struct Layout {
  Compression codec;
  Unit unit;
};

std::vector<Layout> layouts() {
  using enum Compression;
  std::vector<Layout> all{{none, Unit::block}};
  for (const Compression codec : {deflate, gzip, zstd, bzip2}) {
    all.insert(all.end(), {{codec, Unit::block}, {codec, Unit::record}});
  }
  return all;
}

// Files built byte by byte, apart from the writer.

constexpr Text kSync = "0123456789abcdef";

std::string marker() { return "\xff\xff\xff\xff"s.append(kSync); }

std::string int32(std::uint32_t n) {
  return {static_cast<char>(n >> 24), static_cast<char>(n >> 16), static_cast<char>(n >> 8),
          static_cast<char>(n)};
}

std::string text(const std::string& bytes) {
  return (bytes.size() < 128 ? std::string(1, static_cast<char>(bytes.size()))
                             : "\x8c" + int32(bytes.size())) +
         bytes;
}

std::string header(const std::string& key, const std::string& value, const std::string& codec = "",
                   bool blocks = false) {
  const std::string io = "org.apache.hadoop.io.";
  return "SEQ\x06" + text(io + key) + text(io + value) + static_cast<char>(!codec.empty()) +
         static_cast<char>(blocks) + (codec.empty() ? "" : text(io + "compress." + codec)) +
         int32(1) + text("made by") + text("a test") + std::string(kSync);
}

std::string record(const std::string& key, const std::string& value) {
  return int32(key.size() + value.size()) + int32(key.size()) + key + value;
}

std::string zstd(Text bytes) {
  std::string out;
  detail::compress(Compression::zstd, bytes, out);
  return out;
}

// The formats' own interfaces, which cost less to compile than a job for each type.

template <class K, class V>
std::string encode(const std::vector<std::pair<K, V>>& pairs, Compression codec = Compression::none,
                   SequenceFileOptions options = {}) {
  SequenceFileOutputFormat<K, V> format(options);
  format.compress_with(codec);
  std::string file = format.header();
  for (const auto& [key, value] : pairs) format.write(key, value, file);
  format.flush(file);
  return file;
}

template <class K, class V>
std::vector<std::pair<K, V>> decode(Text file) {
  const SequenceFileInputFormat<K, V> format;
  Block block{{}, 0, file.substr(0, format.header_length(file, true).value()), nullptr, 8 << 20};
  std::vector<std::pair<K, V>> pairs;
  for (block.offset = block.header.size(); block.offset < file.size();
       block.offset += block.bytes.size()) {
    block.bytes = file.substr(block.offset);
    block.bytes = block.bytes.substr(0, format.whole_records(block, true));
    Records<detail::Viewed<K>, detail::Viewed<V>> records;
    format.parse(block, records);
    for (const auto& found : records) pairs.emplace_back(found.key, found.value);
  }
  return pairs;
}

template <class K, class V>
void expect_stored_as(K key, V value, const std::string& key_class, const std::string& value_class,
                      const std::string& stored, SequenceFileOptions options = {}) {
  const std::vector<std::pair<K, V>> pairs{{key, value}};
  EXPECT_EQ((decode<K, V>(header(key_class, value_class) + stored)), pairs);
  EXPECT_THAT(encode(pairs, Compression::none, options),
              AllOf(HasSubstr(key_class), HasSubstr(value_class), testing::EndsWith(stored)));
}

TEST(Writables, HaveHadoopsEncodings) {
  expect_stored_as(-2, -0.5, "IntWritable", "DoubleWritable",
                   record("\xff\xff\xff\xfe", "\xbf\xe0\0\0\0\0\0\0"s));
  expect_stored_as(1.5F, true, "FloatWritable", "BooleanWritable", record("\x3f\xc0\0\0"s, "\x01"));
  expect_stored_as(std::int8_t{-3}, std::int16_t{-300}, "ByteWritable", "ShortWritable",
                   record("\xfd", "\xfe\xd4"));
  expect_stored_as(Null(), Null(), "NullWritable", "NullWritable", record("", ""));
  const std::string long_text(300, 'x');
  expect_stored_as(long_text, std::int64_t{1} << 32, "Text", "LongWritable",
                   record("\x8e\x01\x2c" + long_text, "\0\0\0\1\0\0\0\0"s));
  expect_stored_as("\0\xff"s, std::int64_t{0}, "BytesWritable", "LongWritable",
                   record("\0\0\0\2\0\xff"s, std::string(8, 0)), {.binary_keys = true});
}

TEST(Writables, VariableLengthIntegersAreRead) {
  const std::string start = header("VIntWritable", "VLongWritable");
  const auto read = decode<std::int32_t, std::int64_t>;
  EXPECT_THAT(read(start + record("\x90", "\x8f\x80") + record("\x87\x70", "\x7f") +
                   record("\x8e\x01\x2c", "\x80\x7f\xff\xff\xff\xff\xff\xff\xff")),
              ElementsAre(std::pair(-112, 128), std::pair(-113, 127), std::pair(300, INT64_MIN)));
  EXPECT_THROW(read(start + record("\x8c\x80\0\0\0"s, "\x01")), JobError);
}

TEST(Writables, OnlyTextCanBeBinary) {
  EXPECT_THROW((SequenceFileOutputFormat<Text, std::int64_t>({.binary_values = true})), JobError);
}

Pairs random_pairs(std::size_t count) {
  std::mt19937_64 random(count);
  Pairs pairs(count);
  for (auto& [key, value] : pairs) {
    key.resize(random() % 8 == 0 ? random() % 300 : random() % 5);
    for (char& byte : key) byte = static_cast<char>(random());
    value = static_cast<std::int64_t>(random()) >> (random() % 64);
  }
  return pairs;
}

TEST(DamagedSequenceFile, CutAnywhereIsAnErrorOrEndsAtARecord) {
  const Pairs pairs = random_pairs(5);
  for (const Layout layout : layouts()) {
    const std::string file = encode(pairs, layout.codec, {layout.unit});
    std::size_t accepted = 0;
    for (std::size_t size = 0; size < file.size(); ++size) {
      try {
        const Pairs found = decode<std::string, std::int64_t>(file.substr(0, size));
        EXPECT_EQ(found, Pairs(pairs.begin(), pairs.begin() + accepted++));
      } catch (const JobError& error) {
        EXPECT_THAT(error.what(), HasSubstr(size < 4 ? "not a SequenceFile" : "truncated"));
      }
    }
    const bool one_block = layout.codec != Compression::none && layout.unit == Unit::block;
    EXPECT_EQ(accepted, one_block ? 1 : pairs.size());
  }
}

TEST(DamagedSequenceFile, MutationsGiveRecordsOrAnErrorWithAnOffset) {
  std::mt19937 random(1);
  for (const Layout layout : layouts()) {
    const std::string sound = encode(random_pairs(6), layout.codec, {layout.unit});
    int refused = 0;
    constexpr int kRounds = 400;
    for (int round = 0; round < kRounds; ++round) {
      std::string file = sound;
      const std::array<std::string, 5> patches{"", std::string(1, static_cast<char>(random())),
                                               "\x7f\xff\xff\xff", "\x8c\x7f\xff\xff\xff",
                                               marker()};
      const std::string& patch = patches[random() % patches.size()];
      const std::size_t at = random() % file.size();
      file.replace(at, random() % 2 == 0 ? patch.size() : 1, patch);
      try {
        EXPECT_LE((decode<std::string, std::int64_t>(file).size()), 6);
      } catch (const JobError& error) {
        EXPECT_LT(error.offset().value_or(file.size()), file.size()) << error.what();
        ++refused;
      }
    }
    EXPECT_GT(refused, kRounds / 2);
  }
}

class SequenceFile : public ShellTest {
 protected:
  static auto copy_job() {
    return Job("copy").mapper<Mapper<Text, std::int64_t, Text, std::int64_t>>().reducers(0);
  }

  auto reading(const std::string& input) {
    return copy_job()
        .input(path(input))
        .input_format(SequenceFileInputFormat<Text, std::int64_t>());
  }

  void expect_refused(const std::string& file, std::uint64_t offset, const std::string& problem) {
    write("in", file);
    EXPECT_THAT([&] { (void)reading("in").memory(64 << 20).collect(); },
                ThrowsMessage<JobError>(AllOf(HasSubstr(path("in")), HasSubstr(problem),
                                              HasSubstr("offset " + std::to_string(offset)))));
  }
};

TEST_F(SequenceFile, EveryLayoutReadsBackAtAnySplitSize) {
  for (const Layout layout : layouts()) {
    const bool slow = layout.unit == Unit::record || layout.codec == Compression::bzip2;
    Pairs pairs = random_pairs(slow ? 300 : 50'000);
    copy_job()
        .input_records(pairs)
        .reducers(3)
        .output_format(SequenceFileOutputFormat<Text, std::int64_t>({layout.unit}))
        .compression(layout.codec)
        .output(path("out"))
        .overwrite(true)
        .run();
    ASSERT_THAT(list("out"), testing::Contains("part-r-00002"));
    std::ranges::sort(pairs);
    for (const std::uint64_t size : {0, slow ? 1 : 10'000}) {
      Pairs found = reading("out").split_size(size).collect();
      std::ranges::sort(found);
      EXPECT_TRUE(found == pairs);
    }
  }
}

TEST_F(SequenceFile, AnEmptyPartIsAValidFile) {
  copy_job()
      .input_records(Pairs())
      .reducers(1)
      .output_format(SequenceFileOutputFormat<Text, std::int64_t>())
      .compression(Compression::gzip)
      .output(path("out"))
      .run();
  EXPECT_THAT(read("out/part-r-00000"), testing::StartsWith("SEQ"));
  EXPECT_THAT(reading("out").collect(), testing::IsEmpty());
}

TEST_F(SequenceFile, ARecordOfManyMegabytesIsRead) {
  const Pairs pairs{{std::string(20 << 20, 'x'), 7}, {"after", 8}};
  for (const Compression codec : {Compression::none, Compression::zstd}) {
    write("in", encode(pairs, codec));
    EXPECT_TRUE(reading("in").memory(256 << 20).threads(2).collect() == pairs);
  }
}

TEST_F(SequenceFile, WhatCannotBeReadIsRefusedByName) {
  expect_refused("", 0, "not a SequenceFile");
  expect_refused("word\t1\n", 0, "not a SequenceFile");
  expect_refused("SEQ\x04", 0, "version 4");
  expect_refused(header("Text", "IntWritable"), 0,
                 "values are org.apache.hadoop.io.IntWritable: read them as std::int32_t");
  expect_refused(header("MapWritable", "LongWritable"), 0, "MapWritable");
  expect_refused(header("Text", "LongWritable", "LzoCodec"), 0, "LzoCodec");
}

TEST_F(SequenceFile, DamageIsReportedWhereItIs) {
  const std::string one = record(text("a"), std::string(8, 0));
  const std::string start = header("Text", "LongWritable") + one + marker();
  expect_refused(start + one.substr(0, 11), start.size(), "truncated");
  expect_refused(start + record(text("a"), "1234"), start.size(), "not a valid");
  expect_refused(start + int32(~0U) + "another sync 123" + one, start.size(), "sync marker");
  expect_refused(start + int32(~1U) + one, start.size(), "out of range");
  expect_refused(start + int32(INT32_MAX) + int32(2) + one + marker() + std::string(9 << 20, 0),
                 start.size(), "past the next sync marker");
}

TEST_F(SequenceFile, BombsAreRefused) {
  std::string bomb;
  const std::string megabyte = zstd(std::string(1 << 20, 0));
  for (int i = 0; i < 20'000; ++i) bomb += megabyte;
  const std::string records = header("Text", "LongWritable", "ZStandardCodec");
  expect_refused(records + record(text("a"), bomb), records.size(), "expands to more than");
  expect_refused(records + record(text("a"), "\x28\xb5\x2f\xfd\0\xa0\1\0\0"s), records.size(),
                 "zstd window");

  const std::string blocks = header("Text", "LongWritable", "ZStandardCodec", true);
  const std::string rest = text(zstd("")) + text(zstd("")) + text(zstd(""));
  expect_refused(blocks + marker() + "\x01" + text(bomb) + rest, blocks.size(), "expands to more");
  expect_refused(blocks + marker() + "\x8c\x7f\xff\xff\xff" + text(zstd("")) + rest, blocks.size(),
                 "expands to more");
}

}  // namespace
}  // namespace millrace::test
