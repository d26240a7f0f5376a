#pragma once

#include <csignal>
#include <cstdint>
#include <string>
#include <vector>

#include <nats/nats.h>

#include "schema/cluster.hpp"
#include "schema/handle.hpp"

/// Owners for the handles of nats.c.
namespace meshledger::nats {

using Message = Handle<natsMsg, natsMsg_Destroy>;
using Subscription = Handle<natsSubscription, natsSubscription_Destroy>;

/// While one lives, the threads that this one starts are deaf to signals, which are the main
/// thread's to hear.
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

  natsConnection* get() const { return connection_.get(); }
  jsCtx* jetstream() const { return jetstream_.get(); }

  bool is_up() const { return natsConnection_Status(get()) == NATS_CONN_STATUS_CONNECTED; }
  /// It has stopped trying, as after its credentials were refused.
  bool is_closed() const { return natsConnection_IsClosed(get()); }
  std::uint64_t reconnections() const;

  /// The servers that the cluster has told of, as URLs without credentials.
  std::vector<std::string> discovered_servers() const;
  Subscription subscribe(const std::string& subject) const;

 private:
  Handle<natsConnection, natsConnection_Destroy> connection_;
  Handle<jsCtx, jsCtx_Destroy> jetstream_;
};

/// Null if none comes in time, or the subscription has ended.
Message next_message(natsSubscription* subscription, Duration patience);
/// Empty if it has none of that name.
std::string_view header_of(const Message& message, const char* name);

/// In words, for the call that this thread has just made.
std::string reason_for(natsStatus status);

/// The URLs, without any password or token.
std::vector<std::string> shown(const std::vector<std::string>& servers);

}  // namespace meshledger::nats
