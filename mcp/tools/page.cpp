#include "mcp/tools/page.hpp"

#include <algorithm>

#include "platform/formats/json/writer.hpp"

namespace meshledger::mcp {
namespace {

/// About as many of the smallest items as a page's bytes hold. More need not be fetched.
constexpr std::int64_t most_that_fit = 50;

}  // namespace

std::size_t weight_of(const Json& item) {
  constexpr std::size_t margin = 4;
  constexpr std::size_t escape = 5;
  const auto text = to_indented_text(item);
  const auto count = [&](char character) {
    return static_cast<std::size_t>(std::ranges::count(text, character));
  };
  return text.size() + (margin * count('\n')) + (escape * count('<')) + 1;
}

Outcome<Position> cursor_in(const Call& call, std::string_view name) {
  const auto text = call.arguments.find<std::string>(name);
  if (!text) return Position{};
  const auto index = from_decimal<std::uint64_t>(*text);
  if (index && *index < call.services.log.read().end().index) return Position{*index};
  return refuse(Refusal::invalid_argument, "'{}' must be the cursor that an earlier reply gave",
                name);
}

Page::Page(std::optional<std::int64_t> limit, std::size_t bytes)
    : most_{limit.value_or(most_that_fit)}, room_{limit ? std::nullopt : std::optional{bytes}} {}

Page Page::whole_unless(std::optional<std::int64_t> limit) {
  Page page{limit};
  page.most_ = limit;
  page.room_.reset();
  return page;
}

bool Page::add(Json item, Position position) {
  const auto weight = room_ ? weight_of(item) : 0;
  has_more_ |= std::ssize(items_) == most_ || (!is_empty() && weight > room_.value_or(0));
  if (has_more_) return false;
  if (room_) *room_ -= std::min(weight, *room_);
  items_.push_back(std::move(item));
  end_ = position;
  return true;
}

JsonObject Page::closing(JsonObject reply) const {
  if (most_) set_member(reply, "has_more", has_more_);
  if (!has_more_) return reply;
  return object_of(
      {{"next_cursor", fmt::to_string(end_.index)},
       {"note",
        "The list is truncated. For the rest, repeat this call with next_cursor as its cursor."}},
      std::move(reply));
}

Property schemas::limit_argument(std::string_view description) {
  return optional("limit", integer(1, limits::most_page_rows), description);
}

Property schemas::cursor_argument() {
  return optional("cursor", cursor(), "next_cursor from the previous reply.");
}

}  // namespace meshledger::mcp
