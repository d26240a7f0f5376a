#include "mesh/councils/pins.hpp"

#include <algorithm>
#include <set>

#include "mesh/approvers/rules.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "schema/names.hpp"

namespace meshledger::mesh {
namespace {

const Tag<CouncilOpened> pins_of_key_tag{'k', 'p'};
const Tag<CouncilOpened> pins_of_name_tag{'k', 'n'};

template <class Value>
std::optional<ApproverEnrolled> last_pin_with(const History& history, const Value& value,
                                              Value ApproverEnrolled::* member) {
  const auto terms = history.last(keys::pins(value));
  if (!terms) return std::nullopt;
  const auto pins = pins_of(*terms);
  const auto pin = std::ranges::find(pins, value, member);
  return pin == pins.end() ? std::nullopt : std::optional{*pin};
}

}  // namespace

Key<CouncilOpened> keys::pins(const Signer& key) { return {pins_of_key_tag, {key.view()}}; }
Key<CouncilOpened> keys::pins(const AgentId& name) { return {pins_of_name_tag, {name.str()}}; }

std::span<const ApproverEnrolled> pins_of(const CouncilOpened& terms) {
  if (!terms.pinned) return {};
  return *terms.pinned;
}

bool has_ssh_key(std::span<const ApproverEnrolled> pins) {
  return std::ranges::any_of(
      pins, [](const ApproverEnrolled& pin) { return ssh::is_key(pin.key.view()); });
}

std::optional<Refusal> check_pin(const History& history, const ApproverEnrolled& pin) {
  constexpr auto invalid = Refusal::invalid_council;
  if (auto refusal = check_name(pin.name.str())) return refusal;
  if (pin.key.is_raw()) return refuse(invalid, "only an SSH key or a passkey can be pinned");
  if (fleet_of(history, pin.name)) return refuse(invalid, "{} is an agent", pin.name);
  if (!history.has(keys::enrolments(pin.key))) return std::nullopt;
  const auto holder = approver_with(history, pin.key);
  if (holder && actor_of(*holder) == actor_of(pin)) return std::nullopt;
  return refuse(invalid, "the key of {} has been removed, or is enrolled as another's", pin.name);
}

std::optional<Refusal> check_pins(const History& history, const CouncilOpened& terms) {
  std::set<std::string_view> met;
  for (const auto& pin : pins_of(terms)) {
    if (auto refusal = check_pin(history, pin)) return refusal;
    if (!terms.change || std::ranges::count(terms.voters, pin.name, &Voter::agent) == 0 ||
        !met.insert(pin.key.view()).second) {
      return refuse(Refusal::invalid_council,
                    "only a council on a commit pins keys, and only its voters', each once");
    }
  }
  return std::nullopt;
}

std::optional<ApproverEnrolled> last_pin_of(const History& history, const Signer& key) {
  if (history.has(keys::enrolments(key))) return std::nullopt;
  return last_pin_with(history, key, &ApproverEnrolled::key);
}

std::optional<ApproverEnrolled> last_pin_of(const History& history, const AgentId& name) {
  return last_pin_with(history, name, &ApproverEnrolled::name);
}

bool is_known_or_pinned(const History& history, const AgentId& name) {
  return is_known(history, name) || history.has(keys::pins(name));
}

std::optional<ApproverEnrolled> holder_of_key(const History& history, const Signer& key) {
  if (const auto approver = approver_with(history, key)) return *approver;
  return last_pin_of(history, key);
}

}  // namespace meshledger::mesh
