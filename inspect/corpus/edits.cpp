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
  try {
    return document.at(Json::json_pointer{std::string{path}});
  } catch (const Json::exception&) {
    reject(path);
  }
}

/// The object that `path` names a key of, and that key.
std::pair<JsonObject&, std::string> place_of(Json& document, std::string_view path) {
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos || !at(document, path.substr(0, slash)).is_object())
    reject(path);
  auto key = boost::replace_all_copy(std::string{path.substr(slash + 1)}, "~1", "/");
  return {as_object(at(document, path.substr(0, slash))), boost::replace_all_copy(key, "~0", "~")};
}

}  // namespace

void apply_edits(Json& document, const Json& edits) {
  const auto before = document;
  for (const auto& edit : members_in(member_of(edits, "set"))) {
    auto [object, key] = place_of(document, edit.first);
    set_member(object, key, edit.second);
  }
  for (const auto& path : items_in(member_of(edits, "delete"))) {
    auto [object, key] = place_of(document, text_in(path));
    if (object.erase(key) == 0) reject(text_in(path));
  }
  for (const auto& edit : members_in(member_of(edits, "repeat"))) {
    auto& target = at(document, edit.first);
    std::string repeated;
    for (auto count = Field{edit.second}.integer(0, limits::mebibyte).value_or(0); count > 0;
         --count)
      repeated += text_in(target);
    target = repeated;
  }
  if (is_same_json(document, before)) throw std::invalid_argument{"its edits change nothing"};
}

}  // namespace meshledger::inspect::corpus
