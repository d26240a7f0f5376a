#include "cli/daily/wording.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "schema/ids.hpp"

namespace meshledger::cli {
namespace {

Tone tone_of_state(std::string_view state) {
  constexpr std::array good{"complete", "completed", "landed", "ratified", "approved", "passed"};
  constexpr std::array bad{"failed",   "lost",    "interrupted", "timed_out",    "refused",
                           "rejected", "blocked", "declined",    "not_achieved", "unjudged"};
  constexpr std::array calm{"working", "running", "revising", "reviewing", "answering", "moving"};
  constexpr std::array idle{"queued", "pending", "waiting", "joined", "left", "ready"};
  const auto is_among = [state](const auto& words) { return std::ranges::count(words, state) > 0; };
  if (is_among(good)) return Tone::good;
  if (is_among(bad)) return Tone::bad;
  if (is_among(idle)) return Tone::faint;
  return is_among(calm) ? Tone::plain : Tone::warning;
}

}  // namespace

Span id_span(const Json& json, std::string_view key) {
  return {short_form(text_at(json, key)), Tone::faint};
}

Span state_span(std::string_view state) {
  return {boost::replace_all_copy(std::string{state}, "_", " "), tone_of_state(state)};
}

std::string cost_in_words(const CostSum& cost, std::int64_t tokens) {
  // An ACP agent may give a cost and no tokens.
  if (tokens == 0) return cost.in_words();
  const auto amount = fmt::format("{} tokens", fmt::group_digits(tokens));
  return cost.is_unknown() ? amount + ", at an unknown cost"
                           : fmt::format("{} for {}", cost.in_words(), amount);
}

}  // namespace meshledger::cli
