#include "inspect/verify/mail_audit.hpp"

#include "mesh/messages/signatures.hpp"

namespace meshledger::inspect {

void MailAudit::take(const Event& event) {
  if (std::exchange(time_, event.time) != event.time) report_unsigned();

  if (const auto* signature = std::get_if<MailSigned>(&event.body)) {
    take(*signature, event.position);
  } else if (const auto* member = std::get_if<AgentJoined>(&event.body)) {
    if (member->signs_mail) signers_.insert(member->agent);
  } else if (const auto* start = std::get_if<AttemptStarted>(&event.body)) {
    if (start->signs_mail) signers_.insert(start->agent);
  } else if (mesh::is_agents_mail(event) && signers_.contains(event.actor.id)) {
    unsigned_[event.actor.id].push_back(event.position);
  }
}

void MailAudit::take(const MailSigned& signature, Position position) {
  if (const auto found = unsigned_.find(signature.agent); found != unsigned_.end()) {
    // A delegate's key covers only some kinds, so only then is the mail read again.
    std::erase_if(found->second, [&](Position mail) {
      return signature.delegation ? mesh::covers(signature, position, event_at(mail))
                                  : signature.first <= mail;
    });
  }
  // That the two have one key is for the rule to say.
  if (signature.previous) latest_.erase(*signature.previous);
  latest_.insert(latest_.end(), position);
}

void MailAudit::finish(const std::stop_token& stop) {
  report_unsigned();
  for (const auto position : latest_) {
    if (stop.stop_requested()) return;
    check_seals(position);
  }
}

void MailAudit::report_unsigned() {
  for (const auto& [agent, mail] : std::exchange(unsigned_, {})) {
    for (const auto position : mail) {
      caught_.add("mail.unsigned", subject_of(position),
                  "agent {} signs all its mail, and no signature covers this {}", agent,
                  kind_of(event_at(position).body));
    }
  }
}

void MailAudit::check_seals(Position position) const {
  const auto signature = std::get<MailSigned>(event_at(position).body);
  try {
    if (mesh::has_valid_seals(mesh::History{log_}.ledger(), signature, position,
                              log_.root(position)))
      return;
  } catch (const std::runtime_error&) {
    // The ledger's id or a part of its tree cannot be read, which another check has found.
    return;
  }
  caught_.add("mail.bad_signature", subject_of(position),
              "this signature in the name of agent {} does not fit the {} events before it: it is "
              "forged, or one of them was rewritten",
              signature.agent, position.index);
}

Event MailAudit::event_at(Position position) const {
  auto event = log_.event(position, Reading::typed_fields);
  event.position = position;
  return event;
}

}  // namespace meshledger::inspect
