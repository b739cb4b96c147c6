// The jobs of tests/conformance that are not among the examples.

#include <map>

#include <millrace/millrace.hpp>

namespace mr = millrace;

namespace {

using Command = const mr::CommandLine&;

template <class Number>
struct NumberMapper : mr::Mapper<mr::Offset, mr::Text, Number, std::int64_t> {
  void map(mr::Offset /*offset*/, mr::Text line, typename NumberMapper::Context& context) override {
    const std::string text(line);
    if constexpr (std::integral<Number>) {
      context.write(std::stoll(text), 1);
    } else {
      context.write(static_cast<Number>(std::stod(text)), 1);
    }
  }
};

template <class Number>
void count_numbers(Command command) {
  command
      .only_step(mr::Job<>("numbers")
                     .mapper<NumberMapper<Number>>()
                     .template reducer<mr::LongSumReducer<Number>>())
      .run();
}

void count_matches(Command command) {
  auto job = mr::Job("regex")
                 .mapper<mr::RegexMapper>("([a-cé日]+)[0-9X]", 1)
                 .combiner<mr::LongSumReducer<>>()
                 .reducer<mr::LongSumReducer<>>();
  command.only_step(job).run();
}

void identity(Command command) {
  using Identity = mr::Mapper<mr::Offset, mr::Text, mr::Offset, mr::Text>;
  command.only_step(mr::Job("identity").mapper<Identity>()).run();
}

void swap_sides(Command command) {
  auto job = mr::Job("swap").mapper<mr::InverseMapper<mr::Text, mr::Text>>();
  command.only_step(job.input_format(mr::KeyValueTextInputFormat())).run();
}

template <class K, class V, bool kBinaryKeys = false>
void copy_sequence(Command command) {
  using Unit = mr::SequenceFileOptions::Unit;
  auto job = mr::Job<>("copy").mapper<mr::Mapper<K, V, K, V>>();
  job.input_format(mr::SequenceFileInputFormat<K, V>());
  if (const std::string unit = command.get("sequence"); !unit.empty()) {
    job.output_format(mr::SequenceFileOutputFormat<K, V>(
        {.compress = unit == "record" ? Unit::record : Unit::block, .binary_keys = kBinaryKeys}));
  }
  command.only_step(job).run();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Command)> jobs{
      {"int", count_numbers<std::int32_t>},
      {"long", count_numbers<std::int64_t>},
      {"float", count_numbers<float>},
      {"double", count_numbers<double>},
      {"regex", count_matches},
      {"identity", identity},
      {"swap", swap_sides},
      {"Text", copy_sequence<mr::Text, std::int64_t>},
      {"IntWritable", copy_sequence<std::int32_t, double>},
      {"FloatWritable", copy_sequence<float, bool>},
      {"ShortWritable", copy_sequence<std::int16_t, std::int8_t>},
      {"VIntWritable", copy_sequence<std::int32_t, std::int64_t>},
      {"BytesWritable", copy_sequence<mr::Text, mr::Null, true>},
  };
  const mr::Usage usage{
      .arguments = {"JOB"},
      .options = {{"sequence", std::string(), "write SequenceFiles: none, record or block"}}};
  return mr::run_main(
      usage, [&](Command command) { jobs.at(command.get("JOB"))(command); }, argc, argv);
}
