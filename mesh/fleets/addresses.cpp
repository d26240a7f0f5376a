#include "mesh/fleets/addresses.hpp"

#include <algorithm>
#include <span>

#include <fmt/ranges.h>

#include "mesh/core/names.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {
namespace {

constexpr std::size_t candidates_shown = 5;

/// The same id in another type.
template <class To, class From>
Outcome<To> as(const Outcome<From>& id) {
  if (!id) return id.refusal();
  return To{fmt::format("{}", *id)};
}

/// Text views write an agent as `role[short id]`.
std::string_view without_label(std::string_view word) {
  const auto opening = word.rfind('[');
  if (opening == std::string_view::npos || !word.ends_with(']')) return word;
  return word.substr(opening + 1, word.size() - opening - 2);
}

bool is_logged(const History& history, Noun noun, const std::string& id) {
  if (noun == Noun::message) return history.has(keys::message(MessageId{id}));
  if (noun == Noun::task) return history.has(keys::task(TaskId{id}));
  if (noun == Noun::attempt) return history.has(keys::attempt(AttemptId{id}));
  return history.has(keys::turns(DiscussionId{id}));
}

std::string describe(const History& history, const Meaning& meaning) {
  const auto created = history.last(keys::fleet(meaning.fleet));
  if (meaning.id == meaning.fleet.str()) {
    if (!created || !created->repository) return meaning.id;
    return fmt::format("{} (in {})", meaning.id, *created->repository);
  }
  if (const auto joined = history.last(keys::joining(AgentId{meaning.id})); joined && created)
    return fmt::format("{} ({}/{})", meaning.id, created->name.value_or(""), joined->name);
  const auto& fleet = meaning.fleet.str();
  return fmt::format("{} (of fleet {})", meaning.id,
                     created && created->name ? std::string_view{*created->name}
                                              : short_id_of(fleet).value_or(fleet));
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  Address address{.fleet = std::string{text.substr(0, slash)},
                  .name = std::string{text.substr(slash + 1)}};
  if (objection_to_name(address.fleet) || objection_to_name(address.name)) return std::nullopt;
  return address;
}

std::optional<Fact<FleetCreated>> fleet_named(const History& history,
                                              const std::optional<Repository>& repository,
                                              std::string_view name) {
  return history.last_that(keys::fleets_named(name), [&](const FleetCreated& fleet) {
    return fleet.repository == repository;
  });
}

std::optional<Fact<AgentJoined>> holder_of(const History& history, const FleetId& fleet,
                                           std::string_view name) {
  auto last = history.last(keys::joinings(fleet, name));
  return last && !has_left(history, last->agent) ? last : std::nullopt;
}

bool AddressBook::permits(Noun noun, const std::string& id) const {
  if (noun == Noun::fleet && own_fleet_ && own_fleet_->str() == id) return true;
  if (noun == Noun::agent && scope_.reader && scope_.reader->str() == id) return true;
  return scope_.covers(history_, noun, id);
}

std::optional<FleetId> AddressBook::team(std::string_view name) const {
  if (!history_.has(keys::fleets_named(name)) ||
      history_.has(keys::fleet(FleetId{std::string{name}})))
    return std::nullopt;
  const auto named = fleet_named(history_, repository_(), name);
  return named ? std::optional{named->fleet} : std::nullopt;
}

Outcome<FleetId> AddressBook::numbered_fleet(std::string_view word) const {
  const auto meanings = abbreviated(Noun::fleet, word);
  FleetId itself{std::string{word}};
  if (meanings.empty() || history_.has(keys::fleet(itself))) return itself;
  return as<FleetId>(choose(word, meanings));
}

Outcome<FleetId> AddressBook::fleet(std::string_view word) const {
  if (!history_.has(keys::fleets_named(word)) ||
      history_.has(keys::fleet(FleetId{std::string{word}})))
    return numbered_fleet(word);
  const auto scope = surroundings();
  const auto own = scope.is_whole() ? std::nullopt : scope.repositories.front();
  Meanings others;
  for (const auto& named : history_.all(keys::fleets_named(word))) {
    if (named.repository == own) return named.fleet;
    if (scope.covers(named.repository))
      others.push_back({.id = named.fleet.str(), .fleet = named.fleet});
  }
  return others.empty() ? numbered_fleet(word) : as<FleetId>(choose(word, others));
}

Outcome<AgentId> AddressBook::agent(std::string_view word, const std::optional<FleetId>& fleet,
                                    Search search) const {
  AgentId itself{std::string{word}};
  auto meanings = agents_nearby(word, fleet);
  // With a fleet, the operator may be writing to a made-up name. A token never is.
  const bool looks_further = meanings.empty() && (!fleet || own_fleet_) && itself != everyone();
  if ((meanings.empty() && !looks_further) || is_known(history_, itself)) return itself;
  if (looks_further) meanings = agents_elsewhere(itself, search);
  return as<AgentId>(choose(word, meanings));
}

Outcome<std::string> AddressBook::id_of(Noun noun, std::string_view word,
                                        const std::optional<FleetId>& fleet) const {
  if (noun == Noun::fleet) return as<std::string>(this->fleet(word));
  if (noun == Noun::agent) return as<std::string>(agent(word, fleet));
  if (is_logged(history_, noun, std::string{word})) return std::string{word};
  // A reply tags a task so.
  if (noun == Noun::task && word.starts_with('#')) return id_of(noun, word.substr(1), fleet);
  const auto meanings = abbreviated(noun, word);
  return choose(word, meanings.empty() ? labelled(noun, word, fleet) : meanings);
}

Scope AddressBook::surroundings() const {
  return scope_.is_whole() ? Scope::around(repository_()) : scope_;
}

AddressBook::Meanings AddressBook::abbreviated(Noun noun, std::string_view word) const {
  auto meanings = with_short_id(history_, noun, word);
  std::erase_if(meanings, [&](const Meaning& each) { return !permits(noun, each.id); });
  return meanings;
}

AddressBook::Meanings AddressBook::labelled(Noun noun, std::string_view label,
                                            const std::optional<FleetId>& fleet) const {
  Meanings meanings;
  std::optional<Scope> scope;
  for_each_labelled(history_, noun, label, fleet, [&](Meaning each) {
    if (!scope) scope = fleet ? scope_ : surroundings();
    if (scope->covers(history_, Noun::fleet, each.fleet.str())) meanings.push_back(std::move(each));
    return meanings.size() <= candidates_shown;
  });
  return meanings;
}

AddressBook::Meanings AddressBook::members_called(const FleetId& fleet,
                                                  std::string_view name) const {
  // One that has left is found too, so that the rules can say that it has.
  if (const auto joined = history_.last(keys::joinings(fleet, name)))
    return {{.id = joined->agent.str(), .fleet = fleet}};
  return labelled(Noun::agent, name, fleet);
}

AddressBook::Meanings AddressBook::agents_nearby(std::string_view word,
                                                 const std::optional<FleetId>& fleet) const {
  Meanings meanings;
  if (const auto address = Address::parse(word)) {
    if (const auto its = this->fleet(address->fleet); its && permits(Noun::fleet, its->str()))
      meanings = members_called(*its, address->name);
  }
  if (meanings.empty() && fleet) meanings = members_called(*fleet, word);
  if (meanings.empty() && own_fleet_ && own_fleet_ != fleet)
    meanings = members_called(*own_fleet_, word);
  return meanings.empty() ? abbreviated(Noun::agent, without_label(word)) : meanings;
}

AddressBook::Meanings AddressBook::agents_elsewhere(const AgentId& name, Search search) const {
  const bool is_a_name = !own_fleet_ && history_.has(keys::namesakes(name.str()));
  auto meanings =
      is_a_name ? holders_within({.repositories = {repository_()}}, name.str()) : Meanings{};
  if (!meanings.empty() || search == Search::joined) return meanings;

  if (is_a_name) meanings = holders_within(surroundings(), name.str());
  if (meanings.empty()) meanings = labelled(Noun::agent, name.str(), std::nullopt);
  const bool is_made_up = !meanings.empty() && search != Search::members && !own_fleet_ &&
                          (history_.has(keys::capability(name)) || has_had_mail(history_, name));
  return is_made_up ? Meanings{} : meanings;
}

AddressBook::Meanings AddressBook::holders_within(const Scope& scope, std::string_view name) const {
  Meanings meanings;
  for (const auto& joined : history_.all(keys::namesakes(name))) {
    if (!has_left(history_, joined.agent) &&
        scope.covers(history_, Noun::fleet, joined.fleet.str()))
      meanings.push_back({.id = joined.agent.str(), .fleet = joined.fleet});
  }
  return meanings;
}

Outcome<std::string> AddressBook::choose(std::string_view word, const Meanings& meanings) const {
  if (meanings.size() <= 1) return meanings.empty() ? std::string{word} : meanings.front().id;
  std::vector<std::string> candidates;
  for (const auto& each : std::span{meanings}.first(std::min(meanings.size(), candidates_shown)))
    candidates.push_back(describe(history_, each));
  if (meanings.size() > candidates_shown) candidates.emplace_back("or an older one");
  return refuse(Refusal::invalid_argument,
                "is ambiguous; in place of {} give the id of one of these: {}", word,
                fmt::join(candidates, ", "));
}

}  // namespace meshledger::mesh
