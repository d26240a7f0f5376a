#include "inspect/meshfleet/field.hpp"

#include <cmath>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "schema/names.hpp"

namespace meshledger::inspect {

Field Field::operator[](std::string_view key) const {
  const auto* member = find_member(members_in(json()), key);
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

bool Field::is_blank() const { return meshledger::is_blank(text()); }

bool Field::is_usable() const { return meshledger::is_usable(text()); }

bool Field::is_truthy() const {
  return !json().is_null() && json() != false && number() != 0.0 && string() != "";
}

bool Field::is_before(Field other) const { return magnitude() && magnitude() < other.magnitude(); }

std::string Field::shown() const {
  return is_present() ? cut(to_text(json()), limits::id_bytes) : "absent";
}

}  // namespace meshledger::inspect
