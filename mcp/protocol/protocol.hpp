#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "platform/formats/json/json.hpp"

/// How MCP frames its answers, in the legacy era that opens with `initialize` and in the modern
/// one where each request names its version.
namespace meshledger::mcp {

inline constexpr std::string_view modern_revision = "2026-07-28";
inline constexpr std::string_view revision_with_batches = "2025-03-26";
/// Newest first.
inline constexpr std::array<std::string_view, 4> legacy_revisions{
    "2025-11-25", "2025-06-18", revision_with_batches, "2024-11-05"};

enum class ErrorCode : std::int16_t {
  parse = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  internal = -32603,
  unknown_resource = -32002,
  header_mismatch = -32020,
  unsupported_version = -32022,
};

JsonArray all_revisions();
JsonObject server_info();

/// Null unless `id` is one that MCP allows for a request or a progress token.
Json usable_id(const Json& id);

JsonObject error_response(const Json& id, ErrorCode code, std::string_view message,
                          const std::optional<JsonObject>& data = {});

JsonObject notification(std::string_view method, JsonObject params);

/// Whether the request is of the modern era, or tries to be.
bool is_modern(const Json& request);
/// Nothing unless its `_meta` holds all that the modern era needs.
std::optional<std::string_view> version_named_by(const Json& request);

using Send = std::function<void(const Json&)>;

/// The way back to whoever sent one message.
struct Channel {
  /// For the notifications that belong to it.
  Send notify;
  /// Called once, with nothing if it gets no response.
  std::function<void(std::optional<Json>)> respond;
  /// Whether its transport has said that it is of the modern era.
  bool is_modern = false;
};

/// The way back to one request. Exactly one of `succeed`, `fail` and `abandon` is called.
class Exchange {
 public:
  /// Fails the request, and returns nothing, if it has parameters or a version that MCP forbids.
  static std::optional<Exchange> open(const Json& request, const Channel& channel);

  const Json& id() const { return id_; }
  bool is_modern() const { return is_modern_; }

  void notify(std::string_view method, JsonObject params) const;

  void succeed(JsonObject result) const;
  /// For a result that is the same for every caller, until the program is upgraded.
  void succeed_cacheable(JsonObject result) const;
  /// For one of a kind that may be cached, but that is the caller's own and may change at once.
  void succeed_uncached(JsonObject result) const;
  void fail(ErrorCode code, std::string_view message,
            const std::optional<JsonObject>& data = {}) const;
  /// For a request that was cancelled.
  void abandon() const { channel_.respond(std::nullopt); }

 private:
  Exchange(Json id, bool is_modern, Channel channel)
      : id_(std::move(id)), is_modern_{is_modern}, channel_{std::move(channel)} {}

  Json id_;
  bool is_modern_;
  Channel channel_;
};

}  // namespace meshledger::mcp
