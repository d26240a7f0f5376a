#include "inspect/verify/report.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace meshledger::inspect {

Finding::Finding(Check check, std::string_view subject, std::string_view detail)
    : check_{check}, subject_size_{subject.size()} {
  text_.reserve(subject.size() + detail.size());
  text_.append(subject).append(detail);
}

void Findings::prepend(Findings earlier) {
  count_ += earlier.count_;
  std::ranges::move(earlier.kept_ | std::views::reverse, std::front_inserter(kept_));
  while (kept_.size() > most_kept_) kept_.pop_back();
}

std::string_view Referent::noun() const {
  constexpr auto nouns = std::to_array<std::string_view>({"council", "message", "agent", "fleet"});
  return nouns.at(static_cast<std::size_t>(kind));
}

std::optional<Time> Report::complete_as_of() const {
  const auto end = complete_until();
  return log && end ? std::optional{log->prefixes.at(*end).time} : std::nullopt;
}

std::vector<BlindSpot> Report::undetectable() const {
  const BlindSpot clock{.id = "wrong_clock", .detail = "times from a clock that was set wrongly"};
  const BlindSpot lying_agent{.id = "false_testimony",
                              .detail = "an agent that lies about its work"};
  if (!log) {
    return {{.id = "consistent_edit",
             .detail = "any edit that keeps the records consistent, such as a swapped payload or "
                       "sender, an invented vote or agent, or a deleted message"},
            clock,
            lying_agent};
  }
  std::vector<BlindSpot> spots{
      {.id = "rewritten_history",
       .detail =
           complete_until()
               ? "events after the checkpoint that were rewritten or cut off"
               : "a log that was rewritten or cut short, with its hashes and tables made to match"},
      {.id = "lawful_forgery",
       .detail = "an unsigned event, appended in anyone's name, that obeys the rules"},
      {.id = "stolen_key", .detail = "a ballot, mail or a checkpoint signed with a stolen key"},
      {.id = "edited_search_index",
       .detail = "an edit to the index that searches use; `rebuild` undoes it"},
      clock,
      lying_agent};
  if (!log->checkpoint_places.empty()) {
    spots.push_back({.id = "removed_checkpoints",
                     .detail = "a rewrite that also replaced every checkpoint on this machine"});
  }
  if (!log->test_keys.empty()) {
    spots.push_back(
        {.id = "false_test_run",
         .detail = complete_until()
                       ? "a test run that was made up by whoever can read the ledger's key"
                       : "a test run that was made up, and signed with any key"});
  }
  if (log->imported > 0) {
    spots.push_back({.id = "false_import",
                     .detail = "edits made to MeshFleet's ledger before it was imported"});
  }
  return spots;
}

std::string subject_of(Position position) { return fmt::format("event {}", position.index); }

}  // namespace meshledger::inspect
