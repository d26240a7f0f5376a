#include "landing/open_council.hpp"

#include <algorithm>

#include "approvals/sync/proof_files.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/pins.hpp"

namespace meshledger::landing {
namespace {

bool has_seats_of(const CouncilOpened& terms, const mesh::OpenCouncil& wanted) {
  std::vector<Voter> voters;
  for (const auto& name : wanted.voters.value_or(std::vector<AgentId>{}))
    voters.push_back({.agent = name});
  return terms.voters == voters && terms.quorum == wanted.quorum && terms.require_authenticated &&
         terms.required_signoffs == wanted.required_signoffs &&
         std::ranges::is_permutation(mesh::pins_of(terms), wanted.pinned);
}

/// Anyone may open a council, also one that lapses, or whose proposer's ballot would not count.
bool has_usual_terms(const CouncilOpened& terms) {
  return !terms.deadline && std::ranges::count(terms.voters, terms.proposer, &Voter::agent) == 0;
}

}  // namespace

std::optional<MessageId> council_in_session(const mesh::History& history, Time now,
                                            const Change& change, const mesh::OpenCouncil& wanted) {
  const auto latest = history.last(mesh::keys::councils_on(change.commit));
  const auto council = latest ? mesh::Council::load(history, latest->council) : std::nullopt;
  if (!council) return std::nullopt;
  const auto& terms = council->terms;
  const bool serves = terms.change == change && has_seats_of(terms, wanted) &&
                      has_usual_terms(terms) && approvals::is_publishable(terms);
  const bool is_open =
      council->tally(now).status == CouncilStatus::open && !mesh::is_moot(history, terms.council);
  return serves && is_open ? std::optional{terms.council} : std::nullopt;
}

}  // namespace meshledger::landing
