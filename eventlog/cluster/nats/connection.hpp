#pragma once

#include <csignal>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <nats/nats.h>

#include "platform/handle.hpp"
#include "schema/codec/cluster.hpp"

/// Owners for the handles of nats.c.
namespace meshledger::nats {

/// What nats.c leaves where the server gave no error. Its enum has no name for that.
inline constexpr jsErrCode no_code{};  // NOLINT(bugprone-invalid-enum-default-initialization)

using Message = Handle<natsMsg, natsMsg_Destroy>;
/// It ends with this handle, but is freed with its Connection.
using Subscription = Handle<natsSubscription, natsSubscription_Unsubscribe>;

/// While this object lives, new threads start with all signals blocked, so that only the main
/// thread receives them.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

 private:
  sigset_t before_{};
};

/// A connection to one of a cluster's servers, which moves to another when that one is lost.
/// Threads may share it.
class Connection {
 public:
  /// Throws eventlog::Unreachable.
  explicit Connection(const StreamAddress& address);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { natsConnection_Close(get()); }

  natsConnection* get() const { return connection_.get(); }
  jsCtx* jetstream() const { return jetstream_.get(); }

  bool is_up() const { return natsConnection_Status(get()) == NATS_CONN_STATUS_CONNECTED; }
  /// It has stopped trying, as after its credentials were refused.
  bool is_closed() const { return natsConnection_IsClosed(get()); }
  std::uint64_t reconnections() const;

  /// The servers that the cluster has told of, as URLs without credentials.
  std::vector<std::string> discovered_servers() const;

  Subscription subscribe(const std::string& subject);
  Subscription adopt(natsSubscription* subscription);

  /// Where the answers to one thread's requests come, among late ones to earlier borrowers.
  struct Inbox {
    std::unique_lock<std::mutex> lock;
    std::string subject;
    natsSubscription* answers = nullptr;
  };
  Inbox borrow_inbox();

 private:
  Handle<natsConnection, natsConnection_Destroy> connection_;
  Handle<jsCtx, jsCtx_Destroy> jetstream_;
  std::mutex subscriptions_mutex_;
  /// nats.c 3.4 may still be delivering to one that has ended, until its connection is closed.
  std::vector<Handle<natsSubscription, natsSubscription_Destroy>> subscriptions_;
  std::mutex inbox_mutex_;
  std::string inbox_prefix_ = "_INBOX." + fresh_uuid() + '.';
  std::uint64_t borrowings_ = 0;
  natsSubscription* inbox_ = nullptr;
};

/// Null if none comes in time, or the subscription has ended.
Message next_message(natsSubscription* subscription, Duration timeout);
/// Of the stored message that this one is a copy of, or tells of.
std::optional<std::uint64_t> sequence_of(const Message& message);

/// In words, for the call that this thread has just made.
std::string reason_for(natsStatus status);

}  // namespace meshledger::nats
