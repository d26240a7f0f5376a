#pragma once

#include <cstdint>
#include <optional>

#include "cli/settings.hpp"
#include "mcp/executor/tool_executor.hpp"

namespace meshledger::cli {

/// Whether the machine or the cluster failed, so that the refusal is no rule's answer.
bool is_failure(const Refusal& refusal);

/// A ledger, opened with all that serves it. A replica is brought up to date.
class Workspace {
 public:
  /// What to do when there is no ledger yet. A command that only reads never creates one.
  enum class IfAbsent : std::uint8_t { create, use_an_empty_one, refuse };

  Workspace(const Settings& settings, IfAbsent if_absent);

  /// The id of the fleet, agent, message or task that `name` is, or is the name or short form of.
  /// This repository's names come first. Throws if it could be several.
  std::optional<std::string> id_named(mesh::IdKind id_kind, const std::string& name);
  /// Messages may name a fleet or an agent that was never spawned, so this keeps an unknown name.
  std::string id_of(mesh::IdKind id_kind, const std::string& name);

  /// The same for a message, which the log must have.
  MessageId message_named(const std::string& name);

  /// Makes the agent that MESHLEDGER_AGENT names, if any, a member of its fleet. Warns if it
  /// cannot.
  void join_as_named();

  /// Calls a tool as agents do. A refusal of its rules is a CommandRefused, and any other an error.
  JsonObject call(std::string_view tool, JsonObject arguments);

  /// Has the executor commit a rule that no tool offers, and returns its events. It throws if the
  /// machine or the cluster fails, so a refusal is always the rule's answer.
  Outcome<std::vector<Event>> execute(const mesh::Rule& rule,
                                      const std::optional<Signer>& signer = std::nullopt);

  /// Who this process is. Throws CommandRefused for a token that is no good.
  mesh::Caller caller() const;

  eventlog::Log& log() { return log_; }
  projections::Store& store() { return store_; }
  /// The one that the process is in.
  std::optional<Repository> repository() const { return working_directory_.repository(); }
  const mcp::Keyring& keyring() const { return keyring_; }
  mcp::ToolExecutor& executor() { return executor_; }
  const workers::WorkerSettings& worker_settings() const { return worker_settings_; }
  const workers::Dispatcher& dispatcher() const { return dispatcher_; }

 private:
  std::string id_called(mesh::IdKind id_kind, const std::string& name,
                        mesh::AddressBook::Search search) const;
  void mark_known_repository() const;
  Path choose_folder(const Path& ledger, IfAbsent if_absent);

  /// These three first, so that a bad setting creates no ledger.
  mcp::ToolFilter tool_filter_;
  workers::WorkerSettings worker_settings_;
  mcp::Keyring::Sources identity_;
  std::optional<TemporaryFolder> temporary_ledger_;
  eventlog::Log log_;
  workers::WorkingDirectory working_directory_;
  mcp::Keyring keyring_;
  projections::Store store_;
  workers::Dispatcher dispatcher_;
  mcp::ToolExecutor executor_;
};

}  // namespace meshledger::cli
