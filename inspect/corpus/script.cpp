#include "inspect/corpus/script.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "eventlog/merkle.hpp"
#include "inspect/corpus/authenticator.hpp"
#include "inspect/corpus/edits.hpp"
#include "mesh/councils/ballots.hpp"
#include "mesh/messages/signatures.hpp"
#include "mesh/testing/rules.hpp"
#include "schema/codec/record.hpp"
#include "schema/json/event_json.hpp"

namespace meshledger::inspect::corpus {
namespace {

constexpr std::chrono::seconds between_commands{1};

Actor actor_named(std::string_view name, const std::vector<Event>& earlier) {
  for (const auto& event : earlier) {
    const auto* approver = std::get_if<ApproverEnrolled>(&event.body);
    if (approver != nullptr && approver->name.str() == name) return Actor::person(approver->name);
    const auto* member = std::get_if<AgentJoined>(&event.body);
    if (member != nullptr && member->agent.str() == name) return Actor::joined(member->agent);
  }
  for (const auto& actor : {Actor::system(), Actor::the_operator(), Actor::meshfleet()}) {
    if (actor.id.str() == name) return actor;
  }
  return {.id = AgentId{std::string{name}},
          .kind = ActorKind::worker,
          .assurance = Assurance::authenticated};
}

std::string take(JsonObject& entry, std::string_view key) {
  std::string value{text_in(member_of(entry, key))};
  entry.erase(key);
  return value;
}

template <class Kind>
const Kind& last_of(const std::vector<Event>& events, const auto& matches) {
  for (const auto& event : events | std::views::reverse) {
    const auto* body = std::get_if<Kind>(&event.body);
    if (body != nullptr && matches(*body)) return *body;
  }
  throw std::invalid_argument{"it refers to an event that is not before it"};
}

/// Gives an enrolment that passkey, or has it sign a ballot.
void use_passkey(Event& event, const Authenticator& device, const Json& lies,
                 const std::vector<Event>& earlier) {
  if (auto* approver = std::get_if<ApproverEnrolled>(&event.body)) approver->key = device.signer();
  auto* ballot = std::get_if<BallotCast>(&event.body);
  if (ballot == nullptr) return;
  const auto& created = last_of<LedgerCreated>(earlier, [](const auto& /*any*/) { return true; });
  const auto& terms = last_of<CouncilOpened>(
      earlier, [ballot](const auto& opened) { return opened.council == ballot->council; });
  const auto statement = mesh::ballot_statement(created.ledger, terms, *ballot, device.signer());
  ballot->seal = Seal{.key = device.signer(), .signature = device.sign(statement, lies)};
}

/// The fields of a body that name an event. Labels stay right when other events are inserted.
std::vector<std::string_view> references_in(const JsonObject& entry) {
  const auto kind = text_in(member_of(entry, "kind"));
  if (kind == "TextRedacted") return {"event"};
  if (kind == "MailSigned") return {"first", "previous"};
  return {};
}

Digest root_of(const std::vector<Event>& events) {
  eventlog::Frontier tree;
  for (const auto& event : events)
    tree.extend(eventlog::hash_leaf(Record{encode_record(event)}.event_bytes()));
  return tree.root();
}

}  // namespace

SecretKey key_of(std::string_view name) {
  return SecretKey{SecretKey::Seed{sha256({"corpus key ", name}).octets}};
}

Script::Script(const Json& written) {
  if (!written.is_object())
    throw std::invalid_argument{"a log should be an object of events by label"};
  std::vector<const JsonMember*> order;
  for (const auto& entry : as_object(written)) {
    const auto after =
        std::ranges::find(order, text_in(member_of(entry.second, "after")),
                          [](const auto* each) { return std::string_view{each->first}; });
    if (after == order.end() && member_of(entry.second, "after").is_string()) {
      throw std::invalid_argument{"'after' names no earlier event"};
    }
    order.insert(after == order.end() ? after : after + 1, &entry);
  }
  for (const auto* entry : order) {
    try {
      add(entry->first, as_object(entry->second));
    } catch (const std::invalid_argument& fault) {
      throw std::invalid_argument{fmt::format("event {}: {}", entry->first, fault.what())};
    }
  }
}

Script Script::edited(const Json& edits) const {
  if (edits.is_array()) {
    auto script = *this;
    for (const auto& step : items_in(edits)) script = script.edited(step);
    return script;
  }
  auto copy = fixed_;
  if (const auto shift = integer_in(member_of(edits, "shift"))) {
    for (auto& entry : as_object(copy)) {
      auto& time = entry.second.at("time");
      time = as_integer(time) + *shift;
    }
  } else {
    apply_edits(copy, edits);
  }
  return Script{copy};
}

Position Script::position_of(std::string_view label) const {
  const auto found = std::ranges::find(labels_, label);
  if (found == labels_.end())
    throw std::invalid_argument{fmt::format("there is no event {}", label)};
  return {static_cast<std::uint64_t>(found - labels_.begin())};
}

void Script::add(const std::string& label, JsonObject entry) {
  JsonObject labelled;
  for (const auto field : references_in(entry)) {
    const auto target = member_of(member_of(entry, "body"), field);
    if (!target.is_string()) continue;
    set_member(labelled, field, target);
    set_member(as_object(entry.at("body")), field, position_of(text_in(target)).index);
  }

  auto fixed = readable_form_of(events_.emplace_back(expand(std::move(entry))));
  fixed.erase("position");
  for (const auto& [field, target] : labelled) fixed.at("body").at(field) = target;
  set_member(as_object(fixed_), label, std::move(fixed));
  labels_.push_back(label);
}

Event Script::expand(JsonObject entry) const {
  const auto by = take(entry, "by");
  const auto signer = take(entry, "signer");
  const auto lies = member_of(entry, "passkey");
  entry.erase("passkey");
  const auto delegator = take(entry, "delegator");
  const bool has_after = !take(entry, "after").empty();
  if (!has_member(entry, "position")) set_member(entry, "position", events_.size());
  if (!events_.empty() && !has_member(entry, "time")) {
    const auto& last = events_.back();
    const bool shares_commit = has_after || member_of(entry, "kind") == "MailSigned";
    set_member(entry, "time",
               last.ends_command && !shares_commit ? last.time + between_commands : last.time);
  }
  auto event = event_from(entry);
  if (!by.empty()) event.actor = actor_named(by, events_);
  if (auto* mail = std::get_if<MailSigned>(&event.body); mail != nullptr && !delegator.empty())
    mail->delegation = mesh::delegation_to(key_of(signer).public_key(), key_of(delegator));
  if (!signer.empty()) sign(event, signer);
  if (lies.is_object()) use_passkey(event, Authenticator{key_of(signer)}, lies, events_);
  if (auto* terms = std::get_if<CouncilOpened>(&event.body);
      terms != nullptr && terms->payload_digest == Digest{}) {
    const auto is_proposal = [terms](const MessageSent& sent) {
      return sent.message == terms->council;
    };
    terms->payload_digest = last_of<MessageSent>(events_, is_proposal).payload.digest();
  }
  if (auto* worker = std::get_if<AgentSpawned>(&event.body);
      worker != nullptr && worker->prompt.digest() == Digest{}) {
    const auto is_its_task = [worker](const TaskAdded& task) { return task.key == worker->role; };
    worker->prompt = last_of<TaskAdded>(events_, is_its_task).brief.objective;
  }
  return event;
}

void Script::sign(Event& event, std::string_view signer) const {
  const auto key = key_of(signer);
  if (auto* start = std::get_if<AttemptStarted>(&event.body)) start->key = key.public_key();
  if (auto* member = std::get_if<AgentJoined>(&event.body)) member->key = key.public_key();
  if (auto* approver = std::get_if<ApproverEnrolled>(&event.body)) approver->key = key.public_key();
  const auto& ledger =
      last_of<LedgerCreated>(events_, [](const auto& /*any*/) { return true; }).ledger;
  if (auto* run = std::get_if<TestsRan>(&event.body)) run->seal = mesh::seal_for(ledger, *run, key);
  if (auto* mail = std::get_if<MailSigned>(&event.body)) {
    mail->seal.key = key.public_key();
    mail->seal.signature =
        key.sign(mesh::mail_statement(ledger, *mail, event.position, root_of(events_)));
  }
  if (auto* ballot = std::get_if<BallotCast>(&event.body)) {
    const auto& terms = last_of<CouncilOpened>(
        events_, [ballot](const auto& opened) { return opened.council == ballot->council; });
    ballot->seal = Seal{.key = key.public_key(),
                        .signature = key.sign(mesh::ballot_statement(ledger, terms, ballot->vote))};
  }
}

}  // namespace meshledger::inspect::corpus
