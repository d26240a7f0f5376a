#include <iostream>
#include <ranges>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>
#include <unistd.h>

#include "approvals/proofs/evidence_views.hpp"
#include "cli/approve/excerpt.hpp"
#include "cli/approve/voter_options.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/messages/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/commits.hpp"
#include "schema/limits.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::cli {
namespace {

ApproverEnrolled voter_in(const CliArguments& args, const mesh::History& history,
                          const mesh::Council& council) {
  const auto names_of_all = [](const std::vector<ApproverEnrolled>& approvers,
                               const char* between) {
    const auto names = approvers | std::views::transform(&ApproverEnrolled::name);
    return fmt::format("{}", fmt::join(names, between));
  };
  const auto here = approvers_here(args, history);
  std::vector<ApproverEnrolled> seated;
  std::ranges::copy_if(here, std::back_inserter(seated),
                       [&](const ApproverEnrolled& each) { return council.seats(each.name); });
  if (seated.empty())
    throw CommandRefused{"its voters do not include " + names_of_all(here, " or ")};
  if (seated.size() > 1)
    throw std::invalid_argument{names_of_all(seated, " and ") +
                                " can vote here; say who with --as"};
  const auto& voter = seated.front();
  if (const auto objection =
          mesh::check_ballot(history, council.terms.council, voter.name, voter.key))
    throw CommandRefused{objection->message};
  return voter;
}

/// Where the change was proposed, as far as that is on this machine, and otherwise here.
Path checkout_of(Workspace& workspace, const CouncilOpened& terms) {
  if (!terms.repository || terms.repository == workspace.repository()) return ".";
  const auto folder = workers::folder_of(workspace.log(), *terms.repository);
  return is_directory(folder) ? folder : ".";
}

/// Read from the repository, and found to be the very patch that a ballot would sign.
Excerpt patch_of(const CliArguments& args, const Path& checkout, const Change& change) {
  Excerpt excerpt;
  const auto see = std::bind_front(&Excerpt::add, &excerpt);
  try {
    const git::Commits commits{args.find("--repo").value_or(checkout), args.settings.environment};
    if (commits.patch(change.base, change.commit, see) != change.patch ||
        commits.commit(change.commit).tree != change.tree)
      throw std::runtime_error{"its patch or tree there is not the one that the council recorded"};
  } catch (const std::runtime_error& fault) {
    throw CommandRefused{fmt::format(
        "the change cannot be shown, so it cannot be approved: {}; --repo names another repository",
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

/// Signs the terms that were `shown`, whatever the log says by now. Returns the council's status.
CouncilStatus cast(eventlog::Batch& batch, const CouncilOpened& shown, mesh::CastVote vote,
                   const SecretKey& key) {
  const mesh::History history{batch};
  const auto caller = mesh::identify(history, key.public_key());
  if (!caller || caller->actor.id != vote.voter)
    throw CommandRefused{
        fmt::format("this key is not the one that {} is enrolled with", vote.voter)};
  const auto council_in = [&](const mesh::History& state) {
    return mesh::Council::load(state, shown.council).value_or(mesh::Council{});
  };
  vote.signature = key.sign(mesh::ballot_statement(
      history.ledger(), shown, council_in(history).next_vote(vote.voter, vote.approve)));
  value_or_throw(mesh::execute(
      batch, *caller, mesh::rule_for(mesh::See{.message = shown.council, .agent = vote.voter})));
  const auto after = value_or_throw(mesh::execute(batch, *caller, mesh::rule_for(vote))).after;
  return council_in(after.history).tally(after.now).status;
}

/// A council's events hold ids, and its people know their agents by name.
std::string names_in(const mesh::History& history, const CouncilOpened& terms) {
  std::set agents{terms.proposer};
  for (const auto& voter : terms.voters) agents.insert(voter.agent);
  std::vector<std::vector<std::string>> rows;
  for (const auto& agent : agents) {
    if (const auto joined = history.last(mesh::keys::joining(agent)))
      rows.push_back({"", agent.str(), "joined as " + joined->name});
  }
  for (const auto& machine : mesh::machines_in(history, terms))
    rows.push_back({"", machine.str(), "is a machine"});
  return rows.empty() ? "" : "Agents:\n" + columns(rows);
}

template <bool Approves>
int run_approve(const CliArguments& args) {
  args.settings.require_operator("vote as a person");
  const auto note = args.find("--note");
  if (note && note->size() > limits::payload_bytes)
    throw std::invalid_argument{"--note is longer than 64 KiB"};
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  auto& log = workspace.log();
  const auto id = workspace.message_named(args.find("ID").value_or(""));
  const auto evidence = value_or_throw(approvals::CouncilEvidence::in(log.read(), id));
  if (!evidence.council) throw CommandRefused{fmt::format("{} is a message, and no council", id)};
  const auto& council = *evidence.council;
  if (const auto status = council.tally(log.now()).status; status != CouncilStatus::open)
    throw CommandRefused{
        fmt::format("council {} is already {}, so a vote changes nothing", id, name_of(status))};
  const auto voter = voter_in(args, mesh::History{log.read()}, council);

  const auto& change = council.terms.change;
  const auto patch = Approves && change
                         ? patch_of(args, checkout_of(workspace, council.terms), *change)
                         : Excerpt{};
  const auto names = names_in(mesh::History{log.read()}, council.terms);
  print(fmt::format("{}\n{}{}{}\n{}", patch.text(), describe_proposal(evidence),
                    describe_votes(evidence, council), names, patch.notes()));
  if (Approves && change && change->pushed_to) {
    print(printable_lines(
        fmt::format("This commit is on {} already, so an audit will show the approval as later.",
                    *change->pushed_to)));
  }
  const auto label = mesh::approver_label(voter.name, voter.is_machine);
  confirm(args, Approves, label);
  const mesh::CastVote vote{
      .council = id,
      .voter = voter.name,
      .approve = Approves,
      .note = note ? std::optional{Text::seal(as_utf8(*note))} : std::nullopt};
  const auto key = key_file_of(args.settings, voter).open(args);
  CouncilStatus status{};
  log.transact([&](eventlog::Batch& batch) { status = cast(batch, council.terms, vote, key); });
  workspace.dispatcher().advance();  // A task may have waited for this.
  print(printable_lines(fmt::format("{} {} it, with a signed ballot. The council is {}.", label,
                                    Approves ? "approved" : "declined", name_of(status))));
  return exit_status::success;
}

std::vector<Parameter> parameters() {
  using enum Parameter::Takes;
  return {{.name = "ID", .help = "The council, from `meshledger pending`", .takes = exactly_one},
          person_parameter(),
          {.name = "--note", .help = "Your reason"},
          {.name = "--repo", .help = "Where to read the change, if not where it was proposed"},
          passphrase_parameter(),
          {.name = "--yes",
           .help = "At a terminal, do not ask first",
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
