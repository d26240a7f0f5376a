#include "mcp/input/input_file.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/algorithm/string/split.hpp>

#include "mcp/input/validation.hpp"
#include "mcp/input/yaml_arguments.hpp"
#include "platform/formats/bytes.hpp"
#include "platform/formats/json/outline.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/formats/yaml.hpp"

namespace meshledger::mcp {
namespace {

/// The line of each step of a path, for as long as the file has them.
using Lines = std::vector<std::size_t>;
/// Keys, and the numbers of items.
using Steps = std::vector<std::string>;

Steps steps_of(std::string_view path) {
  Steps steps;
  boost::split(steps, path, [](char c) { return c == '.' || c == '[' || c == ']'; });
  std::erase(steps, "");
  return steps;
}

Lines lines_in_json(std::string_view text, const Steps& steps) {
  Lines lines;
  for (auto value = first_value_in(text); const auto& step : steps) {
    const auto parts = parts_of(value);
    const auto index = value.starts_with('[')
                           ? from_decimal<std::ptrdiff_t>(step).value_or(std::ssize(parts))
                           : std::ranges::find(parts, step, &WrittenPart::key) - parts.begin();
    if (index >= std::ssize(parts)) break;
    value = parts[static_cast<std::size_t>(index)].value;
    lines.push_back(static_cast<std::size_t>(std::count(text.begin(), value.begin(), '\n')) + 1);
  }
  return lines;
}

Lines lines_in_yaml(YAML::Node node, const Steps& steps) {
  Lines lines;
  for (const auto& step : steps) {
    const auto depth = lines.size();
    for (std::size_t index = 0; const auto& part : YAML::Node(node)) {
      const auto& start = node.IsMap() ? part.first : part;
      if (step != (node.IsMap() ? start.Scalar() : std::to_string(index++))) continue;
      lines.push_back(static_cast<std::size_t>(start.Mark().line) + 1);
      node.reset(node.IsMap() ? part.second : part);
      break;
    }
    if (lines.size() == depth) break;
  }
  return lines;
}

}  // namespace

InputFile::InputFile(Path file, const InputSchema& schema, std::size_t most_bytes)
    : file_{std::move(file)},
      is_json_{folded(file_.extension().string()) == ".json"},
      text_{read_whole_file(file_, most_bytes)} {
  try {
    arguments_ = read(schema, most_bytes);
  } catch (const std::invalid_argument& fault) {
    reject(Place{}, fault.what());
  }
  if (const auto fault = first_error_in(arguments_, schema, Quoting::is_undone))
    reject(place_of(fault->path), fault->refusal().message);
}

Json InputFile::read(const InputSchema& schema, std::size_t most_bytes) {
  text_ = is_json_ ? std::string{without_byte_order_mark(text_)} : yaml_as_utf8(text_);
  if (!is_json_) document_.reset(load_yaml(text_));
  auto arguments = is_json_ ? std::move(*parse_unambiguous_json(text_))
                            : arguments_in_yaml(document_, text_, schema, most_bytes);
  if (arguments.is_object()) return arguments;
  if (arguments.is_null()) {
    if (std::ranges::none_of(schema.properties, &Property::is_required)) return JsonObject{};
    throw std::invalid_argument{"it is empty"};
  }
  throw std::invalid_argument{fmt::format(
      "it should hold '{}' and '{}'", schema.properties.at(0).name, schema.properties.at(1).name)};
}

void InputFile::reject(const Refusal& refusal) const {
  // A refusal quotes the argument at fault. An item that lacks it has it from the top of the file.
  Steps quoted;
  boost::split(quoted, refusal.message, [](char c) { return c == '\''; });
  const auto name = quoted.size() > 2 ? quoted[1] : "";
  for (const auto& path : {refusal.item + '.' + name, name}) {
    if (const auto place = place_of(path); place.is_exact) reject(place, refusal.message);
  }
  reject(place_of(refusal.item), refusal.message);
}

InputFile::Place InputFile::place_of(std::string_view path) const {
  const auto steps = steps_of(path);
  const auto lines = is_json_ ? lines_in_json(text_, steps) : lines_in_yaml(document_, steps);
  if (lines.empty()) return {};
  return {.line = lines.back(), .is_exact = lines.size() == steps.size()};
}

void InputFile::reject(const Place& place, std::string_view fault) const {
  throw std::invalid_argument{
      fmt::format("{}: {}{}", file_.string(),
                  place.line > 0 ? fmt::format("line {}: ", place.line) : "", fault)};
}

}  // namespace meshledger::mcp
