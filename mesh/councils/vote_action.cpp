#include "mesh/councils/vote_action.hpp"

#include <fmt/format.h>

#include "platform/formats/bytes.hpp"
#include "platform/formats/time.hpp"

namespace meshledger::mesh {
namespace {

constexpr std::string_view approval = "r-ack";
constexpr std::string_view refusal = "r-decline";

std::string_view stem_of(std::string_view action) { return action.substr(0, action.find(':')); }

}  // namespace

bool VoteAction::resembles(std::string_view action) {
  return stem_of(action) == approval || stem_of(action) == refusal;
}

std::optional<VoteAction> VoteAction::parse(std::string_view action) {
  if (!resembles(action)) return std::nullopt;
  const auto stem = stem_of(action);
  const auto digits = stem == action ? "0" : action.substr(stem.size() + 1);
  const auto sequence = from_decimal<std::uint64_t>(digits);
  if (!sequence || *sequence > latest_milliseconds || fmt::to_string(*sequence) != digits)
    return std::nullopt;
  return VoteAction{.approve = stem == approval, .sequence = *sequence};
}

std::string VoteAction::text() const {
  const auto stem = approve ? approval : refusal;
  return sequence == 0 ? std::string{stem} : fmt::format("{}:{}", stem, sequence);
}

std::string VoteAction::description() const {
  const std::string_view choice = approve ? "vote approve" : "vote decline";
  return sequence == 0 ? std::string{choice} : fmt::format("{} (re-cast #{})", choice, sequence);
}

std::string action_of(const BallotCast& ballot) {
  return ballot.action.value_or(
      VoteAction{.approve = ballot.vote.approve, .sequence = ballot.vote.sequence}.text());
}

}  // namespace meshledger::mesh
