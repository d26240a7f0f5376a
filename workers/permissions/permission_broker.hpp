#pragma once

#include <optional>

#include "platform/os/reporting.hpp"
#include "workers/permissions/coverage.hpp"
#include "workers/supervision/watch.hpp"

namespace meshledger::workers {

/// Answers a host's requests for permission, from the worker's access or by asking the operator,
/// and records each answer before the host gets it. What cannot be recorded is denied.
class PermissionBroker {
 public:
  /// All must outlive it. `report` is told of each question and answer, for the worker's log.
  PermissionBroker(eventlog::Log& log, const Assignment& assignment, const Path& directory,
                   Duration timeout, Watch& watch, const Warn& report);

  /// A PermissionAsker.
  std::optional<bool> decide(const PermissionRequest& request);
  /// Closes a question that is still open when the worker has ended.
  void withdraw();

 private:
  struct Question {
    MessageId message;
    std::string words;
    Instant deadline;
  };

  std::optional<bool> answer_to(const PermissionRequest& request);
  void ask_operator(const std::string& words);
  std::optional<bool> operators_answer(const MessageId& question) const;
  bool settle(const std::string& words, bool is_allowed, PermissionGround ground);

  eventlog::Log& log_;
  const Assignment& assignment_;
  Confines confines_;
  /// Zero once a question has gone unanswered: nobody is there, so later ones do not wait.
  Duration timeout_;
  Watch& watch_;
  const Warn& report_;
  std::optional<Question> question_;
};

}  // namespace meshledger::workers
