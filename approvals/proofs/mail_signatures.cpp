#include "approvals/proofs/mail_signatures.hpp"

#include <algorithm>
#include <set>

#include "mesh/messages/signatures.hpp"

namespace meshledger::approvals {
namespace {

/// It lies in the same commit, whose events all have one time.
std::optional<Position> find_signature(const eventlog::Snapshot& log, const Event& mail) {
  for (auto position = mail.position.next(); position < log.end(); position = position.next()) {
    const auto later = log.event(position, Reading::typed_fields);
    if (later.time != mail.time) break;
    const auto* signature = std::get_if<MailSigned>(&later.body);
    if (signature != nullptr && mesh::covers(*signature, position, mail)) return position;
  }
  return std::nullopt;
}

}  // namespace

const MailSigned* signature_on(const Event& event, const MailSignatures& signatures) {
  const auto found = std::ranges::find_if(signatures, [&](const auto& signature) {
    return mesh::covers(signature, signature.position, event);
  });
  return found == signatures.end() ? nullptr : &*found;
}

std::vector<Position> with_mail_signatures(const eventlog::Snapshot& log,
                                           const std::vector<Position>& positions) {
  std::set all(positions.begin(), positions.end());
  for (const auto position : positions) {
    const auto event = log.event(position, Reading::typed_fields);
    if (!mesh::is_agents_mail(event)) continue;
    if (const auto signature = find_signature(log, event)) all.insert(*signature);
  }
  return {all.begin(), all.end()};
}

}  // namespace meshledger::approvals
