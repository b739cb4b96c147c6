#include "input/source.hpp"

namespace millrace::detail {

SourceFile::SourceFile(const Source& source) : source_(&source) {
  if (source.remote == nullptr) local_ = File::open_to_read(source.file.path);
}

void SourceFile::read_at(char* into, std::size_t size, std::uint64_t offset) const {
  if (local_) return local_->read_at(into, size, offset);
  source_->remote->read_at(source_->file.path, into, size, offset);
}

std::vector<InputSpec> inputs_of(const Plan& plan) {
  const Settings& settings = plan.settings;
  std::vector<InputSpec> inputs{{settings.inputs, nullptr, {}, plan.input_format, plan.mapper}};
  inputs.insert(inputs.end(), plan.other_inputs.begin(), plan.other_inputs.end());
  for (InputSpec& input : inputs) {
    if (!input.format) input.format = std::make_shared<TextInputFormat>(settings.record_delimiter);
  }
  return inputs;
}

}  // namespace millrace::detail
