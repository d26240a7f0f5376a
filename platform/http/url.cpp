#include "platform/http/url.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

namespace meshledger::http {
namespace {

namespace urls = boost::urls;

std::string_view usual_port(bool is_secure) { return is_secure ? "443" : "80"; }

/// Forms, and so most clients, write a space in a query as a plus.
std::string form_value(urls::pct_string_view text) {
  return urls::pct_string_view{boost::replace_all_copy(std::string{text}, "+", "%20")}.decode();
}

}  // namespace

std::optional<Target> Target::parse(std::string_view text) {
  const auto url = urls::parse_origin_form(text);
  if (!url) return std::nullopt;
  Target target{.path = {url->segments().begin(), url->segments().end()}, .query = {}};
  if (!target.path.empty() && target.path.back().empty()) target.path.pop_back();
  for (const auto& parameter : url->encoded_params())
    target.query.emplace(form_value(parameter.key), form_value(parameter.value));
  return target;
}

std::optional<Url> Url::parse(std::string_view text) {
  const auto url = urls::parse_uri(text);
  if (!url || url->has_userinfo() || url->encoded_host().empty()) return std::nullopt;
  const bool is_secure = url->scheme_id() == urls::scheme::https;
  if (!is_secure && url->scheme_id() != urls::scheme::http) return std::nullopt;
  return Url{
      .is_secure = is_secure,
      .host = boost::to_lower_copy(std::string{url->encoded_host_address()}),
      .port = url->port().empty() ? std::string{usual_port(is_secure)} : std::string{url->port()},
      .path = std::string{url->encoded_path()},
      .query = url->has_query() ? '?' + std::string{url->encoded_query()} : ""};
}

std::string Url::authority() const {
  const auto name = host.find(':') == std::string::npos ? host : fmt::format("[{}]", host);
  return port == usual_port(is_secure) ? name : fmt::format("{}:{}", name, port);
}

std::string Url::origin() const {
  return fmt::format("{}://{}", is_secure ? "https" : "http", authority());
}

std::string encoded(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

}  // namespace meshledger::http
