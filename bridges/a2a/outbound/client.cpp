#include "bridges/a2a/outbound/client.hpp"

#include "platform/formats/unicode.hpp"
#include "platform/http/event_reader.hpp"
#include "schema/limits.hpp"

namespace meshledger::a2a {
namespace {

void check_size(std::size_t bytes) {
  if (bytes > limits::remote_answer_bytes) {
    throw RemoteError{fmt::format("its answer is longer than {} MiB",
                                  limits::remote_answer_bytes / limits::mebibyte)};
  }
}

std::string whole_of(http::Download& download) {
  std::string body;
  while (download.read_into(body)) check_size(body.size());
  return body;
}

}  // namespace

Client::Client(RemoteAgent agent, std::function<void()> on_wait)
    : agent_{std::move(agent)}, on_wait_{std::move(on_wait)} {
  http::Download download{request_to(agent_.card)};
  const auto card = result_in(whole_of(download), download.status(), false);
  choose_interface(card);
  streams_ = member_at(card, {"capabilities", "streaming"}) == true;
}

void Client::choose_interface(const Json& card) {
  const auto origin = agent_.card.origin();
  std::string fault = fmt::format("its agent card offers A2A {} over neither {} nor {}", version,
                                  bindings::json_rpc, bindings::rest);
  for (const auto& offered : items_in(member_of(card, "supportedInterfaces"))) {
    const auto binding = text_in(member_of(offered, "protocolBinding"));
    const auto url = http::Url::parse(text_in(member_of(offered, "url")));
    if ((binding != bindings::json_rpc && binding != bindings::rest) || !url ||
        !text_in(member_of(offered, "protocolVersion")).starts_with("1."))
      continue;
    if (url->origin() != origin) {
      fault = fmt::format("its card points to {}, and only the configured {} is contacted",
                          url->origin(), origin);
      continue;
    }
    endpoint_ = *url;
    is_rest_ = binding == bindings::rest;
    tenant_ = text_in(member_of(offered, "tenant"));
    return;
  }
  throw RemoteError{fault};
}

void Client::call(Operation operation, JsonObject params, const Listen& listen) const {
  http::Download download{request_for_operation(operation, std::move(params))};
  if (download.media_type() != http::event_stream_type) {
    listen(result_in(whole_of(download), download.status(), !is_rest_));
    return;
  }
  http::EventReader reader;
  for (std::string bytes; download.read_into(bytes); bytes.clear()) {
    for (const auto& data : reader.take(bytes)) {
      if (!is_blank(data) && !listen(result_in(data, download.status(), !is_rest_))) return;
    }
    check_size(reader.held());
  }
}

Json Client::call(Operation operation, JsonObject params) const {
  Json answer;
  call(operation, std::move(params), [&answer](const Json& result) {
    answer = result;
    return false;
  });
  return answer;
}

http::ClientRequest Client::request_to(http::Url url) const {
  http::ClientRequest request{
      .url = std::move(url),
      .headers = {{"A2A-Version", std::string{version}}, {"Accept", std::string{http::json_type}}},
      .authorities = agent_.authorities,
      .timeout = limits::remote_timeout,
      .on_wait = on_wait_};
  if (agent_.token) request.headers["Authorization"] = "Bearer " + *agent_.token;
  return request;
}

http::ClientRequest Client::request_for_operation(Operation operation, JsonObject params) const {
  const auto& method = *std::ranges::find(methods(), operation, &Method::operation);
  auto request = request_to(endpoint_);
  if (operation == Operation::stream || operation == Operation::subscribe)
    request.headers["Accept"] = http::event_stream_type;
  if (is_rest_) {
    auto& path = request.url.path;
    if (path.ends_with('/')) path.pop_back();
    if (!tenant_.empty()) path += '/' + http::encoded(tenant_);
    path += fmt::format(fmt::runtime(method.path), http::encoded(text_in(member_of(params, "id"))));
    params.erase("id");
    if (method.verb == "GET") return request;
  } else {
    if (!tenant_.empty()) set_member(params, "tenant", tenant_);
    params =
        object_of({{"jsonrpc", "2.0"}, {"id", 1}, {"method", method.name}, {"params", params}});
  }
  request.headers["Content-Type"] = http::json_type;
  request.body = to_text(params);
  return request;
}

Json Client::result_in(std::string_view text, unsigned status, bool is_wrapped) const {
  const auto origin = agent_.card.origin();
  const auto json = parse_javascript_json(text);
  const auto error = json ? member_of(*json, "error") : Json();
  if (status / 100 == 3)
    throw RemoteError{fmt::format("{} answered with a redirect, which is not followed", origin)};
  if (status / 100 != 2 || !error.is_null()) {
    const auto words = string_in(error.is_object() ? member_of(error, "message") : error);
    throw RemoteError{fmt::format("{} answered {}: {}", origin,
                                  status / 100 == 2 ? "with an error" : std::to_string(status),
                                  start_of(words.value_or(text), limits::remark_bytes)),
                      reason_in(error)};
  }
  if (!json) throw RemoteError{fmt::format("{} answered with {}", origin, json.error())};
  return is_wrapped ? member_of(*json, "result") : *json;
}

}  // namespace meshledger::a2a
