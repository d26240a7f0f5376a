#include <algorithm>

#include "platform/formats/json/index.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger {
namespace {

constexpr std::size_t too_few_to_index = 24;

/// The keys are const, so the vector would copy the members to grow. This moves their values.
void make_room(JsonObject& object, std::size_t more) {
  if (object.size() + more <= object.capacity()) return;
  JsonObject larger;
  larger.reserve(object.size() + std::max(more, object.size()));
  for (auto& [key, value] : object) larger.emplace_back(key, std::move(value));
  object.swap(larger);
}

bool has_repeated_keys(const JsonObject& object) {
  if (object.size() > too_few_to_index) return JsonIndex{object}.has_repeated_keys();
  return std::ranges::any_of(object, [&object](const JsonMember& member) {
    return find_member(object, member.first) != &member.second;
  });
}

}  // namespace

namespace json_detail {

Json from(bool value) { return value; }
Json from(std::int64_t value) { return value; }
Json from(std::uint64_t value) { return value; }
Json from(double value) { return value; }
Json from(std::string_view value) { return value; }
Json from(std::string&& value) { return std::move(value); }
Json from(const JsonArray& value) { return value; }
Json from(JsonArray&& value) { return std::move(value); }
Json from(const JsonObject& value) { return value; }
Json from(JsonObject&& value) { return std::move(value); }

}  // namespace json_detail

JsonField::JsonField(std::string_view name, const char* given) : key{name}, value(given) {}
JsonField::JsonField(const JsonField& other) = default;
JsonField& JsonField::operator=(const JsonField& other) = default;
JsonField::~JsonField() = default;

JsonObject object_of(std::initializer_list<JsonField> fields) { return object_of(fields, {}); }

JsonObject object_of(std::initializer_list<JsonField> fields, JsonObject base) {
  make_room(base, fields.size());
  for (const auto& field : fields) {
    if (!field.is_left_out) ensure_member(base, field.key).swap(field.value);
  }
  return base;
}

Json& ensure_member(JsonObject& object, std::string_view key) {
  if (auto* value = find_member(object, key)) return *value;
  append_member(object, key, Json());
  return object.back().second;
}

void append_member(JsonObject& object, std::string_view key, Json value) {
  // Copied first, since the key may be a view of one of the object's own.
  std::string name{key};
  make_room(object, 1);
  object.emplace_back(std::move(name), std::move(value));
}

void merge_repeated_keys(JsonObject& object) {
  if (!has_repeated_keys(object)) return;
  const JsonIndex index{object};
  const auto first_of = [&](const std::string& key) -> JsonMember& {
    return *(object.begin() + (index.find(key) - object.data()));
  };
  for (auto& [key, value] : object) first_of(key).second.swap(value);
  JsonObject merged;
  for (auto& member : object) {
    if (&first_of(member.first) == &member)
      append_member(merged, member.first, std::move(member.second));
  }
  object.swap(merged);
}

void add_missing_members(JsonObject& object, const JsonObject& more) {
  if (more.size() <= too_few_to_index) {
    for (const auto& [key, value] : more) {
      if (!has_member(object, key)) append_member(object, key, value);
    }
    return;
  }
  make_room(object, more.size());
  const JsonIndex present{object};
  for (const auto& [key, value] : more) {
    if (present.find(key) == nullptr) append_member(object, key, value);
  }
}

}  // namespace meshledger
