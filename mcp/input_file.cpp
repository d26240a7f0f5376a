#include "mcp/input_file.hpp"

#include <algorithm>
#include <stdexcept>

#include "inspect/yaml.hpp"
#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::mcp {
namespace {

using inspect::reject;

/// YAML has no need of quotes, so only the shape can say that `key: 1` is a string. Numbers stay
/// strings too, which admission reads. A null shape is that of an unknown key, which it refuses.
class Translator {
 public:
  explicit Translator(std::size_t most_bytes) : most_bytes_{most_bytes} {}

  Json translate(const YAML::Node& node, const Shape* shape, std::size_t depth = 0) {
    charge(node, depth);
    if (node.IsMap()) return members_of(node, shape, depth + 1);
    const bool wants_list = shape != nullptr && shape->type == Shape::Type::list;
    const auto* element = wants_list ? shape->element.get() : nullptr;
    if (node.IsSequence()) {
      JsonArray items;
      for (const auto& item : node) items.push_back(translate(item, element, depth + 1));
      return items;
    }
    if (node.IsNull()) return nullptr;
    if (wants_list) return JsonArray(1, text_of(node));
    bool flag = false;
    const bool wants_flag = shape != nullptr && shape->type == Shape::Type::boolean;
    return wants_flag && YAML::convert<bool>::decode(node, flag) ? Json(flag) : text_of(node);
  }

 private:
  /// An alias is unfolded wherever it is used, and may be used within what it names.
  void charge(const YAML::Node& node, std::size_t depth) {
    bytes_ += 2 + node.Scalar().size();
    if (depth > limits::json_depth)
      reject(node.Mark(), fmt::format("it is nested more than {} deep", limits::json_depth));
    if (bytes_ > most_bytes_) {
      reject(node.Mark(),
             fmt::format("its aliases unfold to more than {} MiB", most_bytes_ / limits::mebibyte));
    }
  }

  static Json text_of(const YAML::Node& scalar) {
    if (as_utf8(scalar.Scalar()) != scalar.Scalar())
      reject(scalar.Mark(), "this is not UTF-8; save the file as that");
    return to_json(scalar.Scalar());
  }

  static const Shape* shape_of(std::string_view key, const Shape* object) {
    if (object == nullptr) return nullptr;
    const auto property = std::ranges::find(object->properties, key, &Property::name);
    return property == object->properties.end() ? nullptr : property->shape.get();
  }

  /// A key without a value is left out. Those under `<<` count unless they are also given.
  JsonObject members_of(const YAML::Node& map, const Shape* shape, std::size_t depth) {
    JsonObject members;
    JsonArray merged;
    for (const auto& member : map) {
      charge(member.first, depth);
      const std::string key{text_in(text_of(member.first))};
      if (members.contains(key))
        reject(member.first.Mark(), fmt::format("'{}' is given twice", key));
      if (key == "<<") {
        const auto& source = member.second;
        for (const auto& each :
             source.IsSequence() ? source.as<std::vector<YAML::Node>>() : std::vector{source})
          merged.push_back(translate(each, shape, depth));
      } else if (!member.second.IsNull() || shape_of(key, shape) == nullptr) {
        members[key] = translate(member.second, shape_of(key, shape), depth);
      }
    }
    for (const auto& source : merged) {
      if (!source.is_object()) reject(map.Mark(), "'<<' should name a mapping");
      members.insert(source.get_object().begin(), source.get_object().end());
    }
    return members;
  }

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
};

Json arguments_in(const std::string& text, bool is_json, const Shape& shape,
                  std::size_t most_bytes) {
  if (!is_json) return Translator{most_bytes}.translate(inspect::load_yaml(text), &shape);
  auto json = parse_unambiguous_json(text);
  if (!json) throw std::invalid_argument{json.refusal().message};
  return std::move(*json);
}

}  // namespace

Json read_input_file(const Path& file, const Shape& shape, std::size_t most_bytes) {
  const auto text = read_whole_file(file, most_bytes);
  try {
    auto arguments =
        arguments_in(text, folded(file.extension().string()) == ".json", shape, most_bytes);
    if (arguments.is_object()) return arguments;
    if (arguments.is_null()) {
      if (std::ranges::none_of(shape.properties, &Property::is_required)) return JsonObject{};
      throw std::invalid_argument{"it is empty"};
    }
    throw std::invalid_argument{fmt::format(
        "it should hold '{}' and '{}'", shape.properties.at(0).name, shape.properties.at(1).name)};
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{fmt::format("{}: {}", file.string(), fault.what())};
  }
}

}  // namespace meshledger::mcp
