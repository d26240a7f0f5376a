#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "mesh/fleets/addresses.hpp"
#include "platform/os/file.hpp"
#include "workers/repositories/working_directory.hpp"
#include "workers/sessions/session_folder.hpp"

namespace meshledger::mcp {

/// Who makes a request, and the secret that shows it.
struct Credentials {
  mesh::Caller caller;
  std::optional<SecretKey> secret{};
};

/// The secret of a process's requests that bring none: the one in MESHLEDGER_TOKEN, else the one
/// kept for MESHLEDGER_AGENT, else the one that it joined with, else that of its host's session.
class Keyring {
 public:
  struct Sources {
    /// Given the session that a request names, if any, finds the open one that it comes from.
    using SessionFinder = std::function<std::optional<SessionId>(const std::optional<SessionId>&)>;

    /// At most one of these two is set.
    std::optional<std::string> token{};
    std::optional<Address> address{};
    SessionFinder find_session{};
  };

  /// What an agent counts as that has yet to join, or has left.
  enum class Outsider : std::uint8_t { is_refused, is_the_operator };

  /// `working_directory` gives the address's repository, and must outlive the keyring.
  Keyring(const workers::WorkingDirectory& working_directory, Sources sources)
      : working_directory_{working_directory}, sources_{std::move(sources)} {}

  static Path folder_in(const Path& ledger) { return ledger / "tokens"; }

  /// `token` is the request's own, which comes before all others. So is `session`.
  Outcome<Credentials> identify(const mesh::History& history,
                                const std::optional<std::string>& token = std::nullopt,
                                Outsider outsider = Outsider::is_refused,
                                const std::optional<SessionId>& session = std::nullopt) const;

  const Sources& sources() const { return sources_; }

  Path file_of(const PublicKey& key) const {
    return folder_in(working_directory_.ledger()) / key.hex();
  }
  /// With an address, puts the secret where every later process finds it, even after a power cut.
  void keep(const SecretKey& secret) const;
  /// From now on the client acts with it. If the client is a host's session, so do its hooks.
  void bind(const SecretKey& secret, const std::optional<SessionId>& session);
  /// For a key that has ended.
  void forget(const PublicKey& key);

 private:
  std::optional<workers::SessionFolder> folder_of(const std::optional<SessionId>& session) const;
  Outcome<Credentials> at(const mesh::History& history, const Address& address) const;
  Outcome<Credentials> holder_of(const mesh::History& history,
                                 const std::optional<SecretKey>& secret) const;
  const PublicKey& public_key_of(const SecretKey& secret) const;

  const workers::WorkingDirectory& working_directory_;
  Sources sources_;
  std::optional<SecretKey> bound_;
  /// The last token and its key. Working that out takes as long as all the rest of a send.
  mutable Digest known_token_;
  mutable PublicKey known_key_;
};

}  // namespace meshledger::mcp
