#include "workers/supervision/revision.hpp"

#include <algorithm>
#include <functional>

#include <fmt/ranges.h>

#include "mesh/budgets/standing.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/json/test_results.hpp"
#include "schema/usage.hpp"

namespace meshledger::workers {
namespace {

/// Output and findings get this, so that none of their lines can pass for ours.
constexpr std::string_view quote_margin = "| ";

std::vector<TestResult> failed_commands_of(const TestsRan& run) {
  auto commands = run.results;
  if (run.setup) commands.push_back(*run.setup);
  std::erase_if(commands, std::mem_fn(&TestResult::has_passed));
  return commands;
}

}  // namespace

std::string failure_in(const TestResult& result) {
  if (result.has_passed()) return "";
  const auto output = result.output_end.content();
  return fmt::format("{}.{}\n{}", describe(result), output.empty() ? "" : " Its output ends:",
                     output.empty() ? "" : printable_lines(output, quote_margin));
}

std::string failures_in(const TestsRan& run) {
  auto text = run.setup ? failure_in(*run.setup) : "";
  for (const auto& result : run.results) text += failure_in(result);
  return text;
}

std::optional<std::string> inherited_failures_of(const TestsRan& run, const TestsRan& base) {
  const auto failed_before = failed_commands_of(base);
  std::vector<std::string> names;
  for (const auto& failed : failed_commands_of(run)) {
    if (std::ranges::count(failed_before, failed.command, &TestResult::command) > 0)
      names.push_back(failed.name);
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("{} already failed on the base, before any of this work",
                     fmt::join(names, " and "));
}

std::string findings_in(const std::vector<mesh::Opinion>& opinions) {
  std::string text;
  for (const auto& [reviewer, council, ballot] : opinions) {
    if (!ballot || ballot->vote.approve) continue;
    text +=
        fmt::format("The reviewer {} declined it:\n{}", short_form(reviewer.str()),
                    printable_lines(ballot->note ? ballot->note->content() : "(no reason given)",
                                    quote_margin));
  }
  return text;
}

std::optional<std::string> silence_in(const mesh::History& history,
                                      const std::vector<mesh::Opinion>& opinions) {
  for (const auto& opinion : opinions) {
    if (opinion.ballot) continue;
    const auto ending = mesh::last_ending_of(history, opinion.reviewer, Reading::with_text);
    return fmt::format(
        "the reviewer {} cast no ballot: {}", short_form(opinion.reviewer.str()),
        ending && ending->error ? ending->error->content() : "its supervisor was lost");
  }
  return std::nullopt;
}

AttemptQueued next_attempt_of(const mesh::History& history, const AgentId& agent,
                              const WorkerSettings& worker_settings) {
  const auto last = history.known(mesh::keys::tries(agent));
  auto next = worker_settings.attempt_on(last.host, last.runtime, agent, last.directory);
  next.number = last.number + 1;
  next.requester = last.requester;
  return next;
}

std::optional<HostSession> session_of(const mesh::History& history, const AgentId& agent,
                                      const std::string& runtime) {
  std::optional<HostSession> session;
  for (const auto& attempt : history.all(mesh::keys::tries(agent))) {
    const auto report = history.last(mesh::keys::session(attempt.attempt));
    if (!report || attempt.runtime != runtime) continue;
    if (!session || session->id != report->session) session = HostSession{.id = report->session};
    for (const auto& [model, usage] : mesh::usage_of(history, attempt.attempt))
      session->usage[model] = session->usage[model] + usage;
  }
  return session;
}

}  // namespace meshledger::workers
