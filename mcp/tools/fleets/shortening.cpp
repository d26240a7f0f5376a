#include "mcp/tools/fleets/shortening.hpp"

#include <algorithm>
#include <array>

#include <boost/locale/utf.hpp>

#include "mcp/tools/page.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::mcp {
namespace {

/// Which of a worker's keys are kept.
enum class DetailLevel : std::uint8_t { all, outcome_and_output, outcome };

/// Enough for a path, and for a summary's first and last sentences.
constexpr std::size_t least_room = 300;
/// Enough for an id, and for the first and last words of an output.
constexpr std::size_t least_room_in_crowd = 80;

bool is_kept(std::string_view key, DetailLevel detail_level) {
  constexpr std::array<std::string_view, 10> outcome{
      "agent_id",        "role",    "status",  "failure",        "summary", "error",
      "reported_status", "waiting", "meaning", "result_contract"};
  return detail_level == DetailLevel::all || std::ranges::count(outcome, key) > 0 ||
         (detail_level == DetailLevel::outcome_and_output && key == "output");
}

std::string both_ends_of(std::string_view text, std::size_t room) {
  const auto start = start_of(text, room / 2);
  const auto end = text.substr(start_of_character(text, text.size() - (room / 2)));
  return fmt::format("{}\n[… {} bytes left out …]\n{}", start,
                     text.size() - start.size() - end.size(), end);
}

JsonArray items_within(std::size_t room, const JsonArray& items) {
  JsonArray kept;
  for (std::size_t bytes = 0; const auto& item : items) {
    bytes += weight_of(item);
    if (bytes > room) break;
    kept.push_back(item);
  }
  return kept;
}

/// So that a list which is cut short does not show only what passed.
JsonArray failures_first(JsonArray tests) {
  std::ranges::stable_partition(
      tests, [](const Json& test) { return member_of(test, "status") != "passed"; });
  return tests;
}

/// Gives each text and each list at most `room` bytes. Beside one that it cuts, it sets the key
/// with `_truncated` added.
JsonObject with_short_values(const JsonObject& object, std::size_t room, DetailLevel detail_level) {
  JsonObject shown;
  for (const auto& member : object) {
    const std::string_view key = member.first;
    const auto& value = member.second;
    if (!is_kept(key, detail_level)) continue;
    const bool is_spared = key == "summary" && detail_level != DetailLevel::outcome;
    const auto its_room = is_spared ? std::max(room, least_room) : room;
    bool is_cut = false;
    if (value.is_object()) {
      append_member(shown, key, with_short_values(as_object(value), room, DetailLevel::all));
    } else if (key == "reviews") {
      // Each verdict stays, however long the findings.
      JsonArray reviews;
      for (const auto& review : as_array(value))
        reviews.emplace_back(with_short_values(as_object(review), room, DetailLevel::all));
      append_member(shown, key, std::move(reviews));
    } else if (value.is_array()) {
      auto kept =
          items_within(room, key == "tests" ? failures_first(as_array(value)) : as_array(value));
      is_cut = kept.size() < as_array(value).size();
      append_member(shown, key, std::move(kept));
    } else {
      is_cut = text_in(value).size() > its_room;
      append_member(shown, key, is_cut ? Json(both_ends_of(text_in(value), its_room)) : value);
    }
    if (is_cut) append_member(shown, fmt::format("{}_truncated", key), true);
  }
  merge_repeated_keys(shown);
  return shown;
}

JsonObject with_short_entries(const JsonObject& reply, std::size_t room, DetailLevel detail_level) {
  JsonObject shown;
  for (const auto& member : reply) {
    if (!member.second.is_array()) {
      append_member(shown, member.first, member.second);
      continue;
    }
    JsonArray entries;
    for (const auto& entry : as_array(member.second))
      entries.emplace_back(with_short_values(as_object(entry), room, detail_level));
    append_member(shown, member.first, std::move(entries));
  }
  return shown;
}

/// With the most room for each text at which the whole still fits.
std::optional<JsonObject> roomiest_within(std::size_t bytes, const JsonObject& reply,
                                          DetailLevel detail_level) {
  std::optional<JsonObject> best;
  auto least = detail_level == DetailLevel::all ? least_room : least_room_in_crowd;
  for (auto most = bytes, room = least; least <= most; room = least + ((most - least) / 2)) {
    auto shown = with_short_entries(reply, room, detail_level);
    if (weight_of(shown) <= bytes) {
      best = std::move(shown);
      least = room + least_room_in_crowd;
    } else {
      most = room - 1;
    }
  }
  return best;
}

}  // namespace

std::size_t start_of_character(std::string_view text, std::size_t offset) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  while (offset > 0 && offset < text.size() && Utf8::is_trail(text[offset])) --offset;
  return offset;
}

std::optional<JsonObject> results_within(std::size_t bytes, const JsonObject& reply) {
  // The first test only spares the weighing of long outputs.
  if (weight_of(with_short_entries(reply, bytes, DetailLevel::all)) <= bytes &&
      weight_of(reply) <= bytes)
    return reply;
  const auto noted = object_of({{"truncated", true},
                                {"how_to_get_the_rest",
                                 "Results are truncated to fit. For one agent's whole result, call "
                                 "collect_results with its agent_id."}},
                               reply);
  for (const auto detail_level :
       {DetailLevel::all, DetailLevel::outcome_and_output, DetailLevel::outcome}) {
    if (auto shown = roomiest_within(bytes, noted, detail_level)) return shown;
  }
  return std::nullopt;
}

}  // namespace meshledger::mcp
