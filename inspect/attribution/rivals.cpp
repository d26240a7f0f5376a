#include "inspect/attribution/rivals.hpp"

#include <algorithm>
#include <tuple>

namespace meshledger::inspect {
namespace {

/// Each agent's look may then have caught what the other wrote.
bool were_at_once(const Edit& one, const Edit& other) {
  return one.agent != other.agent && one.checkout == other.checkout && one.began_at <= other.time &&
         other.began_at <= one.time;
}

bool has_several_agents(const std::vector<Candidate>& candidates) {
  return std::ranges::any_of(candidates, [&](const Candidate& each) {
    return each.edit->agent != candidates.front().edit->agent;
  });
}

}  // namespace

Author author_among(std::vector<Candidate> candidates,
                    const std::function<bool(const AgentId&)>& is_behind_commit) {
  using enum Author::Ground;
  const auto is_copy = [](const Candidate& each) { return each.edit->means == EditMeans::copy; };
  if (std::ranges::none_of(candidates, &Candidate::is_sure))
    return {.ground = std::ranges::any_of(candidates, is_copy) ? copied : similar_edit};
  std::erase_if(candidates, [](const Candidate& each) { return !each.is_sure; });
  const auto made_commit = [&](const Candidate& each) {
    return is_behind_commit(each.edit->agent);
  };
  if (has_several_agents(candidates) && std::ranges::any_of(candidates, made_commit))
    std::erase_if(candidates, std::not_fn(made_commit));
  // An edit tool says what it writes. A shell command only ran at the time.
  std::erase_if(candidates, [all = candidates](const Candidate& each) {
    return each.edit->means == EditMeans::command &&
           std::ranges::any_of(all, [&](const Candidate& other) {
             return other.edit->means == EditMeans::tool && were_at_once(*each.edit, *other.edit);
           });
  });

  // In one checkout the later edit counts, since it found the line missing and wrote it again.
  const auto best = std::ranges::max(candidates, {}, [](const Candidate& each) {
    return std::tuple{each.fit, each.coverage, each.edit->position};
  });
  const auto is_as_likely = [&best](const Candidate& other) {
    return were_at_once(*best.edit, *other.edit) ||
           (other.edit->agent != best.edit->agent && other.edit->checkout != best.edit->checkout &&
            other.fit == best.fit && other.coverage >= best.coverage);
  };
  if (std::ranges::any_of(candidates, is_as_likely)) return {.ground = several_agents};
  return {.ground = recorded_edit, .agent = best.edit->agent, .edit = best.edit};
}

}  // namespace meshledger::inspect
