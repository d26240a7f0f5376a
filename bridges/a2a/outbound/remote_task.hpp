#pragma once

#include <string>
#include <vector>

#include "mesh/runs/task.hpp"
#include "platform/formats/json/json_fwd.hpp"

/// A task of ours in a remote agent's terms, and that agent's answers in ours.
namespace meshledger::a2a {

/// Is the same however often it is asked for, so that the remote task can be found by it.
std::string message_id_of(const DelegationMoved& delegation);

/// The parameters of SendMessage, for a task that was read with its text. They hold the task's own
/// words, and nothing that tells of this machine.
JsonObject request_for(const mesh::Task& task, const std::string& message_id);

/// What is known of a remote task, from all of the remote agent's replies.
class RemoteTask {
 public:
  /// Takes what SendMessage returns, or one event of a stream.
  void apply_update(const Json& news);
  void apply_task(const Json& task);

  /// Empty until it is known.
  const std::string& id() const { return id_; }
  const std::string& state() const { return state_; }
  bool has_ended() const;
  /// Once it has completed, its artifacts. Before that, or without any, its status message.
  std::string words() const;

 private:
  struct RemoteArtifact {
    std::string id;
    std::string content;
  };

  void apply_status(const Json& id, const Json& status);
  void apply_artifact(const Json& artifact, bool is_addition);

  std::string id_;
  std::string state_;
  std::string remark_;
  /// In the order in which they began.
  std::vector<RemoteArtifact> artifacts_;
};

}  // namespace meshledger::a2a
