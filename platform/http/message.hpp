#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "platform/formats/json/json_fwd.hpp"
#include "platform/http/url.hpp"

/// HTTP as values, which keeps Beast and Asio, slow to compile, out of all but a few files.
namespace meshledger::http {

using Headers = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view json_type = "application/json";
inline constexpr std::string_view event_stream_type = "text/event-stream";

/// What a Content-Type says, in lower case and without its parameters.
std::string media_type_in(std::string_view content_type);

struct Request {
  std::string method;
  Target target;
  /// Their names are in lower case. The values of a repeated one have commas between them.
  Headers headers{};
  std::string body{};
  bool is_from_loopback = false;
  /// The address of this machine that it came to.
  std::string local_address{};

  std::optional<std::string_view> header(std::string_view name) const;
  std::optional<std::string> parameter(std::string_view name) const;
  std::string media_type() const { return media_type_in(header("content-type").value_or("")); }
};

struct Response {
  unsigned status = 200;
  Headers headers{};
  std::string body{};

  Response with(const std::string& header, std::string value) &&;
};

Response json_response(unsigned status, const Json& json, std::string_view type = json_type);
/// `{error}`, as MeshFleet gives it.
Response error_response(unsigned status, std::string_view message);

}  // namespace meshledger::http
