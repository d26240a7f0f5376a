#pragma once

#include <list>

#include "bridges/listener/route.hpp"

namespace meshledger::bridges {

/// The stream that a request of one of the two routes asks for, in its own words.
mcp::Subscription subscription_in(const http::Request& request);

/// The event streams of the log and of inboxes. Each is only a position: what it has not been sent
/// waits in the log. So a slow reader costs no memory, and any listener can resume any stream.
class Streams {
 public:
  Streams(mcp::ToolExecutor& executor, std::size_t most_of_log)
      : executor_{executor}, most_of_log_{most_of_log} {}

  Routes routes();

 private:
  struct Stream {
    mcp::Subscription wanted;
    mesh::Caller reader;
    std::optional<mesh::MailKey> mail_key;
    http::ReplyPtr reply;
    Position next;
    /// Mail that counts as seen once its reader's socket has taken it.
    std::vector<MessageId> in_flight{};
  };

  class Frames;

  void open(const RouteRequest& routed);
  /// With ids in place of the names that somebody has.
  Outcome<mcp::Subscription> resolved(mcp::Subscription wanted, const mesh::Present& present,
                                      const mesh::Caller& reader) const;
  std::optional<http::Response> check_subscription(const RouteRequest& routed,
                                                   const mcp::Subscription& wanted);
  void look();
  void mark_sent_as_seen(Stream& stream);
  void feed(Stream& stream, Frames& frames) const;

  mcp::ToolExecutor& executor_;
  std::size_t most_of_log_;
  std::list<Stream> streams_;
  mcp::PendingCalls::Watch watch_;
};

}  // namespace meshledger::bridges
