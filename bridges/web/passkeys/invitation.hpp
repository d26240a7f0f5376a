#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "bridges/listener/tokens.hpp"
#include "bridges/web/passkeys/held_file.hpp"
#include "platform/http/url.hpp"
#include "platform/limits.hpp"

namespace meshledger::web {

/// A one-time link at which a person makes a passkey. The command that waits for the passkey and
/// the listener that serves the link meet in the ledger's folder, which agents can write too. So
/// the link's secret is never stored: it is a key, with which the listener signs its answer.
class Invitation {
 public:
  /// Time enough to get the link onto a phone.
  static constexpr std::chrono::minutes lifetime{10};
  /// Of the JSON that brings a passkey. It has the public key twice, in base64.
  static constexpr std::size_t most_answer_bytes = 16 * limits::kibibyte;

  /// The link works until it is answered, or this is destroyed.
  Invitation(const Path& ledger, const AgentId& name, http::Url page);
  Invitation(const Invitation&) = delete;
  Invitation& operator=(const Invitation&) = delete;
  ~Invitation();

  std::string link() const;
  /// The passkey, once the holder of the link has made it. Throws a std::runtime_error if
  /// anyone else has answered.
  std::optional<Signer> answer() const;

 private:
  SecretKey::Seed seed_ = SecretKey::Seed::random();
  http::Url page_;
  Path path_;
  HeldFile file_;
};

/// The holder of a link that still works, who may use the two functions below and nothing else.
Outcome<bridges::Principal> invited_by(const Path& ledger, std::string_view secret);

/// `{name, origin, challenge}`: for whom the passkey is, and where and how to ask for it.
mcp::Answer read_invitation(const Path& ledger, const bridges::Principal& guest);

/// Takes what `navigator.credentials.create` gave, and uses the link up. Gives `{entry}`, for the
/// policy.
mcp::Answer answer_invitation(const Path& ledger, const bridges::Principal& guest,
                              const Json& request);

}  // namespace meshledger::web
