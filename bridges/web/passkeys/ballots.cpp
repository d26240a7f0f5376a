#include "bridges/web/passkeys/ballots.hpp"

#include <algorithm>

#include "approvals/gate/change.hpp"
#include "mcp/changes/record.hpp"
#include "mcp/changes/voting.hpp"
#include "mcp/input/validation.hpp"
#include "mesh/councils/seats.hpp"
#include "platform/crypto/passkey.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::web {
namespace {

/// Those that the council takes from the voter, and that have not been removed since.
std::vector<ApproverEnrolled> passkeys_of(const mesh::History& history, const CouncilOpened& terms,
                                          const AgentId& voter) {
  auto keys = mesh::keys_of_seat(history, terms, voter);
  std::erase_if(keys, [&history](const ApproverEnrolled& each) {
    return !passkey::Credential::of(each.key) || !mesh::identify(history, std::optional{each.key});
  });
  return keys;
}

/// What git says about a council on a commit, which a voter must know before approving.
class ChangeCheck {
 public:
  ChangeCheck(const eventlog::Log& log, const Environment& environment,
              const CouncilOpened& terms) {
    const auto record = mcp::record_of(log, terms.council);
    if (!terms.change || !record) return;
    try {
      if (!is_directory(record->checkout))
        throw std::runtime_error{"its repository is not on this machine"};
      const git::Commits commits{record->checkout, git::offline(environment)};
      mcp::read_signed_patch(commits, *terms.change);
      read_policy(*terms.change, commits, record->checkout, environment);
    } catch (const std::runtime_error& fault) {
      obstacle_ = as_utf8(
          fmt::format("the change cannot be shown, so it cannot be approved: {}", fault.what()));
    }
  }

  /// Why the page does not show the change that a ballot would sign.
  const std::optional<std::string>& obstacle() const { return obstacle_; }

  /// Why an approval with this key would be in vain.
  std::vector<std::string> warnings_for(const mesh::History& history, const CouncilOpened& terms,
                                        const ApproverEnrolled& voter) const {
    if (!terms.change) return {};
    auto warnings = warnings_;
    if (const auto why = mcp::why_not_counted(policy_, history, terms, voter))
      warnings.push_back(fmt::format("the gate will not count this approval: {}", *why));
    if (const auto& branch = terms.change->pushed_to) {
      warnings.push_back(fmt::format(
          "this commit is on {} already, so an audit will not count this approval", *branch));
    }
    return warnings;
  }

 private:
  void read_policy(const Change& change, const git::Commits& commits, const Path& checkout,
                   const Environment& environment) try {
    const auto target = workers::find_target(checkout, environment);
    if (!target) return;
    const auto tip = target->tip_for(commits, change.commit);
    if (const auto file = commits.file_at(tip, approvals::ApprovalPolicy::path))
      policy_ = approvals::ApprovalPolicy::parse(*file).for_files(
          approvals::files_of(change, commits, tip));
  } catch (const std::invalid_argument& fault) {
    warnings_.push_back(as_utf8(
        fmt::format("the target's policy or project's file cannot be used: {}", fault.what())));
  }

  std::optional<std::string> obstacle_;
  std::optional<approvals::ApprovalPolicy> policy_;
  std::vector<std::string> warnings_;
};

const mcp::InputSchema& ballot_schema() {
  using namespace mcp::schemas;
  constexpr auto part_bytes = passkey::most_signature_bytes;
  static const auto input = closed(
      {required("council_id", identifier(), ""), required("voter", identifier(), ""),
       required("approve", boolean(), ""), optional("note", words(limits::payload_bytes), ""),
       required("salt", sha256_hex(), ""), optional("authenticator_data", text(part_bytes), ""),
       optional("client_data", text(part_bytes), ""), optional("signature", text(part_bytes), "")});
  return input;
}

/// The browser chooses the note's salt, so that both of its requests mean the same ballot.
Outcome<mesh::CastVote> vote_in(Json& request) {
  if (auto refusal = mcp::validate(request, ballot_schema())) return *std::move(refusal);
  const mcp::Arguments given{request};
  const auto bytes_of = [&given](std::string_view name) {
    return from_base64(given.find<std::string>(name).value_or("")).value_or("");
  };
  mesh::CastVote vote{.council = given.get<MessageId>("council_id"),
                      .voter = given.get<AgentId>("voter"),
                      .approve = given.get<bool>("approve")};
  if (auto words = given.find<std::string>("note")) {
    const Text::Detached note{.salt = given.get<Salt>("salt"), .content = *std::move(words)};
    vote.note = Text{note.digest(), note};
  }
  vote.signature = passkey::Assertion{.authenticator_data = bytes_of("authenticator_data"),
                                      .client_data = bytes_of("client_data"),
                                      .signature = bytes_of("signature")}
                       .stored();
  return vote;
}

/// A ballot that lacks only its signature, by any of these keys.
struct UnsignedBallot {
  CouncilOpened terms;
  std::vector<ApproverEnrolled> keys;
  std::string statement;

  static Outcome<UnsignedBallot> in_log(const eventlog::Log& log, const mesh::CastVote& vote) {
    const auto snapshot = log.read();
    const mesh::History history{snapshot};
    const auto council = mesh::Council::load(history, vote.council);
    if (!council) return refuse(Refusal::not_found, "there is no council {}", vote.council);
    if (auto refusal = mesh::check_may_vote(*council, vote.voter, log.now())) return *refusal;
    const auto& opened = council->terms;
    const auto passkeys = passkeys_of(history, opened, vote.voter);
    if (passkeys.empty())
      return refuse(Refusal::not_a_voter, "the council takes no passkey from {}", vote.voter);
    return UnsignedBallot{
        .terms = opened,
        .keys = passkeys,
        .statement = mesh::statement_for(history, opened, vote, passkeys.front().key)};
  }

  /// Also refuses to approve a change that the page cannot show.
  static Outcome<UnsignedBallot> of(const mcp::Services& services, const mesh::CastVote& vote) {
    auto ballot = in_log(services.log, vote);
    if (!ballot || !vote.approve) return ballot;
    const ChangeCheck check{services.log, services.worker_settings.environment, ballot->terms};
    if (const auto& obstacle = check.obstacle())
      return refuse(Refusal::not_allowed, "{}", *obstacle);
    return ballot;
  }
};

/// The council's status, if the vote is its voter's last ballot already.
std::optional<CouncilStatus> status_if_cast(const eventlog::Log& log, const mesh::CastVote& vote) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto last = history.last(mesh::keys::ballots(vote.council, vote.voter));
  if (!last || !last->seal || last->seal->signature != vote.signature ||
      last->vote.approve != vote.approve)
    return std::nullopt;
  const auto council = mesh::Council::load(history, vote.council);
  return council ? std::optional{council->tally(log.now()).status} : std::nullopt;
}

/// Whether the council still waits, and takes a passkey from any voter.
bool takes_passkeys(const eventlog::Log& log, const MessageId& council) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto held = mesh::Council::load(history, council);
  if (!held || mesh::check_voting_open(*held, log.now()) || mesh::is_moot(history, council))
    return false;
  const auto& terms = held->terms;
  return std::ranges::any_of(terms.voters, [&](const Voter& voter) {
    return !passkeys_of(history, terms, voter.agent).empty();
  });
}

/// Who can vote in the council with which passkeys, and what they should know first.
Json ballot_form_for(const Sources& sources, const MessageId& council) {
  if (!takes_passkeys(sources.log, council)) return nullptr;
  const auto terms = mesh::History{sources.log.read()}.known(mesh::keys::council(council));
  const ChangeCheck check{sources.log, sources.worker_settings.environment, terms};
  const auto snapshot = sources.log.read();
  const mesh::History history{snapshot};
  JsonArray passkeys;
  for (const auto& voter : terms.voters) {
    for (const auto& holder : passkeys_of(history, terms, voter.agent)) {
      const auto credential = passkey::Credential::of(holder.key).value_or(passkey::Credential{});
      passkeys.emplace_back(object_of({{"voter", voter.agent},
                                       {"origin", credential.origin},
                                       {"id", to_base64(credential.id)},
                                       {"warnings", check.warnings_for(history, terms, holder)}}));
    }
  }
  const auto proposal = history.known(mesh::keys::message(council), Reading::with_text);
  return object_of({{"council_id", council},
                    {"proposal", proposal.payload.content()},
                    {"obstacle", check.obstacle()},
                    {"passkeys", std::move(passkeys)}});
}

}  // namespace

void add_voting(JsonObject& view, std::string_view name, const Sources& sources,
                const MessageId& id) {
  if (name == "change" || (name == "council" && !has_member(view, "change"))) {
    set_member(view, "ballot_form", ballot_form_for(sources, id));
  } else if (name == "council") {
    set_member(view, "takes_passkeys", takes_passkeys(sources.log, id));
  }
  if (auto* approvals = name == "change" ? find_member(view, "approvals") : nullptr) {
    for (auto& vote : as_array(*approvals)) {
      const MessageId council{as_string(member_of(vote, "council_id"))};
      set_member(as_object(vote), "takes_passkeys", takes_passkeys(sources.log, council));
    }
  }
}

mcp::Answer challenge_for_ballot(mcp::ToolExecutor& executor, Json request) {
  const auto vote = vote_in(request);
  if (!vote) return vote.refusal();
  executor.catch_up();
  const auto ballot = UnsignedBallot::of(executor.services(), *vote);
  if (!ballot) return ballot.refusal();
  return object_of({{"challenge", to_base64(passkey::challenge_for(ballot->statement).view())}});
}

mcp::Answer cast_ballot(mcp::ToolExecutor& executor, Json request) {
  const auto vote = vote_in(request);
  if (!vote) return vote.refusal();
  executor.catch_up();
  if (const auto status = status_if_cast(executor.services().log, *vote))
    return object_of({{"status", *status}, {"sequel", ""}});
  const auto ballot = UnsignedBallot::of(executor.services(), *vote);
  if (!ballot) return ballot.refusal();

  const auto signer = std::ranges::find_if(ballot->keys, [&](const ApproverEnrolled& each) {
    return vote->signature && each.key.has_signed(ballot->statement, *vote->signature);
  });
  if (signer == ballot->keys.end()) {
    return refuse(Refusal::bad_signature,
                  "the ballot is not signed by a passkey of {} that verified its user, or another "
                  "vote was cast in that name meanwhile and you can try again",
                  vote->voter);
  }
  const auto outcome = mcp::cast_signed_vote(executor, *vote, signer->key);
  if (!outcome) return outcome.refusal();
  return object_of({{"status", outcome->status}, {"sequel", outcome->sequel}});
}

}  // namespace meshledger::web
