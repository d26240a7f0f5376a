#include <iostream>
#include <ranges>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>
#include <unistd.h>

#include "approvals/proofs/evidence_views.hpp"
#include "approvals/signers/key_file.hpp"
#include "cli/approve/after_vote.hpp"
#include "cli/approve/change_report.hpp"
#include "cli/approve/evidence.hpp"
#include "cli/approve/excerpt.hpp"
#include "cli/approve/passphrase.hpp"
#include "cli/approve/voter_options.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/councils/seats.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/commits.hpp"
#include "schema/limits.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::cli {
namespace {

/// Chooses who votes. Asking the rules now spares a person from reading a patch in vain.
ApproverEnrolled choose_voter(const CliArguments& args, const mesh::History& history,
                              const mesh::Council& council, Time now) {
  const auto names_of_all = [](const std::vector<ApproverEnrolled>& approvers,
                               const char* between) {
    const auto names = approvers | std::views::transform(&ApproverEnrolled::name);
    return fmt::format("{}", fmt::join(names, between));
  };
  if (const auto refusal = mesh::check_voting_open(council, now))
    throw CommandRefused{refusal->message};
  const auto here = voters_in(args, history);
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
  const auto& voter = seated.front();
  if (const auto refusal = mesh::check_voter(history, council, voter.name, voter.key, now))
    throw CommandRefused{refusal->message};
  return voter;
}

/// The one that --repo names, or else the repository in which the change was proposed, if it is on
/// this machine. Otherwise the current folder.
Path checkout_of(const CliArguments& args, Workspace& workspace, const CouncilOpened& terms) {
  if (const auto named = args.find("--repo")) return *named;
  if (!terms.repository || terms.repository == workspace.repository()) return ".";
  const auto folder = workers::folder_of(workspace.log(), *terms.repository);
  return is_directory(folder) ? folder : ".";
}

/// Reads the patch from the repository. Refuses unless it is exactly what a ballot would sign.
Excerpt patch_of(const CliArguments& args, const Path& checkout, const Change& change) {
  Excerpt excerpt;
  const auto see = std::bind_front(&Excerpt::add, &excerpt);
  try {
    const git::Commits commits{checkout, args.settings.environment};
    if (commits.patch(change.base, change.commit, see) != change.patch ||
        commits.commit(change.commit).tree != change.tree)
      throw std::runtime_error{
          "the commit's patch or tree in this repository differs from what the council recorded"};
  } catch (const std::runtime_error& fault) {
    throw CommandRefused{
        fmt::format("the change cannot be shown, so it cannot be approved: {}; name a clone that "
                    "has the commit with --repo",
                    fault.what())};
  }
  return excerpt;
}

void confirm(const CliArguments& args, bool approves, std::string_view voter) {
  if (args.has("--yes") || isatty(STDIN_FILENO) == 0) return;
  print(printable(fmt::format("{} this as {}? [y/N] ", approves ? "Approve" : "Decline", voter)));
  std::string answer;
  std::getline(std::cin, answer);
  boost::trim(answer);
  if (!boost::iequals(answer, "y") && !boost::iequals(answer, "yes"))
    throw CommandRefused{"no ballot was cast"};
}

/// Signs the terms that were `shown`, whatever the log says by now, and casts the ballot. Returns
/// the council's status.
CouncilStatus sign_and_cast(const CliArguments& args, Workspace& workspace,
                            const ApproverEnrolled& voter, const CouncilOpened& shown,
                            mesh::CastVote vote) {
  const approvals::KeyFile file{args.settings.keys(), voter};
  const auto key = value_or_throw(file.open([&] { return read_passphrase(args, voter.name); }));
  workspace.executor().catch_up();
  vote.signature = mesh::sign(mesh::History{workspace.log().read()}, shown, vote, key);

  const auto events = workspace.execute(mesh::rule_for(mesh::CastReviewedVote{vote}), voter.key);
  if (!events && events.refusal().code == Refusal::bad_signature) {
    throw CommandRefused{
        fmt::format("{}. Either {} is not the key that is enrolled, or another vote was cast in "
                    "that name meanwhile and you can try again",
                    events.refusal().message, file.path().string())};
  }
  for (const auto& event : value_or_throw(events)) {
    if (const auto* resolved = std::get_if<CouncilResolved>(&event.body)) return resolved->status;
  }
  return CouncilStatus::open;
}

std::string describe_council(const mesh::History& history,
                             const approvals::CouncilEvidence& evidence,
                             const mesh::Council& council) {
  const auto labels = approvals::agent_labels(history, council.terms);
  auto text = describe_proposal(evidence, labels) + describe_votes(evidence, council, labels);
  for (const auto& machine : mesh::machines_in(history, council.terms))
    text += printable_lines(fmt::format("The voter {} is a machine.", machine));
  return text;
}

/// What the voter should know of the change, and whether an approval would be in vain.
std::string describe_change(const CliArguments& args, const eventlog::Snapshot& log,
                            const Path& checkout, const CouncilOpened& terms,
                            const std::optional<ApproverEnrolled>& approver) {
  const mesh::History history{log};
  const bool is_moot = mesh::is_moot(history, terms.council);
  if (!terms.change) return is_moot ? "Nothing waits for this council any more.\n" : "";
  const ChangeReport report{checkout, args.settings.environment, terms, *terms.change};
  auto text = report.text(log, own_key_of(args, log));
  if (is_moot) text += "This council has been superseded, and no landing waits for it any more.\n";
  if (!approver) return text;
  if (const auto why = report.why_not_counted(history, *approver))
    text += printable(fmt::format("The gate will NOT count this approval: {}.", *why)) + '\n';
  if (const auto& branch = terms.change->pushed_to) {
    text += printable_lines(fmt::format(
        "This commit is on {} already, so an audit will not count this approval.", *branch));
  }
  return text;
}

template <bool Approves>
int run_approve(const CliArguments& args) {
  args.settings.require_operator("vote as a person");
  const auto note = args.find("--note");
  if (note && note->size() > limits::payload_bytes)
    throw std::invalid_argument{"--note is longer than 64 KiB; shorten it"};
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  auto& log = workspace.log();
  const auto id = workspace.message_named(args.find("ID").value_or(""));
  const auto evidence = value_or_throw(approvals::CouncilEvidence::in(log.read(), id));
  if (!evidence.council)
    throw CommandRefused{
        fmt::format("{} is a message, not a council; `meshledger pending` lists the councils", id)};
  const auto& council = *evidence.council;
  const auto voter = choose_voter(args, mesh::History{log.read()}, council, log.now());

  const auto& change = council.terms.change;
  const auto checkout = change ? checkout_of(args, workspace, council.terms) : Path{};
  const auto patch = Approves && change ? patch_of(args, checkout, *change) : Excerpt{};
  const auto proposal = describe_council(mesh::History{log.read()}, evidence, council);
  print(fmt::format("{}\n{}\n{}", patch.text(), proposal, patch.notes()));
  print(describe_change(args, log.read(), checkout, council.terms,
                        Approves ? std::optional{voter} : std::nullopt));
  const auto label = mesh::approver_label(voter.name, voter.is_machine);
  confirm(args, Approves, label);
  const mesh::CastVote vote{
      .council = id,
      .voter = voter.name,
      .approve = Approves,
      .note = note ? std::optional{Text::salted(as_utf8(*note))} : std::nullopt};
  const auto landing = mesh::landing_awaiting(mesh::History{log.read()}, id);
  const auto status = sign_and_cast(args, workspace, voter, council.terms, vote);
  print(printable_lines(fmt::format("{} {} it, with a signed ballot. The council is {}.", label,
                                    Approves ? "approved" : "declined", name_of(status))));
  if (landing) {
    print(describe_sequel(*landing, status, !Approves && note));
  } else if (!Approves && note && change) {
    print(send_back(workspace, *change, as_utf8(*note)));
  }
  return exit_status::success;
}

std::vector<Parameter> parameters() {
  using enum Parameter::Takes;
  return {
      {.name = "ID", .help = "The council's id, from `meshledger pending`", .takes = exactly_one},
      voter_parameter(),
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
       .short_name = "-y"}};
}

}  // namespace

Subcommand subcommands::approve() {
  return {.name = "approve",
          .summary = "Show a proposal and its patch, and sign a ballot for it",
          .parameters = parameters(),
          .run = run_approve<true>};
}

Subcommand subcommands::decline() {
  return {.name = "decline",
          .summary = "Show a proposal, and sign a ballot against it",
          .parameters = parameters(),
          .run = run_approve<false>};
}

}  // namespace meshledger::cli
