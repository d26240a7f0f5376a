#include "mesh/claims/rules.hpp"

#include <algorithm>

#include "mesh/claims/pattern.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {
namespace {

/// What a claim keeps others from claiming.
class ClaimedPatterns {
 public:
  ClaimedPatterns(const std::string& pattern, bool may_be_folder) {
    patterns_.emplace_back(pattern);
    if (may_be_folder) patterns_.emplace_back(pattern + "/**");
  }

  bool overlaps(const ClaimedPatterns& other) const {
    return std::ranges::any_of(patterns_, [&](const patterns::Pattern& ours) {
      return std::ranges::any_of(other.patterns_,
                                 [&](const auto& theirs) { return ours.overlaps(theirs); });
    });
  }

 private:
  std::vector<patterns::Pattern> patterns_;
};

ClaimEnded ending_of(const RuleContext& context, const Claim& claim) {
  return {.repository = claim.repository,
          .pattern = claim.pattern,
          .agent = claim.agent,
          .has_lapsed = has_lapsed(context.history, claim, context.now)};
}

std::optional<Refusal> check_claim_terms(const RuleContext& context, const ClaimPaths& command) {
  const auto& [history, caller, now] = context;
  if (auto refusal = caller.check_acting_as(command.agent)) return refusal;
  if (has_ended_since(history, command.agent, history.end())) {
    return refuse(Refusal::not_allowed, "{} has ended or left its fleet, so it cannot hold a claim",
                  called(history, command.agent));
  }
  if (command.expires_at <= now || command.expires_at > now + limits::longest_claim) {
    return refuse(Refusal::invalid_argument, "a claim lasts from 1 to {} ms",
                  limits::longest_claim.count());
  }
  for (const auto& pattern : command.patterns) {
    if (auto refusal = patterns::check_pattern(pattern)) return refusal;
  }
  return std::nullopt;
}

Refusal collision(const RuleContext& context, const std::string& pattern, const Claim& claim) {
  const auto holder = called(context.history, claim.agent);
  const auto left = std::chrono::ceil<std::chrono::minutes>(claim.expires_at - context.now);
  auto refusal =
      refuse(Refusal::path_claimed,
             "{} overlaps {}, which {} holds for up to {} min more. Nothing was claimed; "
             "ask for it with send_message, or work elsewhere",
             pattern, claim.pattern, holder, left.count());
  refusal.facts = {{"path", pattern},
                   {"held_path", claim.pattern},
                   {"holder", holder},
                   {"holder_id", claim.agent.str()},
                   {"expires_at", to_milliseconds(claim.expires_at)}};
  if (claim.reason) refusal.facts.emplace_back("reason", std::string{claim.reason->content()});
  return refusal;
}

}  // namespace

Decision decide(const RuleContext& context, const ClaimPaths& command, const Claims& claims) {
  if (auto refusal = check_claim_terms(context, command)) return *refusal;
  std::vector<Body> events;
  std::map<std::string, ClaimedPatterns> wanted;
  for (const auto& text : command.patterns)
    wanted.try_emplace(text, text, command.possible_folders.contains(text));
  auto count = command.patterns.size();
  for (const auto& [held, claim] : claims) {
    if (has_lapsed(context.history, claim, context.now)) {
      events.emplace_back(ending_of(context, claim));
      continue;
    }
    if (!command.patterns.contains(held)) ++count;
    if (claim.agent == command.agent) continue;
    const ClaimedPatterns theirs{held, claim.may_be_folder};
    for (const auto& [text, extent] : wanted) {
      if (extent.overlaps(theirs)) return collision(context, text, claim);
    }
  }
  if (count > limits::claims_per_repository) {
    return refuse(Refusal::too_many_claims,
                  "a repository holds at most {} claims; release some, or claim their folder",
                  limits::claims_per_repository);
  }
  for (const auto& pattern : command.patterns) {
    events.emplace_back(PathClaimed{.repository = command.repository,
                                    .pattern = pattern,
                                    .agent = command.agent,
                                    .expires_at = command.expires_at,
                                    .reason = command.reason,
                                    .may_be_folder = command.possible_folders.contains(pattern)});
  }
  return events;
}

Decision decide(const RuleContext& context, const ReleasePaths& command, const Claims& claims) {
  if (auto refusal = context.caller.check_acting_as(command.agent)) return *refusal;
  std::vector<Body> events;
  for (const auto& entry : claims) {
    const auto& claim = entry.second;
    const auto includes_it = [&](const std::string& given) {
      return patterns::includes(given, claim.pattern);
    };
    if (claim.agent == command.agent && std::ranges::any_of(command.patterns, includes_it))
      events.emplace_back(ending_of(context, claim));
  }
  return events;
}

Decision decide(const RuleContext& context, const ClaimEnded& ending, const Claims& claims) {
  const auto found = claims.find(ending.pattern);
  if (found == claims.end()) return nothing();
  const auto due = ending_of(context, found->second);
  const auto refusal = context.caller.check_acting_as(due.agent);
  if (refusal && !due.has_lapsed) return *refusal;
  return emit(due);
}

IndexChanges EventIndexer::operator()(const PathClaimed& event) const {
  const auto key = keys::claim(event.repository, event.pattern);
  return {.added = {key}, .dropped = {key}};
}

IndexChanges EventIndexer::operator()(const ClaimEnded& event) const {
  return {.dropped = {keys::claim(event.repository, event.pattern)}};
}

Decision Redecider::operator()(const PathClaimed& event) const {
  ClaimPaths command{.repository = event.repository,
                     .agent = event.agent,
                     .patterns = {},
                     .expires_at = event.expires_at,
                     .reason = event.reason};
  for (std::size_t offset = 0; at<PathClaimed>(offset) != nullptr; ++offset) {
    const auto* claim = at<PathClaimed>(offset);
    command.patterns.insert(claim->pattern);
    if (claim->may_be_folder) command.possible_folders.insert(claim->pattern);
  }
  return decide(context, command, claims[event.repository]);
}

Decision Redecider::operator()(const ClaimEnded& event) const {
  return decide(context, event, claims[event.repository]);
}

}  // namespace meshledger::mesh
