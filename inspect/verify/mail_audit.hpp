#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <vector>

#include "eventlog/snapshot.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect {

/// Checks that agents' mail is signed, and that the signatures fit the log. Checking one costs as
/// much as five events do, so a signature that a later one vouches for is not checked by itself.
class MailAudit {
 public:
  /// The arguments must outlive the audit.
  MailAudit(const eventlog::Snapshot& log, Findings& caught) : log_{log}, caught_{caught} {}

  /// Takes every readable event, in order.
  void take(const Event& event);
  void finish(const std::stop_token& stop);

 private:
  void take(const MailSigned& signature, Position position);
  void report_unsigned();
  void check_seals(Position position) const;
  Event event_at(Position position) const;

  const eventlog::Snapshot& log_;
  Findings& caught_;
  /// The agents whose keys were issued to sign all their mail.
  std::set<AgentId> signers_;
  /// A signature shares the commit of its mail, and so its time.
  Time time_;
  /// Their mail of that time that no signature has covered yet.
  std::map<AgentId, std::vector<Position>> unsigned_;
  /// The signatures that no later one vouches for.
  std::set<Position> latest_;
};

}  // namespace meshledger::inspect
