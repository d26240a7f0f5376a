#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platform/os/file.hpp"
#include "workers/output/worker_output.hpp"

namespace meshledger::workers {

/// A tool call for which a host asks permission.
struct PermissionRequest {
  enum class Kind : std::uint8_t {
    /// It is one of our own tools, or it touches nothing.
    harmless,
    read,
    edit,
    command,
    /// It reaches the network or another server, or the host does not say what it does.
    other,
  };

  Kind kind = Kind::other;
  /// What a person is shown, and the log keeps.
  std::string words;
  /// Each file that it names. A relative one is from the worker's directory.
  std::vector<Path> paths{};
};

/// Whether the request is allowed. Nothing while a person has yet to answer, and then it must be
/// called again with the same request.
using PermissionAsker = std::function<std::optional<bool>(const PermissionRequest&)>;

/// Our side of a conversation with a host that keeps reading its standard input. It only composes
/// lines. Whoever runs the host sends them, so a host that does not read can block nothing.
class Dialog {
 public:
  Dialog() = default;
  Dialog(const Dialog&) = delete;
  Dialog& operator=(const Dialog&) = delete;
  virtual ~Dialog() = default;

  virtual void hear(const Json& event, WorkerOutput& worker_output) = 0;
  /// Is called after each batch of events, and at least every `limits::usage_poll_interval`.
  virtual void poll(WorkerOutput& worker_output) = 0;
  /// Asks the host to end its turn now.
  virtual void interrupt() = 0;
  /// The request that the host has yet to answer, if its silence would need explaining.
  virtual std::optional<std::string> awaited() const { return std::nullopt; }

  /// What is to be sent.
  std::string unsent;
  /// Nothing more will be, so the host's input can be closed.
  bool is_over = false;

 protected:
  void send(const JsonObject& message) { unsent += to_text(message) + '\n'; }
};

}  // namespace meshledger::workers
