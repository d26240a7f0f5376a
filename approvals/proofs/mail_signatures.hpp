#pragma once

#include <vector>

#include "mesh/core/history.hpp"

namespace meshledger::approvals {

using MailSignatures = std::vector<mesh::Fact<MailSigned>>;

/// The one that covers `event`, or null.
const MailSigned* signature_on(const Event& event, const MailSignatures& signatures);

/// Adds to the positions of some events, which are in order, those of the signatures that cover
/// them. A signature names no message, so it tells nothing of the others that it covers.
std::vector<Position> with_mail_signatures(const eventlog::Snapshot& log,
                                           const std::vector<Position>& positions);

}  // namespace meshledger::approvals
