#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "schema/refusal.hpp"

/// The names that people choose: for themselves, their agents and their fleets.
namespace meshledger {

/// The end of the address that an agent's commits have as their author's, after the agent's id.
inline constexpr std::string_view agent_mail_domain = "@meshledger.invalid";

/// A name is also that of a file, stands in a policy, and is half of `fleet/name`.
std::optional<Refusal> check_name(std::string_view name);

/// `fleet/name`, which stands for a joined agent within one repository.
struct Address {
  std::string fleet;
  std::string name;

  /// Nothing unless `text` is two valid names with a slash between them.
  static std::optional<Address> parse(std::string_view text);
  std::string text() const { return fleet + '/' + name; }
};

/// Whether `name` is neither blank, nor what JavaScript makes of a missing one: `undefined`,
/// `null`.
bool is_usable(std::string_view name);

/// Levenshtein's distance between the starts of two names. A UUID fits whole.
std::size_t edits_between(std::string_view from, std::string_view to);

}  // namespace meshledger
