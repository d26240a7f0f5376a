#include "cli/approvals/remote/remote_vote.hpp"

#include "approvals/gate/change.hpp"
#include "cli/approvals/briefing.hpp"
#include "cli/approvals/evidence.hpp"
#include "cli/approvals/keys/ssh_signing.hpp"
#include "cli/approvals/voter_dialog.hpp"
#include "mesh/councils/ballots.hpp"
#include "mesh/councils/pins.hpp"
#include "platform/crypto/ssh/public_key.hpp"

namespace meshledger::cli {
namespace {

using approvals::CouncilEvidence;
using approvals::SshKey;

struct RemoteSeat {
  ApproverEnrolled voter;
  /// Whether the user has `voter.key`.
  bool is_users = false;
};

/// The voters who can sign with SSH keys, each once, or the one that `--as` names.
std::vector<RemoteSeat> seats_in(const CliArguments& args, const CouncilOpened& terms,
                                 const std::vector<SshKey>& users_keys) {
  std::vector<RemoteSeat> seats;
  const auto add = [&](const ApproverEnrolled& pin, bool is_users) {
    const auto has_name = [&](const RemoteSeat& seat) { return seat.voter.name == pin.name; };
    if (args.find("--as").value_or(pin.name.str()) == pin.name.str() &&
        std::ranges::none_of(seats, has_name))
      seats.push_back({.voter = pin, .is_users = is_users});
  };
  const auto pins = mesh::pins_of(terms);
  for (const auto& key : users_keys) {
    const auto pin = std::ranges::find(pins, key.signer(), &ApproverEnrolled::key);
    if (pin != pins.end()) add(*pin, true);
  }
  if (!seats.empty() || args.has("--ssh-key")) return seats;
  for (const auto& pin : pins) {
    if (ssh::is_key(pin.key.view())) add(pin, false);
  }
  return seats;
}

ApproverEnrolled own_seat_in(const CliArguments& args, const CouncilOpened& terms,
                             const std::vector<SshKey>& users_keys) {
  const auto seats = seats_in(args, terms, users_keys);
  if (seats.empty() || !seats.front().is_users) {
    throw CommandRefused{fmt::format(
        "council {} does not take the key {}; name the one in the policy with --ssh-key, or add "
        "this one there and propose the change again",
        short_form(terms.council.str()), ssh_key_in(args).label())};
  }
  if (seats.size() > 1) {
    throw std::invalid_argument{
        fmt::format("{} and {} can each vote in this council; say who with --as",
                    seats[0].voter.name, seats[1].voter.name)};
  }
  return seats.front().voter;
}

std::vector<PendingVote> pending_among(const CliArguments& args,
                                       const std::vector<CouncilEvidence>& proposals) {
  const auto users_keys = ssh_keys_in(args);
  const git::Commits commits{repository_in(args), args.settings.environment};
  std::vector<PendingVote> waiting;
  for (const auto& evidence : proposals) {
    const auto* change = evidence.change();
    const auto council = evidence.council.value_or(mesh::Council{});
    if (change == nullptr || mesh::check_voting_open(council, system_time())) continue;
    const auto& opening = evidence.events.front();
    mesh::Fact<CouncilOpened> terms{council.terms, opening.position, opening.time};
    terms.subject = Text::salted(approvals::subject_of(*change, commits));
    for (const auto& seat : seats_in(args, terms, users_keys)) {
      if (!council.signers.contains(seat.voter.name))
        waiting.push_back(
            {.terms = terms, .voter = seat.voter, .proposer = short_form(terms.proposer.str())});
    }
  }
  return waiting;
}

/// Whether `--as` gives a name that the target's policy lacks.
bool names_stranger(const CliArguments& args, const RemoteLedger& remote) {
  const auto name = args.find("--as");
  const auto& policy = remote.upstream().target().policy;
  return name && policy &&
         std::ranges::count(policy->approvers, AgentId{*name}, &ApproverEnrolled::name) == 0;
}

/// A reviewer may have a ledger for agents of their own, in which they need not be an approver.
std::optional<std::vector<PendingVote>> own_pending(const CliArguments& args) try {
  if (!own_ledger_of(args)) return std::nullopt;
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  return pending_votes(args, workspace.log());
} catch (const CommandRefused&) {
  return std::nullopt;
}

std::vector<PendingVote> with_own_pending(const CliArguments& args, const RemoteLedger& remote,
                                          std::vector<PendingVote> waiting) {
  if (auto own = own_pending(args)) {
    std::ranges::move(*own, std::back_inserter(waiting));
  } else if (waiting.empty() && names_stranger(args, remote)) {
    throw CommandRefused{fmt::format("{} is not among the approvers in {}",
                                     args.find("--as").value_or(""),
                                     approvals::ApprovalPolicy::path)};
  }
  return waiting;
}

std::optional<CouncilEvidence> proposal_named(const std::vector<CouncilEvidence>& proposals,
                                              const std::string& word) {
  for (const auto& evidence : proposals) {
    const auto& id = evidence.message().message.str();
    if (id == word || short_form(id) == word) return evidence;
  }
  return std::nullopt;
}

mcp::ChangeVote vote_shown_by(const CouncilEvidence& evidence, const mesh::Council& council) {
  mcp::ChangeVote vote{.terms = council.terms, .status = council.tally(system_time()).status};
  for (const auto& voter : council.terms.voters) {
    const auto& name = voter.agent;
    mcp::Stance stance{
        .voter = name,
        .name = name.str(),
        .is_required = std::ranges::count(council.terms.required_signoffs, name) > 0};
    if (council.votes.contains(name)) {
      const auto& event = evidence.last_ballot_of(name);
      auto ballot = std::get<BallotCast>(event.body);
      if (ballot.note && !ballot.note->detached()) ballot.note.reset();
      stance.ballot = {std::move(ballot), event.position, event.time, event.actor.assurance};
    }
    vote.stances.push_back(std::move(stance));
  }
  return vote;
}

/// Nothing if the command means a council of this machine's ledger.
std::optional<CouncilEvidence> proposal_for(const CliArguments& args, const RemoteLedger& remote,
                                            std::string_view verb) {
  const auto proposals = remote.evidence().proposals();
  auto word = args.find("ID");
  if (!word) {
    const auto waiting = pending_among(args, proposals);
    if (waiting.empty() && own_ledger_of(args)) return std::nullopt;
    word = choose_pending(args, with_own_pending(args, remote, waiting), verb).terms.council.str();
  }
  if (auto found = proposal_named(proposals, *word)) return found;
  if (own_ledger_of(args) && args.has("ID")) return std::nullopt;
  throw CommandRefused{fmt::format(
      "the remote has no open proposal {0}; `meshledger pending` lists those that wait{1}", *word,
      args.has("ID") ? "" : ", and this machine's own are answered by their id")};
}

/// Returns the council's status once the ledger has this ballot, and those that were pushed before.
CouncilStatus push_ballot(const CliArguments& args, const RemoteLedger& remote,
                          mesh::Council council, const BallotCast& ballot, const SshKey& key,
                          bool is_machine) {
  const auto ledger = remote.key().ledger();
  const auto statement = mesh::ballot_statement(ledger, council.terms, ballot, key.signer());
  const auto signature = sign_ballot(args, key, statement, is_machine);
  const auto exchange = remote.upstream().open_exchange();
  try {
    exchange.push(
        {approvals::write_ballot(exchange.store(), ledger, statement, signature, ballot.note)}, {},
        git::Remote::Hooks::skipped);
  } catch (const git::GitError& failure) {
    throw std::runtime_error{fmt::format("no ballot was cast, because {}", failure.what())};
  }
  council.take(ballot);
  return council.tally(system_time()).status;
}

}  // namespace

std::vector<PendingVote> pending_votes(const CliArguments& args, const RemoteLedger& remote) {
  return with_own_pending(args, remote, pending_among(args, remote.evidence().proposals()));
}

std::optional<mcp::ChangeRecord> record_in_clone(const CliArguments& args,
                                                 const std::string& word) {
  const auto remote = RemoteLedger::of_target(args);
  const auto evidence =
      remote ? proposal_named(remote->evidence().proposals(), word) : std::nullopt;
  const auto* change = evidence ? evidence->change() : nullptr;
  if (!evidence || !evidence->council || change == nullptr) return std::nullopt;
  const auto checkout = repository_in(args);
  return mcp::ChangeRecord{
      .title = approvals::subject_of(*change, {checkout, args.settings.environment}),
      .checkout = checkout,
      .base = change->base,
      .commit = change->commit,
      .approvals = {vote_shown_by(*evidence, *evidence->council)}};
}

bool vote_in_clone(const CliArguments& args, bool approves, const std::optional<Text>& note) {
  const auto remote = RemoteLedger::of_target(args);
  const auto evidence =
      remote ? proposal_for(args, *remote, approves ? "approve" : "decline") : std::nullopt;
  if (!evidence || !evidence->council) return false;
  const auto& council = *evidence->council;
  if (const auto refusal = mesh::check_voting_open(council, system_time()))
    throw CommandRefused{refusal->message};
  const auto users_keys = ssh_keys_in(args);
  const auto voter = own_seat_in(args, council.terms, users_keys);
  const auto key = SshKey::among(users_keys, voter.key, args.settings.environment);
  if (council.signers.contains(voter.name) && council.votes.at(voter.name).approve == approves) {
    throw CommandRefused{
        fmt::format("{} has {} it already", voter.name, approves ? "approved" : "declined")};
  }
  require_usable(args, key, voter.is_machine);

  tell(args, briefing_for(args, remote->evidence(), *evidence, council, voter, approves));
  confirm_vote(args, voter, approves);
  const BallotCast ballot{.council = council.terms.council,
                          .vote = council.next_vote(voter.name, approves),
                          .note = note};
  VoteReport{.terms = council.terms,
             .voter = voter,
             .approves = approves,
             .status = push_ballot(args, *remote, council, ballot, key, voter.is_machine),
             .sequel = "The ballot is pushed. It counts once the ledger's machine has synced."}
      .print(args);
  return true;
}

}  // namespace meshledger::cli
