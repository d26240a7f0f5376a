#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/workspace.hpp"
#include "inspect/terminal.hpp"
#include "inspect/time_text.hpp"
#include "mesh/claims/claim.hpp"
#include "mesh/claims/pattern.hpp"
#include "mesh/fleets/fleet.hpp"
#include "runtime/git/paths.hpp"
#include "runtime/git/repository.hpp"

namespace meshledger::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// A path that became a folder after it was claimed may share files with another's glob. Then both
/// hold them, or neither could commit them.
Rows collisions(const std::vector<std::string>& files, const std::vector<mesh::Claim>& claims,
                const std::optional<AgentId>& self, const mesh::History& history) {
  constexpr std::size_t longest_reason = 60;
  using mesh::patterns::Pattern;
  std::map<const mesh::Claim*, Pattern> patterns;
  for (const auto& claim : claims) patterns.emplace(&claim, claim.pattern);
  Rows rows;
  for (const auto& file : files) {
    const auto path = Pattern::of_file(file);
    std::vector<const mesh::Claim*> covering;
    for (const auto& [claim, pattern] : patterns) {
      if (pattern.covers(path)) covering.push_back(claim);
    }
    if (covering.empty() || std::ranges::count(covering, self, &mesh::Claim::agent) > 0) continue;
    const auto* claim = covering.front();
    rows.push_back({file, mesh::called(history, claim->agent), claim->pattern,
                    inspect::format_time(claim->expires_at),
                    claim->reason ? inspect::cut(claim->reason->content(), longest_reason) : ""});
  }
  return rows;
}

int run(const Given& given) {
  const auto here = std::filesystem::current_path();
  const auto repository = runtime::repository_of(here);
  if (!repository) throw std::invalid_argument{here.string() + " is in no git repository"};
  if (!eventlog::Log::exists_in(given.settings.ledger())) return exit_status::success;

  const auto files = runtime::staged_files(here, given.settings.environment);
  Workspace workspace{given.settings, Workspace::IfAbsent::refuse};
  workspace.dispatcher().advance();
  const auto log = workspace.log().read();
  const mesh::History history{log};
  // Whoever cannot show who it is holds nothing, which can only make the check stricter.
  const auto self = workspace.keyring().identify(history);
  auto rows = collisions(files, mesh::live_claims(history, *repository, workspace.log().now()),
                         self && self->secret ? std::optional{self->caller.actor.id} : std::nullopt,
                         history);
  if (rows.empty()) return exit_status::success;
  const auto count = inspect::counted(rows.size(), "staged file");
  rows.insert(rows.begin(), {"FILE", "HELD BY", "CLAIM", "UNTIL (UTC)", "REASON"});
  print(inspect::columns(rows));
  if (!self) warn(self.refusal().message);
  if (self && !self->secret)
    warn("neither MESHLEDGER_AGENT nor MESHLEDGER_TOKEN is set, so every claim is another's");
  throw Denial{fmt::format(
      "another agent holds {}; unstage, or ask the holder to call release_paths", count)};
}

}  // namespace

Subcommand subcommands::check_claims() {
  return {.name = "check-claims",
          .summary = "Exit 1 if another agent holds a staged file. For a pre-commit hook",
          .run = run};
}

}  // namespace meshledger::cli
