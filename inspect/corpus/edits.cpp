#include "inspect/corpus/edits.hpp"

#include <stdexcept>

#include <boost/algorithm/string/replace.hpp>

#include "inspect/meshfleet/field.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect::corpus {
namespace {

[[noreturn]] void reject(std::string_view path) {
  throw std::invalid_argument{fmt::format("the baseline has no {}", path)};
}

Json& at(Json& document, std::string_view path) {
  boost::system::error_code error;
  auto* found = document.find_pointer(path, error);
  if (found == nullptr) reject(path);
  return *found;
}

/// The object that `path` names a key of, and that key.
std::pair<JsonObject&, std::string> place_of(Json& document, std::string_view path) {
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos || !at(document, path.substr(0, slash)).is_object())
    reject(path);
  auto key = boost::replace_all_copy(std::string{path.substr(slash + 1)}, "~1", "/");
  return {at(document, path.substr(0, slash)).get_object(),
          boost::replace_all_copy(key, "~0", "~")};
}

const JsonObject& members_of(const Json& json) {
  static const JsonObject none;
  return json.is_object() ? json.get_object() : none;
}

}  // namespace

void apply_edits(Json& document, const Json& edits) {
  const auto before = document;
  for (const auto& edit : members_of(member_of(edits, "set"))) {
    auto [object, key] = place_of(document, edit.key());
    object[key] = edit.value();
  }
  for (const auto& path : items_in(member_of(edits, "delete"))) {
    auto [object, key] = place_of(document, text_in(path));
    if (object.stable_erase(key) == 0) reject(text_in(path));
  }
  for (const auto& edit : members_of(member_of(edits, "repeat"))) {
    auto& target = at(document, edit.key());
    std::string repeated;
    for (auto count = Field{edit.value()}.integer(0, limits::mebibyte).value_or(0); count > 0;
         --count)
      repeated += text_in(target);
    target = repeated;
  }
  if (document == before) throw std::invalid_argument{"its edits change nothing"};
}

}  // namespace meshledger::inspect::corpus
