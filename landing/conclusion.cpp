#include "landing/conclusion.hpp"

#include "mesh/core/requests.hpp"
#include "mesh/landing/rules.hpp"
#include "workers/worktrees/cleaning.hpp"

namespace meshledger::landing {

std::string holding_ref_of(const LandingId& landing) {
  return fmt::format("refs/meshledger-landing/{}", landing);
}

std::string clean_up_after(const eventlog::Log& log, const Environment& environment,
                           const mesh::Landing& landing) {
  const git::Git git{landing.terms.directory, environment, run_to_end};
  std::string lines;
  for (const auto& author : landing.state.authors) {
    std::optional<std::string> reason;
    try {
      reason = workers::clean_landed(log, environment, git, author);
    } catch (const git::GitError& failure) {
      reason = failure.what();
    }
    if (!reason) continue;
    lines += fmt::format(
        "The worktree of agent {0} is kept, as {1}. `meshledger discard {0}` removes it.\n",
        short_form(author.agent.str()), *reason);
  }
  return lines;
}

bool end_landing(eventlog::Log& log, const Environment& environment, const mesh::Landing& landing,
                 const LandingMoved& ending) {
  bool stands = false;
  log.transact([&](eventlog::Batch& batch) {
    stands = mesh::Landing::known(mesh::History{batch}, landing.id()).state.position ==
             landing.state.position;
    if (stands) mesh::record(batch, mesh::MoveLanding{ending});
  });
  if (stands) {
    git::Git{landing.terms.directory, environment,
             run_to_end}({"update-ref", "-d", holding_ref_of(landing.id())});
  }
  return stands;
}

}  // namespace meshledger::landing
