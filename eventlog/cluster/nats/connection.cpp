#include "eventlog/cluster/nats/connection.hpp"

#include <cstdlib>
#include <span>

#include <fmt/ranges.h>

#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/nats/login.hpp"
#include "schema/limits.hpp"

namespace meshledger::nats {
namespace {

using Options = Handle<natsOptions, natsOptions_Destroy>;

void check(natsStatus status, std::string_view attempt) {
  if (status != NATS_OK)
    throw eventlog::Unreachable{fmt::format("cannot {}: {}", attempt, reason_for(status))};
}

void secure(natsOptions* options, const StreamAddress& address) {
  const auto& [servers, stream, credentials, authority, certificate, key] = address;
  if (credentials) {
    check(natsOptions_SetUserCredentialsFromFiles(options, credentials->c_str(), nullptr),
          "use the NATS credentials");
  }
  if (authority || certificate || servers.front().starts_with("tls://"))
    check(natsOptions_SetSecure(options, true), "use TLS");
  if (authority)
    check(natsOptions_LoadCATrustedCertificates(options, authority->c_str()), "use TLS");
  if (certificate && key)
    check(natsOptions_LoadCertificatesChain(options, certificate->c_str(), key->c_str()),
          "use TLS");
}

Options options_for(const StreamAddress& address) {
  constexpr int for_ever = -1;
  constexpr auto timeout = limits::cluster_server_timeout.count();
  std::vector<const char*> servers;
  servers.reserve(address.servers.size());
  for (const auto& server : address.servers) servers.push_back(server.c_str());

  natsOptions* made = nullptr;
  check(natsOptions_Create(&made), "start the NATS client");
  Options options{made};
  for (const auto status :
       {natsOptions_SetServers(made, servers.data(), static_cast<int>(servers.size())),
        natsOptions_SetNoRandomize(made, true), natsOptions_SetName(made, "meshledger"),
        natsOptions_SetSendAsap(made, true), natsOptions_SetTimeout(made, timeout),
        natsOptions_SetWriteDeadline(made, timeout), natsOptions_SetPingInterval(made, timeout),
        natsOptions_SetMaxReconnect(made, for_ever),
        natsOptions_SetReconnectWait(made, limits::cluster_retry_interval.count()),
        natsOptions_SetFailRequestsOnDisconnect(made, true)})
    check(status, "set up the NATS client");
  secure(made, address);
  return options;
}

/// nats.c 3.4 leaves out a login's signature if that begins with a zero byte, as one in 256 does.
/// Each try signs a new nonce.
natsConnection* connect_to(const StreamAddress& address) {
  constexpr int most_tries = 4;
  const auto options = options_for(address);
  natsConnection* connection = nullptr;
  auto status = natsConnection_Connect(&connection, options.get());
  for (int tries = 1;
       address.credentials && status == NATS_CONNECTION_AUTH_FAILED && tries < most_tries; ++tries)
    status = natsConnection_Connect(&connection, options.get());
  check(status, fmt::format("connect to NATS at {}",
                            fmt::join(eventlog::without_logins(address.servers), ", ")));
  return connection;
}

}  // namespace

SignalsBlocked::SignalsBlocked() {
  sigset_t signals{};
  sigfillset(&signals);
  // A damaged log faults in the thread that reads it, and a fault that is blocked kills.
  for (const int fault : {SIGBUS, SIGSEGV, SIGFPE}) sigdelset(&signals, fault);
  pthread_sigmask(SIG_BLOCK, &signals, &before_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

Connection::Connection(const StreamAddress& address) {
  const SignalsBlocked blocked;
  connection_.reset(connect_to(address));

  jsOptions options{};
  jsOptions_Init(&options);
  options.Wait = limits::cluster_read_timeout.count();
  jsCtx* jetstream = nullptr;
  check(natsConnection_JetStream(&jetstream, get(), &options), "use JetStream");
  jetstream_.reset(jetstream);
}

std::uint64_t Connection::reconnections() const {
  natsStatistics* made = nullptr;
  check(natsStatistics_Create(&made), "count reconnections");
  const Handle<natsStatistics, natsStatistics_Destroy> statistics{made};
  std::uint64_t count = 0;
  natsConnection_GetStats(get(), made);
  natsStatistics_GetCounts(made, nullptr, nullptr, nullptr, nullptr, &count);
  return count;
}

std::vector<std::string> Connection::discovered_servers() const {
  char** list = nullptr;
  int count = 0;
  check(natsConnection_GetDiscoveredServers(get(), &list, &count), "list the NATS servers");
  const Handle<char*, std::free> owner{list};
  std::vector<std::string> servers;
  for (char* url : std::span{list, static_cast<std::size_t>(count)})
    servers.emplace_back(Handle<char, std::free>{url}.get());
  return servers;
}

Subscription Connection::subscribe(const std::string& subject) {
  natsSubscription* subscription = nullptr;
  check(natsConnection_SubscribeSync(&subscription, get(), subject.c_str()), "subscribe in NATS");
  return adopt(subscription);
}

Subscription Connection::adopt(natsSubscription* subscription) {
  const std::scoped_lock lock{subscriptions_mutex_};
  subscriptions_.emplace_back(subscription);
  return Subscription{subscription};
}

Connection::Inbox Connection::borrow_inbox() {
  std::unique_lock lock{inbox_mutex_};
  if (inbox_ == nullptr) inbox_ = subscribe(inbox_prefix_ + '*').release();
  return {.lock = std::move(lock),
          .subject = inbox_prefix_ + std::to_string(++borrowings_),
          .answers = inbox_};
}

Message next_message(natsSubscription* subscription, Duration timeout) {
  natsMsg* message = nullptr;
  natsSubscription_NextMsg(&message, subscription, timeout.count());
  return Message{message};
}

std::optional<std::uint64_t> sequence_of(const Message& message) {
  const char* value = nullptr;
  if (natsMsgHeader_Get(message.get(), "Nats-Sequence", &value) != NATS_OK) return std::nullopt;
  return from_decimal<std::uint64_t>(value);
}

std::string reason_for(natsStatus status) {
  if (status == NATS_TIMEOUT) return "no answer came in time";
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  // Some failures set only the status.
  if (text == nullptr || *text == '\0' || last != status) return natsStatus_GetText(status);
  // It begins with the place in the library's source, as in "(js.c:512): ".
  constexpr std::string_view end_of_place = "): ";
  const std::string_view words{text};
  const auto place = words.find(end_of_place);
  return std::string{words.substr(place == std::string::npos ? 0 : place + end_of_place.size())};
}

}  // namespace meshledger::nats
