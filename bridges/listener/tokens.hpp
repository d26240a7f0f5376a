#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcp/executor/tool.hpp"

namespace meshledger::bridges {

/// Whom a request has shown itself to come from.
struct Principal {
  mesh::Caller caller;
  /// An agent's own, if it brought that and not a ticket. Or the secret of an invitation.
  std::optional<std::string> token{};
  /// What its ticket is good for, if it brought one.
  std::optional<std::string> ticket_scope{};
  /// What signs the sightings of an agent that reads its inbox as a stream.
  std::optional<mesh::MailKey> mail_key{};

  bool is_operator() const { return !caller.key; }
};

/// The secrets that open the listener: the operator's token, an agent's, and tickets. A ticket is a
/// signature by one of the two on one stream, or on the web page, so that a URL in a model's
/// context or in a shell's history opens nothing else. It lasts as long as its signer's token,
/// across restarts. An agent's ticket to its inbox also stands for a key that may sign its
/// sightings, since the listener never gets the token.
class Tokens {
 public:
  static Path file_in(const Path& ledger) { return ledger / "http-token"; }

  /// The operator's is the one that the settings give, else that in the file, which is made if
  /// there is none.
  Tokens(const eventlog::Log& log, const Environment& environment);

  /// The variable or the file that it is in, for people.
  const std::string& source() const { return source_; }

  /// What a ticket may be good for.
  static std::string scope_of(const mcp::Subscription& stream);
  static std::string page_scope() { return "meshledger page ticket\n"; }
  /// The page, and the actions that it offers.
  static std::string acting_scope() { return "meshledger page actions ticket\n"; }

  /// A ticket is good only if it was made for one of the `scopes`.
  Outcome<Principal> identify(std::string_view secret,
                              const std::vector<std::string>& scopes) const;

  std::string operators_ticket(std::string_view scope) const;

  /// For a listener that its clients reach at `base`.
  mcp::StreamLocator locator_at(std::string base) const;

 private:
  Outcome<Principal> holder_of(std::string_view ticket,
                               const std::vector<std::string>& scopes) const;

  const eventlog::Log* log_;
  std::string source_;
  /// Made from the operator's token, which is not kept.
  SecretKey::Seed seed_;
};

}  // namespace meshledger::bridges
