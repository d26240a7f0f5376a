#include "bridges/listener/allowed_hosts.hpp"

#include <boost/algorithm/string/trim.hpp>

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"

namespace meshledger::bridges {
namespace {

std::string base_of(const http::Url& url) {
  return url.origin() + boost::trim_right_copy_if(url.path, [](char last) { return last == '/'; });
}

}  // namespace

AllowedHosts::AllowedHosts(const http::Server& server, const http::Binding& binding,
                           std::optional<http::Url> published)
    : is_secure_{server.url().is_secure},
      own_{"localhost", "127.0.0.1", "::1", folded(binding.host)},
      published_{std::move(published)} {
  auto usual = server.url();
  const auto machine = folded(workers::host_name());
  if (!server.is_on_loopback()) own_.insert(machine);
  usual.host = usual.host == "0.0.0.0" || usual.host == "::" ? machine : folded(binding.host);
  usual_base_ = base_of(published_.value_or(usual));
}

Outcome<std::string> AllowedHosts::base_for(const http::Request& request) const {
  const auto host = host_of(request);
  const bool is_published = host && published_ && host->host == published_->host;
  if (!host || !(is_published || is_own(*host, request))) {
    return refuse(Refusal::not_allowed,
                  "the Host '{}' is not one that this listener answers to; start `meshledger "
                  "serve` with --public-url to allow it",
                  start_of(request.header("host").value_or(""), limits::id_bytes));
  }
  if (const auto header = request.header("origin")) {
    const auto origin = http::Url::parse(*header);
    const bool is_same = origin && is_own(*origin, request) && origin->is_secure == is_secure_ &&
                         origin->port == host->port;
    if (!is_same && !(origin && published_ && origin->origin() == published_->origin()))
      return refuse(Refusal::not_allowed,
                    "a web page from another Origin may not call this listener");
  }
  return published_ ? usual_base_ : host->origin();
}

bool AllowedHosts::is_local(const http::Request& request) const {
  const auto host = host_of(request);
  return request.is_from_loopback && host && is_own(*host, request) &&
         !request.header("forwarded") && !request.header("x-forwarded-for");
}

std::optional<http::Url> AllowedHosts::host_of(const http::Request& request) const {
  auto url = http::Url::parse(
      fmt::format("{}://{}", is_secure_ ? "https" : "http", request.header("host").value_or("")));
  return url && url->path.empty() && url->query.empty() ? url : std::nullopt;
}

bool AllowedHosts::is_own(const http::Url& url, const http::Request& request) const {
  return own_.contains(url.host) || url.host == request.local_address;
}

}  // namespace meshledger::bridges
