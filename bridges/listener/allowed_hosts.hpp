#pragma once

#include <optional>
#include <set>
#include <string>

#include "mesh/core/decision.hpp"
#include "platform/http/server.hpp"

namespace meshledger::bridges {

/// What a listener may be called. Any other Host is a page that has pointed a name of its own at
/// this machine, and any other Origin is a page of another site.
class AllowedHosts {
 public:
  /// `published` is where clients reach it through a proxy, or under another name.
  AllowedHosts(const http::Server& server, const http::Binding& binding,
               std::optional<http::Url> published);

  /// For a client of which nothing is known.
  const std::string& usual_base() const { return usual_base_; }

  /// The URL under which the request's client finds the routes. Refuses a foreign Host or Origin.
  Outcome<std::string> base_for(const http::Request& request) const;

  /// Whether it comes from this machine, and through no proxy that is known or says so.
  bool is_local(const http::Request& request) const;

 private:
  std::optional<http::Url> host_of(const http::Request& request) const;
  bool is_own(const http::Url& url, const http::Request& request) const;

  bool is_secure_;
  std::set<std::string> own_;
  std::optional<http::Url> published_;
  std::string usual_base_;
};

}  // namespace meshledger::bridges
