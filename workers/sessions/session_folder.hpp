#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/crypto/signing.hpp"
#include "platform/os/environment.hpp"
#include "schema/ids.hpp"

namespace meshledger::workers {

/// What one session's hooks, its server and its shell commands share, in the ledger's folder.
class SessionFolder {
 public:
  static Path all_in(const Path& ledger) { return ledger / "sessions"; }

  SessionFolder(const Path& ledger, const SessionId& session);

  /// Makes the folder, and keeps the session's other hooks waiting.
  FileLock lock() const;

  /// That of the session's agent. It outlasts the session, which may be resumed.
  std::optional<SecretKey> secret() const;
  void keep(const SecretKey& secret) const;
  /// Makes this folder stand for that of the session whose subagent it belongs to.
  void link_to(const SessionFolder& parent) const;

  /// The id of the host's process. It is there for as long as the session is open.
  Path host() const { return path_ / "host"; }
  /// The host has ended the session in order to begin another in its place.
  Path cleared() const { return path_ / "cleared"; }
  /// There while the host waits for its user.
  Path idle() const { return path_ / "idle"; }
  /// How often mail has woken it since the last prompt.
  Path wakes() const { return path_ / "wakes"; }
  /// Locked by the hook that waits for mail.
  Path waiter() const { return path_ / "waiter"; }
  /// The checkout as it was before a tool call, and as it was after the last shell command.
  Path look_before(std::string_view call) const;
  Path last_look() const { return path_ / "last-look"; }
  /// How much of one of the host's transcripts has been counted.
  Path bookmark_in(const Path& transcript) const;

  bool is_open() const { return exists(host()); }
  /// Deletes all but the secret.
  void close() const;

 private:
  Path token() const { return path_ / "token"; }

  Path path_;
};

/// The open session that a process with these variables runs in. If one host was started by
/// another, that is the one which opened last.
std::optional<SessionId> session_in(const Environment& environment, const Path& ledger);

/// Removes those variables.
void leave_session(Environment& environment);

}  // namespace meshledger::workers
