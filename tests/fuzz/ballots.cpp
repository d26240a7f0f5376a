#include "mesh/councils/ballots.hpp"

#include "approvals/sync/pushed_ballots.hpp"
#include "platform/crypto/ssh/signature.hpp"
#include "tests/fuzz/readers.hpp"
#include "tests/support/ssh_signer.hpp"

namespace meshledger::testing::fuzz {

/// The input is a statement that the pinned key itself has signed, or else nothing would be read.
Reader pushed_ballots() {
  const SshSigner signer;
  const LedgerId ledger{"l"};
  const AgentId voter{"p"};
  const auto note = Text::salted("why");
  const mesh::Council council{
      .terms = {.council = MessageId{"c"},
                .fleet = {},
                .proposer = {},
                .subject = {},
                .payload_digest = {},
                .quorum = 1,
                .voters = {{.agent = voter}},
                .change = Change{},
                .pinned = std::vector{ApproverEnrolled{.name = voter, .key = signer.key()}}}};
  std::vector<std::string> honest;
  for (const bool approve : {true, false}) {
    for (const auto& text : {std::optional{note}, std::optional<Text>{}}) {
      const BallotCast ballot{.council = council.terms.council,
                              .vote = council.next_vote(voter, approve),
                              .note = text};
      honest.push_back(mesh::ballot_statement(ledger, council.terms, ballot, signer.key()));
    }
  }
  const auto read = [=](std::string_view input) {
    const auto detached = note.detached().value_or(Text::Detached{});
    const auto pushed =
        approvals::PushedBallot::of("ref", {{"ballot.txt", std::string{input}},
                                            {"ballot.txt.sig", ssh::armour_of(signer.sign(input))},
                                            {"note.txt", detached.content},
                                            {"note.salt", detached.salt.hex()}});
    const bool counts = pushed && pushed->check(ledger, council, Time{});
    expect(counts == (std::ranges::count(honest, input) > 0), "only an exact statement counts");
  };
  return {.seeds = honest, .read = read};
}

}  // namespace meshledger::testing::fuzz
