#pragma once

#include <map>

#include "mesh/core/requests.hpp"
#include "mesh/messages/rules.hpp"
#include "projections/store/store.hpp"

namespace meshledger {

inline constexpr std::int64_t batch_size = 1000;
inline constexpr std::int64_t window_rows = 100;
inline constexpr std::size_t payload_bytes = 200;

/// Messages among 100 agents, caught up, ending with 10 for "probe" and 100 in one millisecond.
class FilledLedger {
 public:
  explicit FilledLedger(std::int64_t messages) {
    for (std::int64_t sent = 0; sent < messages; sent += batch_size) send(batch_size);
    send(10, "probe");
    send(window_rows);
    while (store.advance()) {
    }
  }

  /// For the benchmarks that leave the log as it is.
  static FilledLedger& shared(std::int64_t messages) {
    static std::map<std::int64_t, FilledLedger> ledgers;
    return ledgers.try_emplace(messages, messages).first->second;
  }

  /// In one commit, a millisecond after the last.
  void send(std::int64_t count, const std::optional<std::string>& recipient = std::nullopt) {
    now += std::chrono::milliseconds{1};
    auto batch = log.write();
    for (std::int64_t index = 0; index < count; ++index) {
      const mesh::Send command{
          .message = MessageId::fresh(),
          .fleet = FleetId{"fleet"},
          .sender = AgentId{"lead"},
          .recipient = AgentId{recipient.value_or(fmt::format("agent-{}", index % 100))},
          .payload = Text::salted(std::string(payload_bytes, 'x'))};
      if (!mesh::execute(batch, {.actor = Actor::the_operator()}, mesh::rule_for(command))) {
        throw std::logic_error{"a message was refused"};
      }
    }
    std::move(batch).commit();
  }

  TemporaryFolder folder;
  Time now = system_time();
  eventlog::Log log{folder.path(), eventlog::Access::write, mesh::indexer(),
                    [this] { return now; }};
  projections::Store store{log,
                           [](const std::string& warning) { throw std::runtime_error{warning}; }};
};

}  // namespace meshledger
