#include "mesh/approvers/rules.hpp"
#include "mesh/councils/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"
#include "tests/support/ssh_signer.hpp"

namespace meshledger::testing {
namespace {

ApproverEnrolled pin_for(const std::string& name, const SshSigner& signer) {
  return {.name = AgentId{name}, .key = signer.key()};
}

/// A council on a commit, in which both p and q must approve.
mesh::OpenCouncil council_pinning(std::vector<ApproverEnrolled> pins) {
  return {
      .council = MessageId::fresh(),
      .fleet = FleetId{"f"},
      .proposer = AgentId{"operator"},
      .subject = Text::salted("ship"),
      .payload = Text::salted("ship"),
      .quorum = 2,
      .voters = std::vector{AgentId{"p"}, AgentId{"q"}},
      .change =
          Change{
              .commit = "c", .tree = "t", .patch = {}, .base = {}, .origin = "o", .last_patch = {}},
      .pinned = std::move(pins)};
}

MessageId open_pinning(Ledger& ledger, std::vector<ApproverEnrolled> pins) {
  const auto command = council_pinning(std::move(pins));
  REQUIRE(ledger.decide_as_operator(command) == "MessageSent CouncilOpened");
  return command.council;
}

/// Returns "cast", or the refusal's code. `note` takes the place of the one that was signed.
std::string cast_as_p(Ledger& ledger, const MessageId& council, const SshSigner& signer,
                      bool approve = true, const std::optional<Text>& note = std::nullopt) {
  mesh::CastVote vote{.council = council, .voter = AgentId{"p"}, .approve = approve};
  {
    const auto snapshot = ledger.log().read();
    const mesh::History history{snapshot};
    vote.signature = signer.sign(mesh::statement_for(
        history, history.known(mesh::keys::council(council)), vote, signer.key()));
  }
  vote.note = note;
  const auto events =
      ledger.executor().call(mesh::rule_for(mesh::CastReviewedVote{vote}), signer.key());
  return events ? "cast" : std::string{events.refusal().code.name};
}

TEST_CASE("a person votes with any key that the council pins, without being enrolled") {
  Ledger ledger;
  const SshSigner laptop;
  const SshSigner desktop;
  const auto council = open_pinning(ledger, {pin_for("p", laptop), pin_for("p", desktop)});
  CHECK(cast_as_p(ledger, council, SshSigner{}) == "bad_token");
  CHECK(cast_as_p(ledger, council, desktop, true, Text::salted("unsigned")) == "bad_signature");
  CHECK(cast_as_p(ledger, council, desktop) == "cast");
  CHECK(cast_as_p(ledger, council, laptop, false) == "cast");
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("a pin is good for its own voter, in its own council") {
  Ledger ledger;
  const SshSigner own;
  const SshSigner thief;
  const SshSigner others;
  const auto pinned = open_pinning(ledger, {pin_for("p", own), pin_for("q", others)});
  const auto without_pins = open_pinning(ledger, {});
  open_pinning(ledger, {pin_for("p", thief)});
  CHECK(cast_as_p(ledger, pinned, thief) == "not_a_voter");
  CHECK(cast_as_p(ledger, without_pins, thief) == "not_a_voter");
  CHECK(cast_as_p(ledger, pinned, others) == "not_allowed");

  ledger.decide_as_operator(mesh::Enrol{pin_for("p", thief)});
  CHECK(cast_as_p(ledger, pinned, thief) == "not_a_voter");
  CHECK(cast_as_p(ledger, pinned, own) == "cast");
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("a key that was removed votes no more, and is not pinned again") {
  Ledger ledger;
  const SshSigner lost;
  ledger.decide_as_operator(mesh::Enrol{pin_for("p", lost)});
  const auto council = open_pinning(ledger, {pin_for("p", lost)});
  ledger.decide_as_operator(mesh::Release{AgentId{"p"}});
  CHECK(cast_as_p(ledger, council, lost) == "bad_token");
  CHECK(ledger.decide_as_operator(council_pinning({pin_for("p", lost)})) == "invalid_council");
}

TEST_CASE("a council pins only its voters' own SSH keys, each once, and only on a commit") {
  Ledger ledger;
  ledger.start_agents("f", {"q"});
  const SshSigner key;
  auto without_commit = council_pinning({pin_for("p", key)});
  without_commit.change.reset();
  for (const auto& council :
       {without_commit, council_pinning({pin_for("stranger", key)}),
        council_pinning({pin_for("q", key)}),
        council_pinning({pin_for("p", key), pin_for("p", key)}),
        council_pinning({{.name = AgentId{"p"}, .key = PublicKey::random()}})})
    CHECK(ledger.decide_as_operator(council) == "invalid_council");
}

}  // namespace
}  // namespace meshledger::testing
