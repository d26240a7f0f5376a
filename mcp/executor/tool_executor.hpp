#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "mcp/executor/jobs.hpp"
#include "mcp/executor/pending_calls.hpp"

namespace meshledger::mcp {

/// Serves tool calls for one thread, whatever their transport. Commands that are submitted
/// together share one commit, with one signature for each agent's mail, and none is answered before
/// it. A failure of the machine becomes the reply; only NewerLedger is also thrown on, to end the
/// process.
class ToolExecutor {
 public:
  explicit ToolExecutor(Services services) : services_{std::move(services)} {}

  void submit(Request request);

  /// While this is true the executor holds the ledger's write lock, so commit before any wait.
  bool is_writing() const { return batch_.has_value(); }
  /// Whether the lock has been held for as long as it may.
  bool is_commit_due() const;
  /// Makes the commands so far durable, and answers them.
  void commit();

  /// The same, and then has the log take in what other hosts have written. Reads come after this.
  void catch_up();

  AfterReply after_reply();
  /// Does what was left until the replies were out.
  void follow_up();

  /// Whether this executor has written events that the projections may lack.
  bool has_projection_work() const { return has_projection_work_; }
  /// Projects some of them, for the sake of outside SQLite clients and of the next query.
  void project_some();

  /// How long the thread may wait for requests. Projecting waits for a pause in those, then goes
  /// on, `is_idle`, until the next request.
  Duration poll_timeout(bool is_idle) const;
  /// Does a chore, or the lesser one of indexing words for the sake of the next search.
  void use_idle_time();

  const Services& services() const { return services_; }
  Jobs& jobs() { return jobs_; }
  PendingCalls& pending_calls() { return pending_calls_; }

  /// Submits one request and sees it through.
  Answer call(const Tool& tool, Json arguments);
  /// The same for a rule that only the command line offers, such as a person's vote. Returns the
  /// rule's events. The caller is `signer`, as in a Request, or else whoever the keyring says.
  Outcome<std::vector<Event>> call(const mesh::Rule& rule, const std::optional<Signer>& signer);

 private:
  struct Uncommitted {
    Request request;
    const Command* command = nullptr;
    Command::Decide rule;
    /// Before names were resolved. Only a replica decides twice, and keeps them.
    Json original_arguments{};
    Result result{};
    std::function<void()> on_commit{};
    std::vector<Path> staged_paths{};
    /// Where its events begin, and if there is an agent's mail among them, what is to sign that.
    Position start{};
    std::optional<mesh::MailKey> mail_key{};
  };

  const Services& services_for(const Request& request) const {
    return request.services == nullptr ? services_ : *request.services;
  }

  void dispatch(Request& request);
  Outcome<Call> open_call(Request& request, const eventlog::Snapshot& log);
  void serve(Request& request, const Query& query);
  void serve(Request& request, const Job& job);
  void serve(Request& request, const Advice& advice);
  Job::Work counted_pass(const Job& job, const mesh::Scope& scope, const Request& request);
  void start_job(const Request& request, const Job::Work& work);
  void deliver(Request& request, Result result);

  // The rest are in shared_commit.cpp.
  void serve(Request& request, const Command& command);
  void decide(Uncommitted& entry, eventlog::Batch& batch);
  void decide_again(eventlog::Batch& batch);
  Result execute(Uncommitted& entry, Call& call, eventlog::Batch& batch);
  void sign_mail(eventlog::Batch& batch);
  void commit(eventlog::Batch& batch);
  void abandon_batch(const Refusal& failure);

  Services services_;
  std::optional<eventlog::Batch> batch_;
  Instant locked_at_;
  std::vector<Uncommitted> uncommitted_;
  std::vector<std::function<void()>> follow_ups_;
  bool has_projection_work_ = false;
  bool has_words_to_index_ = false;
  PendingCalls pending_calls_{services_};
  Jobs jobs_;
};

}  // namespace meshledger::mcp
