#include "cli/command_line.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "mesh/claims/live_claims.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/git/repository.hpp"
#include "workers/repositories/paths.hpp"

namespace meshledger::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

Rows collisions(const std::vector<std::string>& files, const mesh::LiveClaims& holdings,
                const std::optional<AgentId>& self, const mesh::History& history) {
  constexpr std::size_t longest_reason = 60;
  Rows rows;
  for (const auto& file : files) {
    const auto* claim = holdings.claim_against(self, file);
    if (claim == nullptr) continue;
    rows.push_back({file, mesh::called(history, claim->agent), claim->pattern,
                    format_time(claim->expires_at),
                    claim->reason ? cut(claim->reason->content(), longest_reason) : ""});
  }
  return rows;
}

int run_check_claims(const CliArguments& args) {
  const auto here = std::filesystem::current_path();
  if (!git::top_of(here))
    throw std::invalid_argument{here.string() + " is not in a git repository"};
  if (!eventlog::Log::exists_in(args.settings.ledger())) return exit_status::success;

  const auto files = workers::staged_files(here, args.settings.environment);
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  workspace.dispatcher().advance();
  const auto repository = workspace.repository().value_or(Repository{});
  const auto log = workspace.log().read();
  const mesh::Present present{log};
  // Whoever cannot show who it is holds nothing, which can only make the check stricter.
  const auto self = workspace.keyring().identify(present);
  auto rows = collisions(files, mesh::LiveClaims{present, repository, workspace.log().now()},
                         self && self->secret ? std::optional{self->caller.actor.id} : std::nullopt,
                         present);
  if (rows.empty()) return exit_status::success;
  const auto count = counted(rows.size(), "staged file");
  rows.insert(rows.begin(), {"FILE", "HELD BY", "CLAIM", "UNTIL (UTC)", "REASON"});
  print(columns(rows));
  if (!self) warn(self.refusal().message);
  if (self && !self->secret)
    warn(
        "this is no agent's session, and neither MESHLEDGER_AGENT nor MESHLEDGER_TOKEN is set, so "
        "every claim counts as another agent's");
  throw CommandRefused{fmt::format(
      "another agent holds {}; unstage, or ask the holder to call release_paths", count)};
}

}  // namespace

Subcommand subcommands::check_claims() {
  return {.name = "check-claims",
          .summary = "Check that no other agent has claimed a staged file",
          .details =
              "Exits 1 if another agent has. `meshledger init --write` adds it to git's pre-commit "
              "hook.",
          .examples = {"meshledger check-claims"},
          .run = run_check_claims};
}

}  // namespace meshledger::cli
