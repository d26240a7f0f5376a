#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace meshledger::http {

/// What a request asks for, decoded.
struct Target {
  /// Without the empty one that a closing slash makes.
  std::vector<std::string> path;
  std::map<std::string, std::string, std::less<>> query;

  static std::optional<Target> parse(std::string_view text);
};

struct Url {
  bool is_secure = false;
  /// In lower case, and without the brackets of an IPv6 address.
  std::string host;
  std::string port;
  /// These two stay encoded. The query has its question mark.
  std::string path{};
  std::string query{};

  /// Nothing unless it is an absolute http or https URL, without a user or password.
  static std::optional<Url> parse(std::string_view text);

  /// As in a Host header.
  std::string authority() const;
  std::string origin() const;
};

/// For one segment of a path, or one value of a query.
std::string encoded(std::string_view text);

}  // namespace meshledger::http
