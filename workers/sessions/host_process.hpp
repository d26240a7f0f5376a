#pragma once

#include <functional>
#include <string>
#include <vector>

#include "workers/sessions/session_folder.hpp"

namespace meshledger::workers {

/// A running Claude Code, Codex or OpenCode. Its hooks list its sessions in the ledger's folder,
/// which is how its MCP server learns whom it serves: the server outlives a `/clear` and a resume.
class HostProcess {
 public:
  /// The process that started this one, through any shells.
  static HostProcess of_this_process(const Path& ledger);
  /// The one in which the session is open.
  static HostProcess of(const Path& ledger, const SessionFolder& session);
  /// Those that died with sessions still listed.
  static std::vector<HostProcess> dead_in(const Path& ledger);

  /// Unlike a pid, it is never reused.
  std::string id() const { return list_.filename(); }
  int pid() const;
  bool is_alive() const;

  /// The one that was active last comes last.
  std::vector<SessionId> sessions() const;
  void note_active(const SessionId& session) const;
  void forget(const SessionId& session) const;
  void forget_all() const { remove(list_); }

 private:
  explicit HostProcess(Path list) : list_{std::move(list)} {}

  void change_list(const std::function<void(std::vector<SessionId>&)>& change) const;

  Path list_;
};

}  // namespace meshledger::workers
