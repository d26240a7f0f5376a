#include "bridges/a2a/outbound/delegate.hpp"

#include <thread>

#include "bridges/a2a/outbound/client.hpp"
#include "bridges/a2a/outbound/remote_task.hpp"
#include "eventlog/cluster/errors.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/runs/delegations.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/run_folder.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::a2a {
namespace {

using enum DelegationStage;

/// The task has ended here, or its time is up.
struct DelegationEnded : std::exception {};

class Delegate {
 public:
  Delegate(eventlog::Log& log, const workers::Dispatcher& dispatcher,
           const Environment& environment, DelegationMoved delegation)
      : log_{log},
        dispatcher_{dispatcher},
        environment_{environment},
        delegation_{std::move(delegation)} {}

  void run() {
    log_.follow_stream();
    try {
      if (!mesh::is_final(delegation_.stage)) follow_to_end();
    } catch (const NewerLedger&) {
      save_first_answer();
      throw;
    }
    dispatcher_.advance();
  }

 private:
  void follow_to_end() {
    try {
      pursue();
      mesh::conclude(log_, delegation_, ended, last_word());
    } catch (const DelegationEnded&) {
      withdraw();
    } catch (const NewerLedger&) {
      throw;
    } catch (const eventlog::ClusterFailure&) {
      throw;  // It is no fault of the task's, which the next delegate takes up.
    } catch (const std::exception& failure) {
      const auto kind =
          delegation_.stage == accepted ? FailureKind::child_error : FailureKind::launch_failed;
      relay(mesh::failure_of(kind, masker_(failure.what())));
      withdraw();
    }
  }

  Path answer_file() const { return workers::answer_file_of(log_.folder(), delegation_); }

  /// The first answer has the remote task's id, or the whole result, and cannot be asked for again.
  void save_first_answer() {
    if (delegation_.stage != sending || first_answer_.is_null()) return;
    masker_.mask_within(first_answer_);
    replace_file(answer_file(), to_text(first_answer_));
  }

  /// Returns whether a delegate of an earlier release had saved one.
  bool take_saved_answer() {
    if (!exists(answer_file())) return false;
    const auto answer = parse_json(read_file(answer_file(), SIZE_MAX));
    std::filesystem::remove(answer_file());
    if (answer) take_news(*answer);
    return delegation_.stage == accepted || remote_.has_ended();
  }

  void take_news(const Json& news) {
    if (delegation_.stage == sending) first_answer_ = news;
    remote_.apply_update(news);
    take_note();
  }

  /// Returns once the remote task has ended.
  void pursue() {
    if (delegation_.stage == queued) {
      configure();
      send();
    } else {
      await_configuration();
      if (delegation_.stage == sending && !take_saved_answer())
        recover("its delegate was killed as it sent the task");
    }
    for (auto pause = limits::first_remote_poll; !remote_.has_ended(); pause = longer_than(pause)) {
      rest(pause);
      poll();
    }
  }

  mesh::Task task() const {
    return mesh::Task::known(mesh::History{log_.read()}, delegation_.task, Reading::with_text);
  }

  void configure() {
    auto agent = remote_agent(environment_, task().terms.assignee.value_or(AgentId{}).str());
    if (delegation_.origin && delegation_.origin != agent.card.origin()) {
      throw std::invalid_argument{fmt::format(
          "the task went to {}, which is no longer its agent's address", *delegation_.origin)};
    }
    auto secrets = workers::secrets_in(environment_);
    for (auto& token : workers::spellings_of(agent.token.value_or("")))
      secrets.push_back({.text = std::move(token)});
    masker_ = workers::SecretMasker{std::move(secrets)};
    agent_ = std::move(agent);
  }

  /// Work that is under way is not given up for a slip in a file, which can be mended.
  void await_configuration() {
    for (auto pause = limits::first_remote_poll;; pause = longer_than(pause)) {
      try {
        configure();
        return;
      } catch (const std::logic_error& fault) {
        report_progress(fault.what());
      } catch (const std::system_error& fault) {
        report_progress(fault.what());
      }
      rest(pause);
    }
  }

  const Client& client() {
    return client_ ? *client_ : client_.emplace(agent_, [this] { on_wait(); });
  }

  /// From sending until the remote id is known it holds on, or nothing could be cancelled.
  void on_wait() const {
    if (Instant::clock::now() < holds_on_until_) return;
    const auto log = log_.read();
    if (!mesh::is_wanted({.history = mesh::History{log}, .caller = {}, .now = log_.now()},
                         delegation_))
      throw DelegationEnded{};
  }

  void hold_on() { holds_on_until_ = Instant::clock::now() + limits::remote_timeout; }

  void rest(Duration pause) const {
    for (const auto end = Instant::clock::now() + pause; Instant::clock::now() < end;) {
      on_wait();
      std::this_thread::sleep_until(
          std::min(end, Instant::clock::now() + limits::delegate_poll_interval));
    }
  }

  static Duration longer_than(Duration pause) {
    return std::min(2 * pause, limits::longest_remote_poll);
  }

  void move_to(const DelegationMoved& next) {
    log_.transact([&next](eventlog::Batch& batch) {
      if (!mesh::execute(batch, {.actor = Actor::system()},
                         mesh::rule_for(mesh::MoveDelegation{next})))
        throw DelegationEnded{};
    });
    delegation_ = next;
  }

  void send() {
    const auto operation = client().streams() ? Operation::stream : Operation::send;
    auto next = delegation_;
    next.stage = sending;
    next.origin = agent_.card.origin();
    move_to(next);
    hold_on();
    try {
      client().call(operation, request_for(task(), message_id_of(delegation_)),
                    [this](const Json& news) {
                      take_news(news);
                      return !remote_.has_ended();
                    });
    } catch (const http::NetworkFailure& failure) {
      // A task outlives its stream, so once it has an id it is polled.
      if (delegation_.stage != accepted) recover(failure.what());
    }
    if (delegation_.stage != accepted && !remote_.has_ended())
      throw RemoteError{"the remote agent answered with neither a task nor a message"};
  }

  /// The request may or may not have arrived. Sending it again could have it done twice.
  void recover(std::string_view mishap) {
    const auto is_ours = [id = message_id_of(delegation_)](const Json& message) {
      return text_in(member_of(message, "messageId")) == id;
    };
    hold_on();
    std::string obstacle = "it is not among the remote agent's latest tasks";
    try {
      const auto listed = client().call(Operation::list, {});
      for (const auto& each : items_in(member_of(listed, "tasks"))) {
        if (!std::ranges::any_of(items_in(member_of(each, "history")), is_ours)) continue;
        // A list leaves out artifacts, so only the id is taken from it.
        accept(std::string{text_in(member_of(each, "id"))});
        return;
      }
    } catch (const RemoteError& error) {
      obstacle = error.what();
    } catch (const http::NetworkFailure& failure) {
      obstacle = failure.what();
    }
    throw RemoteError{fmt::format("{}, and {}. It was not sent again", mishap, obstacle)};
  }

  JsonObject naming_task() const { return object_of({{"id", delegation_.remote_task}}); }

  void poll() {
    try {
      remote_.apply_task(client().call(Operation::get, naming_task()));
      take_note();
    } catch (const RemoteError& error) {
      if (error.reason == errors::task_not_found) throw;
      report_progress(fmt::format("a poll failed: {}", error.what()));
    } catch (const http::NetworkFailure& failure) {
      report_progress(fmt::format("a poll failed: {}", failure.what()));
    }
  }

  void accept(std::string remote_task) {
    auto next = delegation_;
    next.stage = accepted;
    next.remote_task = std::move(remote_task);
    move_to(next);
    holds_on_until_ = {};
  }

  std::string remote_words() const {
    return first_characters(masker_(remote_.words()), limits::remote_result_characters);
  }

  void take_note() {
    if (delegation_.stage == sending && !remote_.id().empty()) accept(remote_.id());
    if (remote_.has_ended()) return;
    const auto words = remote_words();
    if (remote_.state() == states::input_required || remote_.state() == states::auth_required) {
      report_progress(fmt::format("{}: {}", remote_.state(), words));
    } else if (!words.empty() && Instant::clock::now() >= quiet_until_) {
      report_progress(words);
    }
  }

  void report_progress(const std::string& note) {
    if (std::exchange(last_note_, note) == note) return;
    // Some agents stream a status for each word that they write.
    quiet_until_ = Instant::clock::now() + limits::wait_tick;
    relay({.task = {}, .agent = {}, .note = Text::salted(masker_(note))});
  }

  void relay(const TaskReported& word) const {
    log_.transact([&](eventlog::Batch& batch) { mesh::relay(batch, delegation_, word); });
  }

  TaskReported last_word() const {
    const auto words = remote_words();
    if (remote_.state() == states::completed)
      return {.task = {}, .agent = {}, .report = TaskReport{.summary = Text::salted(words)}};
    auto kind = FailureKind::child_error;
    if (remote_.state() == states::canceled) kind = FailureKind::cancelled;
    if (remote_.state() == states::rejected) kind = FailureKind::refusal;
    return mesh::failure_of(kind,
                            words.empty() ? "the remote task ended as " + remote_.state() : words);
  }

  /// What follows from the task's end here is not kept waiting for the remote agent.
  void withdraw() {
    dispatcher_.advance();
    mesh::conclude(log_, delegation_, pass_cancellation_on(), std::nullopt);
  }

  DelegationStage pass_cancellation_on() {
    if (delegation_.stage == queued) return cancelled;
    if (!delegation_.remote_task || agent_.card.origin() != delegation_.origin) return abandoned;
    auto pause = limits::first_remote_poll;
    for (int tries = 0; tries < limits::remote_cancel_tries; ++tries, pause = longer_than(pause)) {
      hold_on();
      try {
        client().call(Operation::cancel, naming_task());
        return cancelled;
      } catch (const RemoteError& error) {
        if (error.reason) return abandoned;
        std::this_thread::sleep_for(pause);
      } catch (const std::exception&) {
        std::this_thread::sleep_for(pause);
      }
    }
    return abandoned;
  }

  eventlog::Log& log_;
  const workers::Dispatcher& dispatcher_;
  const Environment& environment_;
  DelegationMoved delegation_;

  RemoteAgent agent_;
  /// A remote agent may quote its token, which must not come into the log.
  workers::SecretMasker masker_;
  std::optional<Client> client_;
  RemoteTask remote_;
  Json first_answer_;
  std::string last_note_;
  Instant quiet_until_;
  Instant holds_on_until_;
};

}  // namespace

void delegate(eventlog::Log& log, const workers::Dispatcher& dispatcher,
              const Environment& environment, const DelegationMoved& delegation) {
  Delegate{log, dispatcher, environment, delegation}.run();
}

}  // namespace meshledger::a2a
