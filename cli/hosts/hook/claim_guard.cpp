#include "cli/hosts/hook/claim_guard.hpp"

#include "mesh/claims/live_claims.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/formats/quoting.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/git/repository.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::cli::hooks {
namespace {

std::string reason_to_deny(const mesh::History& history, const AgentId& agent,
                           const std::string& path, const mesh::Claim& claim, Time now) {
  constexpr std::size_t longest_reason = 200;
  const auto holder = mesh::called(history, claim.agent);
  const bool is_peer = mesh::fleet_of(history, claim.agent) == mesh::fleet_of(history, agent);
  const auto purpose = claim.reason
                           ? fmt::format(" The holder's own words for why: {}.",
                                         in_quotes(cut(claim.reason->content(), longest_reason)))
                           : "";
  return printable(fmt::format(
      "{} The edit was not made, because {} holds {} by a claim on {}, for up to {} min more.{} "
      "Ask for the file with send_message, to_agent_id {}, and wait_for_message; or work "
      "elsewhere. Do not edit it with a shell command instead.",
      own_words_mark, holder, path, claim.pattern,
      std::chrono::ceil<std::chrono::minutes>(claim.expires_at - now).count(), purpose,
      in_quotes(is_peer ? holder : claim.agent.str())));
}

}  // namespace

std::optional<std::string> denial_of_edit(const eventlog::Log& log, const AgentId& agent,
                                          const HookInput& input) {
  std::optional<Path> claims_top;
  std::optional<mesh::LiveClaims> claims;
  for (const auto& name : input.tool.paths) {
    const auto file = input.directory / name;
    const auto top = git::top_of(file);
    const auto path = top ? git::path_within(*top, file) : std::nullopt;
    const auto repository = path ? workers::repository_of(log, file) : std::nullopt;
    if (!path || !repository) continue;
    const auto now = log.now();
    const auto snapshot = log.read();
    const mesh::Present present{snapshot};
    if (std::exchange(claims_top, top) != top || !claims) claims.emplace(present, *repository, now);
    const auto* claim = claims->claim_against(agent, *path);
    if (claim == nullptr) continue;
    const auto decision = object_of(
        {{"hookEventName", input.event},
         {"permissionDecision", "deny"},
         {"permissionDecisionReason", reason_to_deny(present, agent, *path, *claim, now)}});
    return to_text(object_of({{"hookSpecificOutput", decision}})) + '\n';
  }
  return std::nullopt;
}

}  // namespace meshledger::cli::hooks
