#pragma once

#include "mesh/councils/rules.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {

/// Casts an approver's ballot as `meshledger approve` does. Returns what `Ledger::decide` does.
inline std::string sign_ballot(Ledger& ledger, const std::string& council, const std::string& name,
                               const SecretKey& key, bool approve = true) {
  mesh::CastVote vote{.council = MessageId{council},
                      .voter = AgentId{name},
                      .approve = approve,
                      .note = Text::salted("why")};
  vote.signature = mesh::sign(mesh::History{ledger.log().read()}, vote, key);
  return ledger.decide(vote, Worker{.id = name, .attempt = {}, .secret = key});
}

}  // namespace meshledger::testing
