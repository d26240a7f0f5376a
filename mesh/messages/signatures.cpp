#include "mesh/messages/signatures.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

bool follows_own_signature(const History& history, const MailSigned& signature) {
  if (!signature.previous) return true;
  const auto event = history.before(signature.first).event_at(*signature.previous);
  const auto* previous = event ? std::get_if<MailSigned>(&event->body) : nullptr;
  return previous != nullptr && previous->seal.key == signature.seal.key;
}

}  // namespace

bool is_agents_mail(const Event& event) {
  const auto& [id, kind, assurance] = event.actor;
  if (assurance != Assurance::authenticated ||
      (kind != ActorKind::worker && kind != ActorKind::joined))
    return false;
  return std::holds_alternative<MessageSent>(event.body) ||
         std::holds_alternative<MessageSeen>(event.body) ||
         std::holds_alternative<MessageAcknowledged>(event.body) ||
         std::holds_alternative<ReceiptWritten>(event.body);
}

std::string mail_statement(const LedgerId& ledger, const MailSigned& signature, Position position,
                           const Digest& root) {
  const auto& previous = signature.previous;
  return fmt::format(
      "meshledger mail v1\nledger {}\nagent {}\nfirst {}\nprevious {}\nevents {}\nroot {}\n",
      ledger, signature.agent, signature.first.index,
      previous ? fmt::to_string(previous->index) : "none", position.index, root.hex());
}

bool covers(const MailSigned& signature, Position position, const Event& event) {
  return signature.first <= event.position && event.position < position &&
         event.actor.id == signature.agent && is_agents_mail(event);
}

Decision decide(const RuleContext& context, const MailSigned& signature) {
  const auto& [history, caller, now] = context;
  if (caller.actor != Actor::system())
    return refuse(Refusal::not_allowed, "only meshledger itself records a signature on mail");

  const auto first = history.event_at(signature.first);
  if (!first || first->time != now || !covers(signature, history.end(), *first)) {
    return refuse(Refusal::not_allowed, "event {} is not mail that agent {} has just written",
                  signature.first.index, signature.agent);
  }
  const auto holder = identify(history.before(signature.first), signature.seal.key);
  if (!holder || holder->actor != first->actor) {
    return refuse(Refusal::bad_signature, "the key {} was not that of agent {}",
                  signature.seal.key.text(), signature.agent);
  }
  if (!follows_own_signature(history, signature))
    return refuse(Refusal::not_allowed, "what it follows is no earlier signature by its key");
  return emit(signature);
}

// A signature lies in the commit of the mail that it covers, so nothing needs to look it up.
IndexChanges EventIndexer::operator()(const MailSigned& /*event*/) const { return {}; }

Decision Redecider::operator()(const MailSigned& event) const { return decide(context, event); }

}  // namespace meshledger::mesh
