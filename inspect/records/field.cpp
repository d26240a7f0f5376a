#include "inspect/records/field.hpp"

#include <cmath>

#include "inspect/terminal.hpp"
#include "inspect/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

/// As by JavaScript's `trim`.
std::string trimmed(std::string_view text) {
  const auto is_visible = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back())))
    return std::string{text};

  constexpr std::u32string_view spaces =
      U" \t\n\v\f\r\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
      U"\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";
  auto characters = characters_of(text);
  characters.erase(characters.find_last_not_of(spaces) + 1);
  return utf8_of(characters.erase(0, characters.find_first_not_of(spaces)));
}

}  // namespace

Field Field::operator[](std::string_view key) const {
  const auto* member = json().is_object() ? json().get_object().if_contains(key) : nullptr;
  return member != nullptr ? Field{*member} : Field{};
}

const Json& Field::json() const {
  static const Json null;
  return is_present() ? *json_ : null;
}

std::optional<std::int64_t> Field::integer(std::int64_t least, std::int64_t most) const {
  const auto value = number();
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(least) ||
      *value > static_cast<double>(most)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(*value);
}

std::optional<double> Field::magnitude() const {
  return is_present() && json().is_null() ? 0.0 : number();
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  for (const auto& item : items_in(json())) items.emplace_back(item);
  return items;
}

bool Field::is_blank() const { return trimmed(text()).empty(); }

bool Field::is_usable() const { return inspect::is_usable(text()); }

bool Field::is_truthy() const {
  return !json().is_null() && json() != false && number() != 0.0 && string() != "";
}

bool Field::is_before(Field other) const { return magnitude() && magnitude() < other.magnitude(); }

std::string Field::shown() const {
  return is_present() ? cut(to_text(json()), limits::id_bytes) : "absent";
}

bool is_usable(std::string_view name) {
  const auto word = trimmed(name);
  return !word.empty() && word != "undefined" && word != "null";
}

}  // namespace meshledger::inspect
