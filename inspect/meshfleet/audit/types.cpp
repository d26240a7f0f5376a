#include <algorithm>

#include "inspect/meshfleet/audit.hpp"

namespace meshledger::inspect::audit {

void check_type(const Context& context, std::string_view key, Field record, std::string_view name,
                FieldType type) {
  const auto field = record[name];
  const auto& json = field.json();
  if (json.is_null()) return;
  const auto require = [&](bool is_right, std::string_view wanted) {
    if (is_right) return;
    context.caught.add("record.wrong_type", key, "{} should be {}, but is {}", name, wanted, field);
  };
  switch (type) {
    case FieldType::text:
      require(json.is_string(), "a string");
      break;
    case FieldType::time:
      require(json.is_number(), "a time");
      break;
    case FieldType::list_of_text:
      require(json.is_array() && std::ranges::all_of(items_in(json), &Json::is_string),
              "a list of strings");
      break;
    case FieldType::object:
      require(json.is_object(), "an object");
      break;
  }
}

}  // namespace meshledger::inspect::audit
