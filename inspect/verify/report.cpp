#include "inspect/verify/report.hpp"

#include <array>

namespace meshledger::inspect {

std::span<const BlindSpot> Report::undetectable() {
  static constexpr std::array blind_spots{
      BlindSpot{.id = "rewritten_history",
                .detail = "a log that was rewritten or cut short, with its hashes and projections "
                          "made to match"},
      BlindSpot{.id = "lawful_forgery",
                .detail = "an unsigned event, appended in anyone's name, that obeys the rules"},
      BlindSpot{.id = "stolen_key", .detail = "a ballot signed with a stolen token"},
      BlindSpot{.id = "wrong_clock", .detail = "times from a clock that was set wrongly"},
      BlindSpot{.id = "false_testimony", .detail = "an agent that lies about its work"},
  };
  return blind_spots;
}

std::string subject_of(Position position) { return fmt::format("event {}", position.index); }

}  // namespace meshledger::inspect
