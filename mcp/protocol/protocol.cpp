#include "mcp/protocol/protocol.hpp"

#include <chrono>

#include "mcp/protocol/build.hpp"

namespace meshledger::mcp {
namespace {

constexpr std::string_view version_key = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view server_key = "io.modelcontextprotocol/serverInfo";

constexpr std::chrono::milliseconds cache_lifetime = std::chrono::hours{1};

bool is_object_or_absent(const Json& json) { return json.is_object() || json.is_null(); }

}  // namespace

JsonArray all_revisions() {
  JsonArray revisions(legacy_revisions.begin(), legacy_revisions.end());
  revisions.emplace(revisions.begin(), modern_revision);
  return revisions;
}

JsonObject server_info() {
  return object_of({{"name", "meshledger"}, {"version", release_version()}});
}

Json usable_id(const Json& id) { return id.is_string() || id.is_number_integer() ? id : Json(); }

JsonObject error_response(const Json& id, ErrorCode code, std::string_view message,
                          const std::optional<JsonObject>& data) {
  return object_of(
      {{"jsonrpc", "2.0"},
       {"id", id},
       {"error",
        object_of({{"code", static_cast<int>(code)}, {"message", message}, {"data", data}})}});
}

JsonObject notification(std::string_view method, JsonObject params) {
  return object_of({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}});
}

bool is_modern(const Json& request) {
  const auto& meta = member_at(request, {"params", "_meta"});
  return !member_of(meta, version_key).is_null() || !member_of(meta, capabilities_key).is_null() ||
         member_of(request, "method") == "server/discover";
}

std::optional<std::string_view> version_named_by(const Json& request) {
  const auto& meta = member_at(request, {"params", "_meta"});
  if (!member_of(meta, capabilities_key).is_object()) return std::nullopt;
  return string_in(member_of(meta, version_key));
}

std::optional<Exchange> Exchange::open(const Json& request, const Channel& channel) {
  const auto& params = member_of(request, "params");
  const auto version = version_named_by(request);
  const bool is_modern = channel.is_modern || mcp::is_modern(request);

  Exchange exchange{member_of(request, "id"), is_modern, channel};
  if (!is_object_or_absent(params) || !is_object_or_absent(member_of(params, "_meta"))) {
    exchange.fail(ErrorCode::invalid_params, "'params' and its '_meta' must be objects");
  } else if (is_modern && !version) {
    exchange.fail(ErrorCode::invalid_params,
                  fmt::format("'_meta' needs '{}' and '{}'", version_key, capabilities_key));
  } else if (is_modern && version != modern_revision) {
    exchange.fail(ErrorCode::unsupported_version,
                  fmt::format("a request that names its version must use {}", modern_revision),
                  object_of({{"supported", all_revisions()}, {"requested", version}}));
  } else {
    return exchange;
  }
  return std::nullopt;
}

void Exchange::notify(std::string_view method, JsonObject params) const {
  channel_.notify(notification(method, std::move(params)));
}

void Exchange::succeed(JsonObject result) const {
  if (is_modern_) {
    set_member(result, "resultType", "complete");
    set_member(result, "_meta",
               object_of({{server_key, server_info()}}, members_in(member_of(result, "_meta"))));
  }
  channel_.respond(object_of({{"jsonrpc", "2.0"}, {"id", id_}, {"result", std::move(result)}}));
}

void Exchange::succeed_cacheable(JsonObject result) const {
  if (is_modern_) {
    set_member(result, "ttlMs", cache_lifetime.count());
    set_member(result, "cacheScope", "public");
  }
  succeed(std::move(result));
}

void Exchange::succeed_uncached(JsonObject result) const {
  succeed(is_modern_ ? object_of({{"ttlMs", 0}, {"cacheScope", "private"}}, std::move(result))
                     : std::move(result));
}

void Exchange::fail(ErrorCode code, std::string_view message,
                    const std::optional<JsonObject>& data) const {
  channel_.respond(error_response(id_, code, message, data));
}

}  // namespace meshledger::mcp
