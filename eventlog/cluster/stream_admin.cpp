#include "eventlog/cluster/stream_admin.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/nats/connection.hpp"
#include "eventlog/cluster/nats/stream.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

constexpr std::int64_t usual_replicas = 3;

using StreamInfo = Handle<jsStreamInfo, jsStreamInfo_Destroy>;

struct Answer {
  StreamInfo info;
  jsErrCode code = nats::no_code;
  std::string error{};
};

/// Asks again while the servers are silent, have yet to elect a leader, or have a leader that has
/// yet to hear from the others.
Answer ask(const std::function<natsStatus(jsStreamInfo**, jsErrCode*)>& request, Duration timeout) {
  for (const auto deadline = Instant::clock::now() + timeout;;) {
    jsStreamInfo* info = nullptr;
    jsErrCode code = nats::no_code;
    const auto status = request(&info, &code);
    Answer answer{.info = StreamInfo{info}, .code = code};
    if (status == NATS_OK) return answer;
    answer.error =
        status == NATS_NO_RESPONDERS ? "JetStream is not enabled" : nats::reason_for(status);
    const bool may_pass =
        status == NATS_TIMEOUT || code == JSClusterNotAvailErr || code == JSClusterNoPeersErr;
    if (!may_pass || Instant::clock::now() >= deadline) return answer;
    std::this_thread::sleep_for(limits::cluster_retry_interval);
  }
}

Answer add_stream(const nats::Connection& connection, const std::string& name,
                  const std::string& subject, std::int64_t replicas, Duration timeout) {
  std::array subjects{subject.c_str()};
  const auto news_subject = Stream::news_subject_of(name);
  jsRePublish news{
      .Source = subject.c_str(), .Destination = news_subject.c_str(), .HeadersOnly = true};
  // The defaults keep every message in files, for ever.
  jsStreamConfig config{};
  jsStreamConfig_Init(&config);
  config.Name = name.c_str();
  config.Description = "A meshledger ledger. Nothing else may publish to it.";
  config.Subjects = subjects.data();
  config.SubjectsLen = subjects.size();
  config.Replicas = replicas;
  config.Discard = js_DiscardNew;
  config.DenyDelete = true;
  config.DenyPurge = true;
  config.AllowDirect = true;
  config.RePublish = &news;
  return ask(
      [&](jsStreamInfo** info, jsErrCode* code) {
        return js_AddStream(info, connection.jetstream(), &config, nullptr, code);
      },
      timeout);
}

Answer ask_for(const nats::Connection& connection, const std::string& name, Duration timeout) {
  return ask(
      [&](jsStreamInfo** info, jsErrCode* code) {
        return js_GetStreamInfo(info, connection.jetstream(), name.c_str(), nullptr, code);
      },
      timeout);
}

std::string subject_prefix_of(const std::string& stream) { return "meshledger." + stream + '.'; }

/// So that a process can start while the one server that was named is down.
StreamAddress widened(StreamAddress address, const nats::Connection& connection) {
  const auto host_start = [](const std::string& url) {
    return std::max(url.find("://") + 3, url.rfind('@') + 1);
  };
  const auto first = address.servers.front();
  for (const auto& other : connection.discovered_servers()) {
    auto url = first.substr(0, host_start(first)) + other.substr(host_start(other));
    if (std::ranges::count(address.servers, url) == 0) address.servers.push_back(std::move(url));
  }
  return address;
}

std::vector<StreamStatus::Server> servers_in(const jsClusterInfo* cluster) {
  if (cluster == nullptr || cluster->Name == nullptr) return {};
  std::vector<StreamStatus::Server> servers;
  if (cluster->Leader != nullptr)
    servers.push_back({.name = cluster->Leader, .is_leader = true, .is_current = true});
  for (const auto* peer :
       std::span{cluster->Replicas, static_cast<std::size_t>(cluster->ReplicasLen)})
    servers.push_back({.name = peer->Name, .is_current = peer->Current && !peer->Offline});
  return servers;
}

StreamStatus facts_in(const Answer& answer, const StreamAddress& address,
                      const nats::Connection& connection) {
  if (!answer.info) {
    throw Unreachable{
        fmt::format("the stream {} is unavailable: {}", address.stream, answer.error)};
  }
  const auto& config = *answer.info->Config;
  const std::string subject = config.SubjectsLen == 1 ? *config.Subjects : "";
  const auto prefix = subject_prefix_of(address.stream);
  const auto rest = subject.starts_with(prefix) ? subject.substr(prefix.size()) : "";
  const auto initial_end = from_decimal<std::uint64_t>(rest.substr(0, rest.find('.')));
  if (!initial_end) {
    throw std::runtime_error{fmt::format(
        "the stream {} was not created by meshledger; name another with --stream", address.stream)};
  }
  return {.subject = subject,
          .initial_end = {*initial_end},
          .last_sequence = answer.info->State.LastSeq,
          .replicas = config.Replicas,
          .servers = servers_in(answer.info->Cluster),
          .address = widened(address, connection)};
}

}  // namespace

StreamStatus create_stream(const StreamAddress& address, Position end, const Digest& root,
                           std::optional<std::int64_t> replicas, Duration timeout) {
  const nats::Connection connection{address};
  const auto& name = address.stream;
  // With the root in it, no replica can ever publish into a later stream of the same name.
  const auto subject = fmt::format("{}{}.{}", subject_prefix_of(name), end.index, root.hex());
  auto answer = ask_for(connection, name, timeout);
  if (answer.code == JSStreamNotFoundErr) {
    answer = add_stream(connection, name, subject, replicas.value_or(usual_replicas), timeout);
    if (answer.code == JSStreamReplicasNotSupportedErr && !replicas)
      answer = add_stream(connection, name, subject, 1, timeout);
    if (answer.code == JSClusterNoPeersErr || answer.code == JSInsufficientResourcesErr)
      answer.error += "; start all its servers, or ask for fewer with --replicas";
  }
  auto facts = facts_in(answer, address, connection);
  if (facts.subject != subject) {
    throw std::runtime_error{
        fmt::format("the stream {} has a ledger already, or an earlier state of this one; `cluster "
                    "join` it with an empty ledger, or name another with --stream",
                    name)};
  }
  return facts;
}

StreamStatus look_up_stream(const StreamAddress& address, Duration timeout) {
  const nats::Connection connection{address};
  const auto answer = ask_for(connection, address.stream, timeout);
  if (answer.code == JSStreamNotFoundErr) {
    throw std::runtime_error{
        fmt::format("there is no stream {}; `cluster create` makes it", address.stream)};
  }
  return facts_in(answer, address, connection);
}

}  // namespace meshledger::eventlog
