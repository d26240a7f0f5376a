#include "inspect/views/excerpt.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/find.hpp>

#include "platform/formats/unicode.hpp"

namespace meshledger::inspect {

std::size_t excerpt_start(std::string_view payload, const std::string& words) {
  constexpr std::size_t lead_in_bytes = 100;
  std::istringstream each{words};
  for (std::string word; each >> word;) {
    const auto found = boost::ifind_first(payload, word);
    if (found.empty()) continue;
    const auto place = static_cast<std::size_t>(found.begin() - payload.begin());
    return start_of(payload, place - std::min(place, lead_in_bytes)).size();
  }
  return 0;
}

}  // namespace meshledger::inspect
