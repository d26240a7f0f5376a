#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/output/style.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/usage.hpp"

/// From the parts of a tool's result to the words that the daily commands show.
namespace meshledger::cli {

/// Empty if there is no such member.
inline std::string text_at(const Json& json, std::string_view key) {
  return std::string{text_in(member_of(json, key))};
}

inline Time time_at(const Json& json, std::string_view key) {
  return from_milliseconds(integer_in(member_of(json, key)).value_or(0));
}

/// The short form of the id in that member.
Span id_span(const Json& json, std::string_view key);

/// A status, phase or kind of alert, with spaces for underscores and in the colour of its news.
Span state_span(std::string_view state);

/// As in "$1.24 for 182,000 tokens".
std::string cost_in_words(const CostSum& cost, std::int64_t tokens);

}  // namespace meshledger::cli
