#pragma once

#include <optional>
#include <string>

#include "cli/hosts/hook/hook_input.hpp"
#include "cli/workspace.hpp"

namespace meshledger::cli::hooks {

/// The session that a hook runs in. It ties the session to an agent, and keeps its start and its
/// end in the log.
class HostSession {
 public:
  /// `workspace` and `input` must outlive it. `host` is as in `--host`.
  HostSession(Workspace& workspace, const Settings& settings, std::string host,
              const HookInput& input);

  const workers::SessionFolder& folder() const { return folder_; }

  /// Whom the variables name, or else the agent that the session has had so far.
  std::optional<mcp::Credentials> agent() const;

  /// Any hook may be the first to run, so each calls this. A session without an agent takes over
  /// that of the session which it replaces, or else joins the repository's team as a new one.
  mcp::Credentials open();
  void close() const;

 private:
  std::optional<mcp::Credentials> holder_of(const std::optional<SecretKey>& secret) const;
  bool is_open_as(const mcp::Credentials& agent) const;
  std::optional<SessionId> replaced_session() const;
  mcp::Credentials start();
  void end_lost_sessions() const;
  void end(const SessionId& session, const std::string& reason) const;

  Workspace& workspace_;
  const HookInput& input_;
  std::string host_;
  Path ledger_;
  workers::SessionFolder folder_;
  workers::HostProcess process_;
};

}  // namespace meshledger::cli::hooks
