#pragma once

#include <string>
#include <vector>

#include "inspect/corpus/script.hpp"
#include "mesh/councils/ballots.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "platform/os/file.hpp"

namespace meshledger::testing {

struct SshBallot {
  Signer key;
  std::string statement;
  AnySignature signature;
};

/// Those of the corpus's baseline, which ssh-keygen signed: one for each type of key.
inline std::vector<SshBallot> ssh_ballots() {
  const inspect::corpus::Script script{
      *parse_json(read_whole_file(Path{MESHLEDGER_CORPUS} / "ledger.json", SIZE_MAX))};
  const auto& events = script.events();
  const auto& ledger = std::get<LedgerCreated>(events.front().body).ledger;
  const auto& terms =
      std::get<CouncilOpened>(events.at(script.position_of("keep-opened").index).body);
  std::vector<SshBallot> ballots;
  for (const auto& event : events) {
    const auto* ballot = std::get_if<BallotCast>(&event.body);
    if (ballot == nullptr || !ballot->seal || !ssh::is_key(ballot->seal->key.view())) continue;
    const auto& [key, signature] = *ballot->seal;
    ballots.push_back({.key = key,
                       .statement = mesh::ballot_statement(ledger, terms, *ballot, key),
                       .signature = signature});
  }
  return ballots;
}

}  // namespace meshledger::testing
