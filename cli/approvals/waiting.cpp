#include "cli/approvals/waiting.hpp"

#include <iostream>

#include "cli/approvals/voter_options.hpp"
#include "cli/output/prompt.hpp"
#include "cli/output/style.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/fleets/fleet.hpp"

namespace meshledger::cli {
namespace {

std::string list_of_pending(const Style& style, const std::vector<PendingVote>& waiting) {
  std::vector<Row> rows;
  rows.reserve(waiting.size());
  for (const auto& [terms, voter, proposer, repository] : waiting) {
    rows.push_back({{can_ask() ? fmt::format("{})", rows.size() + 1) : ""},
                    {short_form(terms.council.str()), Tone::command},
                    {"for " + mesh::approver_label(voter.name, voter.is_machine)},
                    {style.relative(terms.time), Tone::faint},
                    {std::string{terms.subject.content()}}});
  }
  return style.table(rows, "  ");
}

}  // namespace

std::vector<PendingVote> pending_votes(const CliArguments& args, const eventlog::Log& log) {
  const auto snapshot = log.read();
  const mesh::Present present{snapshot};
  std::vector<PendingVote> waiting;
  for (const auto& voter : voters_in(args, present)) {
    for (const auto& terms : mesh::councils_awaiting(present, voter.name, log.now()))
      waiting.push_back({.terms = terms,
                         .voter = voter,
                         .proposer = mesh::called(present, terms.proposer),
                         .repository = mesh::repository_of(present, terms)});
  }
  std::ranges::sort(waiting, {}, [](const PendingVote& each) {
    return std::tie(each.terms.position, each.voter.name);
  });
  return waiting;
}

PendingVote choose_pending(const CliArguments& args, const std::vector<PendingVote>& waiting,
                           std::string_view verb) {
  if (waiting.empty())
    throw CommandRefused{"nothing waits for your vote; `meshledger propose` opens a council"};
  if (waiting.size() == 1) return waiting.front();
  std::cerr << "These wait for a vote:\n"
            << list_of_pending({args.settings.environment, system_time()}, waiting);
  if (!can_ask()) {
    const auto& first = waiting.front();
    throw std::invalid_argument{fmt::format("say which, as in `meshledger {} {} --as {}`", verb,
                                            short_form(first.terms.council.str()),
                                            first.voter.name)};
  }
  const auto choice = ask_for_choice("Which one?", waiting.size());
  if (!choice) throw CommandRefused{"no ballot was cast"};
  return waiting.at(*choice);
}

}  // namespace meshledger::cli
