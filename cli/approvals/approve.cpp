#include <ranges>

#include <fmt/ranges.h>

#include "cli/approvals/briefing.hpp"
#include "cli/approvals/keys/ballot_key.hpp"
#include "cli/approvals/keys/passphrase.hpp"
#include "cli/approvals/keys/ssh_signing.hpp"
#include "cli/approvals/remote/remote_vote.hpp"
#include "cli/approvals/voter_dialog.hpp"
#include "cli/approvals/voter_options.hpp"
#include "cli/approvals/waiting.hpp"
#include "cli/subject.hpp"
#include "mcp/changes/voting.hpp"
#include "mesh/councils/rules.hpp"

namespace meshledger::cli {
namespace {

/// The council that the command names or that the person chooses, and who may vote in it here.
struct Occasion {
  MessageId council;
  std::vector<ApproverEnrolled> voters;
};

Occasion occasion_in(const CliArguments& args, Workspace& workspace, std::string_view verb) {
  if (const auto word = args.find("ID")) {
    const auto subject = subject_named(workspace, *word, {NameKind::council, NameKind::message});
    return {.council = MessageId{subject.id},
            .voters = voters_in(args, mesh::History{workspace.log().read()})};
  }
  const auto pending = choose_pending(args, pending_votes(args, workspace.log()), verb);
  return {.council = pending.terms.council, .voters = {pending.voter}};
}

/// Chooses who votes, and with which key. Asking the rules now spares a person from reading a patch
/// in vain.
BallotKey choose_voter(const CliArguments& args, const std::vector<ApproverEnrolled>& here,
                       const mesh::History& history, const mesh::Council& council, Time now) {
  const auto names_of_all = [](const std::vector<ApproverEnrolled>& approvers,
                               const char* between) {
    const auto names = approvers | std::views::transform(&ApproverEnrolled::name);
    return fmt::format("{}", fmt::join(names, between));
  };
  if (const auto refusal = mesh::check_voting_open(council, now))
    throw CommandRefused{refusal->message};
  std::vector<ApproverEnrolled> seated;
  std::ranges::copy_if(here, std::back_inserter(seated),
                       [&](const ApproverEnrolled& each) { return council.seats(each.name); });
  if (seated.empty()) {
    throw CommandRefused{
        fmt::format("the council's voters do not include {}; `meshledger pending` lists the "
                    "councils that wait for you",
                    names_of_all(here, " or "))};
  }
  if (seated.size() > 1)
    throw std::invalid_argument{names_of_all(seated, " and ") +
                                " can each vote in this council; say who with --as"};
  BallotKey key{args, history, council.terms, seated.front()};
  const auto& voter = key.voter();
  if (const auto refusal = mesh::check_voter(history, council, voter.name, voter.key, now))
    throw CommandRefused{refusal->message};
  return key;
}

/// Signs the terms that were `shown`, whatever the log says by now, and casts the ballot.
mcp::VoteOutcome sign_and_cast(Workspace& workspace, const BallotKey& key,
                               const CouncilOpened& shown, mesh::CastVote vote) {
  const auto& voter = key.voter();
  workspace.executor().catch_up();
  const auto statement =
      mesh::statement_for(mesh::History{workspace.log().read()}, shown, vote, voter.key);
  vote.signature = key.sign(statement);

  const auto outcome = mcp::cast_signed_vote(workspace.executor(), vote, voter.key);
  if (!outcome && outcome.refusal().code == Refusal::bad_signature) {
    throw CommandRefused{
        fmt::format("{}. Either {} is not the key that is enrolled, or another vote was cast in "
                    "that name meanwhile and you can try again",
                    outcome.refusal().message, key.label())};
  }
  if (!outcome && is_failure(outcome.refusal()))
    throw std::runtime_error{outcome.refusal().message};
  return value_or_throw(outcome);
}

template <bool Approves>
int run_approve(const CliArguments& args) {
  args.settings.require_operator("vote as a person");
  const auto note = note_in(args);
  if (vote_in_clone(args, Approves, note)) return exit_status::success;
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  auto& log = workspace.log();
  const auto occasion = occasion_in(args, workspace, Approves ? "approve" : "decline");
  const auto& id = occasion.council;
  const auto evidence = value_or_throw(approvals::CouncilEvidence::in(log.read(), id));
  if (!evidence.council)
    throw CommandRefused{
        fmt::format("{} is a message, not a council; `meshledger pending` lists the councils", id)};
  const auto& council = *evidence.council;
  const auto key =
      choose_voter(args, occasion.voters, mesh::History{log.read()}, council, log.now());
  const auto& voter = key.voter();

  tell(args, briefing_for(args, workspace, evidence, council, voter, Approves));
  confirm_vote(args, voter, Approves);
  const mesh::CastVote vote{.council = id, .voter = voter.name, .approve = Approves, .note = note};
  const auto [status, landing, sequel] = sign_and_cast(workspace, key, council.terms, vote);
  VoteReport{.terms = council.terms,
             .voter = voter,
             .approves = Approves,
             .status = status,
             .landing = landing,
             .sequel = sequel}
      .print(args);
  return exit_status::success;
}

std::vector<Parameter> parameters() {
  using enum Parameter::Takes;
  return {
      {.name = "ID",
       .help = "The council. By default the only one that waits for you, or a choice",
       .offers = {NameKind::council}},
      voter_parameter(),
      ssh_key_parameter(),
      {.name = "--note",
       .placeholder = "TEXT",
       .help = "Your reason, which is recorded with the ballot. A decline sends it to the worker "
               "that wrote the change"},
      {.name = "--repo",
       .placeholder = "DIR",
       .help = "A clone to read the patch from. By default the repository of the proposal"},
      passphrase_parameter(),
      {.name = "--yes",
       .help = "Do not ask for confirmation at a terminal",
       .takes = nothing,
       .short_name = "-y"},
      json_flag()};
}

}  // namespace

Subcommand subcommands::approve() {
  return {.name = "approve",
          .summary = "Read a change, its tests and its reviews, and sign for it",
          .examples = {"meshledger approve"},
          .parameters = parameters(),
          .run = run_approve<true>};
}

Subcommand subcommands::decline() {
  return {.name = "decline",
          .summary = "Read a change, its tests and its reviews, and sign against it",
          .examples = {R"(meshledger decline --note "Keep the old name too")"},
          .parameters = parameters(),
          .run = run_approve<false>};
}

}  // namespace meshledger::cli
