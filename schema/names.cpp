#include "schema/names.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "platform/formats/unicode.hpp"
#include "schema/events.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger {

std::optional<Refusal> check_name(std::string_view name) {
  const auto is_forbidden = [](unsigned char byte) {
    return byte < ' ' || byte == '/' || byte == '\x7f';
  };
  if (name.empty() || name.size() > limits::id_bytes || name.starts_with(' ') ||
      name.ends_with(' ') || std::ranges::any_of(name, is_forbidden)) {
    return refuse(
        Refusal::invalid_argument,
        "a name has 1 to {} bytes, with no slash, control character or space at either end",
        limits::id_bytes);
  }
  for (const auto& kept :
       {everyone(), Actor::system().id, Actor::the_operator().id, Actor::meshfleet().id}) {
    if (name == kept.str())
      return refuse(Refusal::invalid_argument, "the name {} is reserved", name);
  }
  return std::nullopt;
}

std::optional<Address> Address::parse(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  Address address{.fleet = std::string{text.substr(0, slash)},
                  .name = std::string{text.substr(slash + 1)}};
  if (check_name(address.fleet) || check_name(address.name)) return std::nullopt;
  return address;
}

bool is_usable(std::string_view name) {
  const auto word = trimmed(name);
  return !word.empty() && word != "undefined" && word != "null";
}

std::size_t edits_between(std::string_view from, std::string_view to) {
  constexpr std::size_t compared_bytes = 40;
  from = from.substr(0, compared_bytes);
  to = to.substr(0, compared_bytes);

  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    auto diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const auto replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace meshledger
