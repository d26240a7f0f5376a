#include "platform/http/message.hpp"

#include "platform/formats/json/json.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::http {

std::string media_type_in(std::string_view content_type) {
  return folded(trimmed(content_type.substr(0, content_type.find(';'))));
}

std::optional<std::string_view> Request::header(std::string_view name) const {
  const auto found = headers.find(name);
  if (found == headers.end()) return std::nullopt;
  return found->second;
}

std::optional<std::string> Request::parameter(std::string_view name) const {
  const auto found = target.query.find(name);
  if (found == target.query.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

Response Response::with(const std::string& header, std::string value) && {
  headers[header] = std::move(value);
  return std::move(*this);
}

Response json_response(unsigned status, const Json& json, std::string_view type) {
  return {
      .status = status, .headers = {{"Content-Type", std::string{type}}}, .body = to_text(json)};
}

Response error_response(unsigned status, std::string_view message) {
  return json_response(status, object_of({{"error", message}}));
}

}  // namespace meshledger::http
