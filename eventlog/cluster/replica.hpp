#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "eventlog/cluster/feed.hpp"

namespace meshledger::eventlog {

/// What a Log is besides when it is bound to a stream. Log says what each operation promises.
class Replica {
 public:
  Replica(Log& log, const Binding& binding)
      : log_{log}, timeout_{binding.timeout}, stream_{binding.address, binding.subject} {}

  void commit(Batch batch, const Decide& decide_again);
  void refresh();
  std::optional<std::string> staleness() const;
  void follow_stream();

 private:
  void track(const std::stop_token& stop);
  void on_message(std::optional<Sequence> news);
  void note(std::optional<std::string> error);

  Log& log_;
  Duration timeout_;
  Stream stream_;
  Feed feed_{log_, stream_};
  mutable std::mutex mutex_;
  std::optional<std::string> error_;
  std::jthread tracker_;
};

}  // namespace meshledger::eventlog
