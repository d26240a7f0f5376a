#pragma once

#include <memory>
#include <thread>

#include "mcp/executor/tool.hpp"
#include "platform/os/process.hpp"

namespace meshledger::bridges {

/// The listener of a server whose own client is on stdio. It runs on a second thread, from when it
/// is first needed until it is destroyed.
class SideListener {
 public:
  /// `process` must outlive it. Opens at once if the settings name a port, and then only warns if
  /// it cannot. A worker's server leaves that port to the server that it came from.
  SideListener(const mcp::Services& process, bool is_workers);
  SideListener(const SideListener&) = delete;
  SideListener& operator=(const SideListener&) = delete;
  ~SideListener();

  /// Must not outlive the listener.
  mcp::StreamLocator locator();

 private:
  /// Returns why it cannot.
  std::optional<std::string> open();

  const mcp::Services& process_;
  bool is_workers_;
  bool has_named_port_;
  /// Empty until it is open.
  mcp::StreamLocator stream_url_;
  Pipe closing_ = Pipe::open();
  std::jthread thread_;
};

}  // namespace meshledger::bridges
