#include "inspect/meshfleet/ballots.hpp"

#include <tuple>

namespace meshledger::inspect {

std::optional<Ballot> Ballot::in(Field receipt) {
  const auto action = receipt["action"].text();
  const auto vote = parse(action);
  if (!vote) return std::nullopt;
  return Ballot{*vote, action.find(':') == std::string_view::npos, receipt["timestamp"]};
}

bool Ballot::outranks(const Ballot& other) const {
  return std::tuple{sequence, time.magnitude(), !approve} >
         std::tuple{other.sequence, other.time.magnitude(), !other.approve};
}

std::map<std::string_view, Ballot> counted_ballots(const Thread& proposal,
                                                   std::optional<double> time) {
  std::map<std::string_view, Ballot> counted;
  for (const auto& entry : proposal.receipts) {
    const Field receipt{entry.record};
    const auto ballot = Ballot::in(receipt);
    if (!ballot || (time && (!ballot->time.magnitude() || ballot->time.magnitude() > time)))
      continue;
    auto& best = counted.try_emplace(receipt["agent_id"].text(), *ballot).first->second;
    if (ballot->outranks(best)) best = *ballot;
  }
  return counted;
}

}  // namespace meshledger::inspect
