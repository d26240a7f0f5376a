#include "workers/runtimes/claude_dialog.hpp"

namespace meshledger::workers::claude {
namespace {

constexpr std::string_view baseline_id = "baseline";

class UsageDialog : public Dialog {
 public:
  explicit UsageDialog(const std::string& prompt) {
    // A resumed session's totals go on from what Claude Code saved, which only it knows.
    request(baseline_id, object_of({{"subtype", "get_usage"}, {"skip_behaviors", true}}));
    send(object_of(
        {{"type", "user"}, {"message", object_of({{"role", "user"}, {"content", prompt}})}}));
  }

  void hear(const Json& event, WorkerOutput& worker_output) override {
    const auto& type = member_of(event, "type");
    if (type == "control_response") take_answer(member_of(event, "response"), worker_output);
    if (type == "assistant") {
      worker_output.has_finished = false;
      // The message's cost is added a moment after its last block.
      is_behind_ = true;
      ask_at_ = Instant::clock::now() + limits::charge_interval;
    }
    if (type == "user" && is_behind_) ask_at_ = Instant::clock::now();
    note_progress(event);
    end_if_idle();
  }

  void poll(WorkerOutput& /*worker_output*/) override {
    end_if_idle();
    if (is_over || Instant::clock::now() < ask_at_) return;
    ask_at_ = Instant::max();
    // Detached, it keeps no later message waiting while it looks up a plan's limits.
    request(fmt::format("usage-{}", ++requests_),
            object_of({{"subtype", "get_usage"}, {"skip_behaviors", true}, {"detached", true}}));
  }

  void interrupt() override {
    request("interrupt", object_of({{"subtype", "interrupt"}}));
    may_wake_until_ = {};
  }

 private:
  void request(std::string_view id, JsonObject body) {
    send(
        object_of({{"type", "control_request"}, {"request_id", id}, {"request", std::move(body)}}));
  }

  /// A command or a subagent in the background wakes the session again when it ends, also after
  /// a result.
  void note_progress(const Json& event) {
    // As long as Claude Code waits for them when its input is closed.
    constexpr std::chrono::minutes longest_background_task{10};
    constexpr std::chrono::seconds time_to_wake{2};
    const auto& subtype = member_of(event, "subtype");
    if (member_of(event, "type") == "result") has_result_ = true;
    if (subtype == "session_state_changed") is_busy_ = member_of(event, "state") != "idle";
    if (subtype == "background_tasks_changed") {
      const bool has_tasks = !items_in(member_of(event, "tasks")).empty();
      may_wake_until_ =
          Instant::clock::now() + (has_tasks ? longest_background_task : time_to_wake);
    }
  }

  void end_if_idle() {
    is_over = has_result_ && !is_busy_ && Instant::clock::now() >= may_wake_until_;
  }

  void take_answer(const Json& answer, WorkerOutput& worker_output) {
    const auto& session = member_at(answer, {"response", "session"});
    const auto totals =
        totals_in(member_of(session, "model_usage"), member_of(session, "total_cost_usd"));
    if (member_of(answer, "request_id") == baseline_id) {
      worker_output.meter.set_baseline(totals);
      worker_output.meter.go_by_totals_alone();
      if (!session.is_object())
        worker_output.breach =
            "cannot be held to its budget, as this Claude Code is too old to tell its usage";
    } else if (session.is_object()) {
      if (sum_of(totals) != sum_of(totals_)) is_behind_ = false;
      worker_output.meter.set_totals(totals);
    }
    if (session.is_object()) totals_ = totals;
  }

  UsageByModel totals_;
  /// A message has come that the totals did not yet hold.
  bool is_behind_ = false;
  Instant ask_at_ = Instant::max();
  std::size_t requests_ = 0;
  bool is_busy_ = false;
  bool has_result_ = false;
  Instant may_wake_until_;
};

}  // namespace

UsageByModel totals_in(const Json& models, const Json& dollars) {
  UsageByModel totals;
  for (const auto& [model, total] : members_in(models)) {
    const auto& read = member_of(total, "cacheReadInputTokens");
    const auto& written = member_of(total, "cacheCreationInputTokens");
    totals[model] =
        UsageReport{.input = {member_of(total, "inputTokens"), read, written},
                    .cache_read = read,
                    .cache_write = written,
                    .output = {member_of(total, "outputTokens")},
                    .dollars = models.size() == 1 ? dollars : member_of(total, "costUSD")}
            .usage();
  }
  return totals;
}

std::unique_ptr<Dialog> open_dialog(const std::string& prompt) {
  return std::make_unique<UsageDialog>(prompt);
}

}  // namespace meshledger::workers::claude
