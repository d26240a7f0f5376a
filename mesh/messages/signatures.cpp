#include "mesh/messages/signatures.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

template <class... Wanted>
bool is_of_kind(const Event& event) {
  return (std::holds_alternative<Wanted>(event.body) || ...);
}

std::string delegation_statement(const Signer& delegate) {
  return fmt::format("meshledger sightings v1\nkey {}\n", delegate.hex());
}

bool follows_own_signature(const History& history, const MailSigned& signature) {
  if (!signature.previous) return true;
  const auto event = history.before(signature.first).event_at(*signature.previous);
  const auto* previous = event ? std::get_if<MailSigned>(&event->body) : nullptr;
  return previous != nullptr && previous->seal.key == signature.seal.key &&
         previous->delegation == signature.delegation;
}

}  // namespace

bool is_agents_mail(const Event& event) {
  const auto& actor = event.actor;
  return actor.is_authenticated() &&
         (actor.kind == ActorKind::worker || actor.kind == ActorKind::joined) &&
         is_of_kind<MessageSent, MessageSeen, MessageAcknowledged, ReceiptWritten, LetterFiled,
                    LetterRead>(event);
}

bool covers(const MailSigned& signature, Position position, const Event& event) {
  return signature.first <= event.position && event.position < position &&
         event.actor.id == signature.agent && is_agents_mail(event) &&
         (!signature.delegation || is_of_kind<MessageSeen>(event));
}

const Signer& agents_key(const MailSigned& signature) {
  return signature.delegation ? signature.delegation->key : signature.seal.key;
}

Seal delegation_to(const PublicKey& delegate, const SecretKey& secret) {
  return {.key = secret.public_key(), .signature = secret.sign(delegation_statement(delegate))};
}

bool is_delegation_to(const Signer& delegate, const Seal& delegation) {
  return delegation.key.has_signed(delegation_statement(delegate), delegation.signature);
}

std::string mail_statement(const LedgerId& ledger, const MailSigned& signature, Position position,
                           const Digest& root) {
  const auto& previous = signature.previous;
  return fmt::format(
      "meshledger mail v1\nledger {}\nagent {}\nkey {}\nfirst {}\nprevious {}\nevents {}\nroot "
      "{}\n",
      ledger, signature.agent, agents_key(signature).hex(), signature.first.index,
      previous ? fmt::to_string(previous->index) : "none", position.index, root.hex());
}

bool has_valid_seals(const LedgerId& ledger, const MailSigned& signature, Position position,
                     const Digest& root) {
  const auto& [key, bytes] = signature.seal;
  return key.has_signed(mail_statement(ledger, signature, position, root), bytes) &&
         (!signature.delegation || is_delegation_to(key, *signature.delegation));
}

Decision decide(const RuleContext& context, const MailSigned& signature) {
  const auto& [history, caller, now] = context;
  if (caller.actor != Actor::system())
    return refuse(Refusal::not_allowed, "only meshledger itself records a signature on mail");

  const auto first = history.event_at(signature.first);
  if (!first || first->time != now || !covers(signature, history.end(), *first)) {
    return refuse(Refusal::not_allowed,
                  "event {} is not mail that agent {} has just written, and that this key may sign",
                  signature.first.index, signature.agent);
  }
  const auto holder = identify(history.before(signature.first), agents_key(signature));
  if (!holder || holder->actor != first->actor) {
    return refuse(Refusal::bad_signature, "the key {} was not that of agent {}",
                  agents_key(signature).text(), signature.agent);
  }
  if (!follows_own_signature(history, signature))
    return refuse(Refusal::not_allowed, "its 'previous' is no earlier signature by its key");
  return emit(signature);
}

// A signature lies in the commit of the mail that it covers, so nothing needs to look it up.
IndexChanges EventIndexer::operator()(const MailSigned& /*event*/) const { return {}; }

Decision Redecider::operator()(const MailSigned& event) const { return decide(context, event); }

}  // namespace meshledger::mesh
