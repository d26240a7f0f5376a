#include "approvals/proofs/evidence_views.hpp"
#include "cli/approvals/keys/ssh_signing.hpp"
#include "cli/approvals/remote/remote_vote.hpp"
#include "cli/approvals/voter_options.hpp"
#include "cli/approvals/waiting.hpp"
#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "cli/workspace.hpp"
#include "mesh/approvers/rules.hpp"
#include "platform/formats/json/writer.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger::cli {
namespace {

Json json_of(const std::vector<PendingVote>& waiting) {
  JsonArray items;
  for (const auto& [terms, voter, proposer, repository] : waiting) {
    items.emplace_back(
        object_of({{"message_id", terms.council},
                   {"voter", voter.name},
                   {"is_machine", voter.is_machine},
                   {"proposer", terms.proposer},
                   {"subject", terms.subject.content()},
                   {"opened_at", terms.time},
                   {"deadline", terms.deadline},
                   {"repository", repository},
                   {"change", terms.change ? std::optional{approvals::json_of(*terms.change)}
                                           : std::nullopt}}));
  }
  return object_of({{"pending", std::move(items)}});
}

/// A terminal has no room for the commits.
std::string screen_of(const Style& style, const std::vector<PendingVote>& waiting) {
  std::vector<Row> rows(1);
  for (const auto* heading : {"ID", "FOR", "FROM", "OPENED", "CLOSES", "SUBJECT"})
    rows.front().emplace_back(heading, Tone::faint);
  for (const auto& [terms, voter, proposer, repository] : waiting) {
    rows.push_back({{short_form(terms.council.str()), Tone::command},
                    {mesh::approver_label(voter.name, voter.is_machine)},
                    {short_form(proposer)},
                    {style.relative(terms.time)},
                    {terms.deadline ? style.relative(*terms.deadline) : "never"},
                    {std::string{terms.subject.content()}}});
  }
  return style.table(rows);
}

std::string columns_of(const std::vector<PendingVote>& waiting) {
  constexpr std::size_t longest_subject = 60;
  std::vector<std::vector<std::string>> rows{
      {"ID", "FOR", "FROM", "CHANGE", "DEADLINE (UTC)", "SUBJECT"}};
  for (const auto& [terms, voter, proposer, repository] : waiting) {
    rows.push_back({short_form(terms.council.str()),
                    mesh::approver_label(voter.name, voter.is_machine), proposer,
                    terms.change ? approvals::describe(*terms.change) : "none",
                    terms.deadline ? format_time(*terms.deadline) : "none",
                    cut(terms.subject.content(), longest_subject)});
  }
  return columns(rows);
}

std::string text_of(const Style& style, const std::vector<PendingVote>& waiting) {
  if (waiting.empty()) return "Nothing is waiting.\n";
  return (style.is_terminal() ? screen_of(style, waiting) : columns_of(waiting)) +
         "\nAnswer with `meshledger approve ID` or `meshledger decline ID`.\n";
}

std::vector<PendingVote> all_pending_votes(const CliArguments& args) {
  if (const auto remote = RemoteLedger::of_target(args)) return pending_votes(args, *remote);
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  return pending_votes(args, workspace.log());
}

int run_pending(const CliArguments& args) {
  const auto waiting = all_pending_votes(args);
  const Style style{args.settings.environment, system_time()};
  print(args.has("--json") ? to_indented_text(json_of(waiting)) : text_of(style, waiting));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::pending() {
  return {.name = "pending",
          .summary = "List the councils that wait for your vote",
          .examples = {"meshledger pending"},
          .parameters = {voter_parameter(), ssh_key_parameter(), json_flag()},
          .run = run_pending};
}

}  // namespace meshledger::cli
