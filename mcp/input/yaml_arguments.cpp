#include "mcp/input/yaml_arguments.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "platform/formats/unicode.hpp"
#include "platform/formats/yaml.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

/// A prompt or a criterion. After a name, a path or a number, `#note` can only be a comment.
bool is_prose(const InputSchema* schema) {
  return schema != nullptr && schema->type == InputSchema::Type::string &&
         (std::cmp_equal(schema->most, limits::criterion_bytes) ||
          std::cmp_greater_equal(schema->most, limits::payload_bytes));
}

/// What `source` has after an unquoted scalar, whose lines may have been folded.
std::string_view source_after(const YAML::Node& scalar, std::string_view source) {
  source.remove_prefix(std::min(static_cast<std::size_t>(scalar.Mark().pos), source.size()));
  std::istringstream words{scalar.Scalar()};
  for (std::string word; words >> word;) {
    const auto place = source.find(word);
    if (place == std::string_view::npos) return "";
    source.remove_prefix(place + word.size());
  }
  return source;
}

/// To YAML, the `#108` of `Fix issue #108` begins a comment. It may be on the text's own line, or
/// on a next one that is indented past `column`, as the rest of the text would be.
void require_uncut(YAML::Mark place, std::string_view source, std::string_view rest, int column) {
  const auto gap = rest.substr(0, rest.find_first_not_of(" \t\r\n"));
  rest.remove_prefix(gap.size());
  const auto word = rest.substr(0, rest.find_first_of(" \t\r\n"));
  if (!word.starts_with('#') || word.size() == 1) return;
  if (const auto line_end = gap.rfind('\n');
      line_end != std::string_view::npos && std::cmp_less_equal(gap.size() - line_end - 1, column))
    return;
  place.line = static_cast<int>(std::count(source.begin(), rest.begin(), '\n'));
  reject_yaml(place,
              fmt::format("YAML takes '{}' for a comment, and would cut the text there. Put the "
                          "whole text in double quotes or, if it is a comment, a space after "
                          "the #",
                          start_of(word, limits::task_name_characters)));
}

/// YAML has no need of quotes, so only the schema can say that `key: 1` is a string. Numbers stay
/// strings too, which validation reads. A null schema is that of an unknown key, which it refuses.
class Translator {
 public:
  Translator(std::string_view source, std::size_t most_bytes)
      : source_{source}, most_bytes_{most_bytes} {}

  /// `column` is that of the key or the dash that the node comes after.
  Json translate(const YAML::Node& node, const InputSchema* schema, int column, std::size_t depth) {
    charge(node, depth);
    if (node.IsMap()) return members_of(node, schema, depth + 1);
    const bool wants_list = schema != nullptr && schema->type == InputSchema::Type::list;
    const auto* element = wants_list ? schema->element.get() : nullptr;
    if (node.IsSequence()) {
      JsonArray items;
      for (const auto& item : node)
        items.push_back(translate(item, element, node.Mark().column, depth + 1));
      return items;
    }
    if (node.IsNull()) return nullptr;
    if (is_prose(wants_list ? element : schema) && is_unquoted(node))
      require_uncut(node.Mark(), source_, source_after(node, source_), column);
    if (wants_list) return JsonArray(1, text_of(node));
    bool flag = false;
    const bool wants_flag = schema != nullptr && schema->type == InputSchema::Type::boolean;
    return wants_flag && YAML::convert<bool>::decode(node, flag) ? Json(flag) : text_of(node);
  }

 private:
  /// An alias is unfolded wherever it is used, and may be used within what it names.
  void charge(const YAML::Node& node, std::size_t depth) {
    bytes_ += node.Scalar().size();
    if (depth > limits::json_depth)
      reject_yaml(node.Mark(), fmt::format("it is nested more than {} deep", limits::json_depth));
    // An escape, such as \L, may stand for half as many bytes again as it has.
    if (bytes_ > 2 * most_bytes_ || ++values_ > limits::json_values) {
      reject_yaml(node.Mark(),
                  fmt::format("its aliases expand to more than {} MiB or {} values",
                              2 * most_bytes_ / limits::mebibyte, limits::json_values));
    }
  }

  static bool is_unquoted(const YAML::Node& scalar) { return scalar.Tag() == "?"; }

  static Json text_of(const YAML::Node& scalar) {
    if (as_utf8(scalar.Scalar()) != scalar.Scalar())
      reject_yaml(scalar.Mark(), "this is not UTF-8; save the file in UTF-8");
    return to_json(scalar.Scalar());
  }

  static const InputSchema* schema_of(std::string_view key, const InputSchema* object) {
    if (object == nullptr) return nullptr;
    const auto property = std::ranges::find(object->properties, key, &Property::name);
    return property == object->properties.end() ? nullptr : property->schema.get();
  }

  /// As in `objective: #108 is open`, where a comment has taken all of the text.
  void require_meant_empty(const YAML::Node& key, const InputSchema& schema) const {
    if (!is_prose(&schema) && !is_prose(schema.element.get())) return;
    auto rest = source_after(key, source_);
    rest = rest.substr(0, rest.find('\n'));
    require_uncut(key.Mark(), source_, rest.substr(rest.find(':') + 1), key.Mark().column);
  }

  /// A key without a value is left out. Those under `<<` count unless they are also given.
  JsonObject members_of(const YAML::Node& map, const InputSchema* schema, std::size_t depth) {
    JsonObject members;
    std::set<std::string> keys;
    JsonArray merged;
    for (const auto& member : map) {
      charge(member.first, depth);
      const std::string key{text_in(text_of(member.first))};
      const auto column = member.first.Mark().column;
      const auto* wanted = schema_of(key, schema);
      if (keys.contains(key))
        reject_yaml(member.first.Mark(), fmt::format("'{}' is given twice", key));
      if (key == "<<") {
        const auto& source = member.second;
        for (const auto& each :
             source.IsSequence() ? source.as<std::vector<YAML::Node>>() : std::vector{source})
          merged.push_back(translate(each, schema, column, depth));
      } else if (!member.second.IsNull() || wanted == nullptr) {
        keys.insert(key);
        append_member(members, key, translate(member.second, wanted, column, depth));
      } else {
        require_meant_empty(member.first, *wanted);
      }
    }
    for (auto& source : merged) {
      if (!source.is_object()) reject_yaml(map.Mark(), "'<<' should name a mapping");
      for (auto& [key, value] : as_object(source)) {
        if (keys.insert(key).second) append_member(members, key, std::move(value));
      }
    }
    return members;
  }

  std::string_view source_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

Json arguments_in_yaml(const YAML::Node& document, std::string_view source,
                       const InputSchema& schema, std::size_t most_bytes) {
  return Translator{source, most_bytes}.translate(document, &schema, 0, 0);
}

}  // namespace meshledger::mcp
