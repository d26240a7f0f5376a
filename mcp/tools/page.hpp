#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mcp/executor/tool.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {

/// The bytes that an item adds to a reply's list when it is printed indented, as `call` does, and
/// with each `<` escaped, as `hook` does.
std::size_t weight_of(const Json& item);

/// The position that the argument `name` holds, or 0 without one.
Outcome<Position> cursor_in(const Call& call, std::string_view name = "cursor");

/// The part of a list that goes into one reply. A reply lands in a model's context, so it is kept
/// small unless the caller asks for a number of items.
class Page {
 public:
  /// With no limit, what fits in `bytes`.
  explicit Page(std::optional<std::int64_t> limit, std::size_t bytes = limits::page_bytes);
  /// With no limit, everything, as MeshFleet's callers expect.
  static Page whole_unless(std::optional<std::int64_t> limit);

  /// How many items to offer so as to learn whether there are more, or -1 for all.
  std::int64_t fetch_count() const { return most_ ? *most_ + 1 : -1; }
  /// The bytes that are left, if they are counted.
  std::optional<std::size_t> room() const { return room_; }
  bool is_empty() const { return items_.empty(); }
  bool has_more() const { return has_more_; }

  /// False once the page is full. It takes the first item whatever its size, so paging gets on.
  bool add(Json item, Position position);

  const JsonArray& items() const { return items_; }
  /// That of the last item.
  Position end() const { return end_; }

  /// Unless the page takes everything, adds `has_more` to `reply`, and if there is more,
  /// `next_cursor` and a `note` on how to use it.
  JsonObject closing(JsonObject reply) const;

 private:
  std::optional<std::int64_t> most_;
  std::optional<std::size_t> room_;
  JsonArray items_;
  Position end_;
  bool has_more_ = false;
};

namespace schemas {
Property limit_argument(std::string_view description);
Property cursor_argument();
}  // namespace schemas

}  // namespace meshledger::mcp
