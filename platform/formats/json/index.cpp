#include "platform/formats/json/index.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "platform/formats/json/json.hpp"

namespace meshledger {

JsonIndex::JsonIndex(const JsonObject& object) {
  entries_.reserve(object.size());
  for (const auto& member : object) {
    entries_.push_back({.hash = std::hash<std::string_view>{}(member.first),
                        .key = member.first,
                        .member = &member});
  }
  std::ranges::sort(entries_, [](const Entry& one, const Entry& other) {
    return std::tie(one.hash, one.key, one.member) < std::tie(other.hash, other.key, other.member);
  });
}

const JsonMember* JsonIndex::find(std::string_view key) const {
  const Entry sought{.hash = std::hash<std::string_view>{}(key), .key = key, .member = nullptr};
  const auto found = std::ranges::lower_bound(entries_, sought, precedes);
  return found != entries_.end() && found->key == key ? found->member : nullptr;
}

const Json& JsonIndex::value_of(std::string_view key) const {
  static const Json null;
  const auto* member = find(key);
  return member != nullptr ? member->second : null;
}

bool JsonIndex::has_repeated_keys() const {
  return std::ranges::adjacent_find(entries_, std::not_fn(precedes)) != entries_.end();
}

bool JsonIndex::precedes(const Entry& one, const Entry& other) {
  return std::tie(one.hash, one.key) < std::tie(other.hash, other.key);
}

}  // namespace meshledger
