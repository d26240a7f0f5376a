#include "workers/supervision/run.hpp"

#include <csignal>
#include <stdexcept>

#include "schema/limits.hpp"
#include "workers/acp/intake.hpp"
#include "workers/dispatch/process_tree.hpp"
#include "workers/dispatch/stuck_mark.hpp"
#include "workers/output/output_parser.hpp"
#include "workers/output/stream_order.hpp"
#include "workers/supervision/capture.hpp"
#include "workers/supervision/worker_input.hpp"

namespace meshledger::workers {
namespace {

/// Asks what is left of the tree to end, and gives it time to. Its destructor does not ask.
void terminate_worker(ProcessTree& tree, const std::function<void(Instant)>& wait) {
  constexpr Duration between_looks{20};
  const auto deadline = Instant::clock::now() + limits::stop_grace;
  for (int signal = SIGTERM; Instant::clock::now() < deadline && tree.signal(signal); signal = 0) {
    wait(Instant::clock::now() + between_looks);
  }
}

class WorkerRun {
 public:
  WorkerRun(RunOrder order, const Assignment& assignment, Watch& watch, BudgetGuard& guard)
      : order_{std::move(order)},
        assignment_{assignment},
        watch_{watch},
        guard_{guard},
        run_{.worker_output = {.note_tool = order_.on_tool}} {
    if (order_.runtime.usage_poll != nullptr)
      poll_usage_ = order_.runtime.usage_poll(order_.launch);
    told().meter.set_baseline(order_.launch.earlier_usage);
    if (order_.runtime.speaks_acp) pieces_.emplace(assignment.masker());
  }

  Run run() && {
    auto& worker = order_.worker;
    worker.descriptors = {input_.reader().number(), output_.writer().number(),
                          errors_.writer().number()};
    {
      ProcessTree tree{worker, assignment_.ledger};
      input_.reader() = {};
      output_.writer() = {};
      errors_.writer() = {};
      watch_.note_activity();
      follow(tree);
      end(tree);
    }
    finish();
    return std::move(run_);
  }

 private:
  WorkerOutput& told() { return run_.worker_output; }
  bool is_dialog_over() const { return dialog_ && dialog_->is_over; }

  void follow(ProcessTree& tree) {
    order_.on_news(tree.root(), told());
    for (bool has_session = false;
         !tree.exit_status() && !watch_.stop() && !told().breach && !is_dialog_over();) {
      guard_.charge_when_due();
      listen(Instant::max());
      if (told().session && !std::exchange(has_session, true)) order_.on_news(tree.root(), told());
      if (dialog_) dialog_->poll(told());
      mark_if_stuck();
      count_usage();
      if (auto stop = guard_.exhaustion(); stop && !may_exit_by_itself())
        watch_.stop_for(*std::move(stop));
    }
    run_.exit_status = tree.exit_status();
    if (!run_.exit_status) run_.stop = watch_.stop();
  }

  /// A model that has finished spends no more, and stopping its host would only lose the result.
  bool may_exit_by_itself() {
    const auto now = Instant::clock::now();
    exit_deadline_ = std::min(exit_deadline_, now + limits::exit_grace);
    return told().has_finished && now < exit_deadline_;
  }

  /// A host in a dialog is first given the time to end its turn, tell its usage and save its
  /// session.
  void end(ProcessTree& tree) {
    if (dialog_) {
      if (const auto request = dialog_->awaited(); request && (run_.stop || run_.exit_status))
        unanswered_ = *request;
      if (!dialog_->is_over) dialog_->interrupt();
      const auto deadline = Instant::clock::now() + limits::stop_grace;
      while (!tree.exit_status() && !told().breach && !(run_.stop && dialog_->is_over) &&
             Instant::clock::now() < deadline)
        listen(deadline);
    }
    terminate_worker(tree, [this](Instant until) { listen(until); });
  }

  void listen(Instant until) {
    constexpr Duration between_writes{2};
    const auto now = Instant::clock::now();
    if (input_.send()) until = std::min(until, now + between_writes);
    if (dialog_ || order_.runtime.reports_tokens)
      until = std::min(until, now + limits::usage_poll_interval);
    watch_.wait(until, output_.descriptor(), errors_.descriptor());
    if (drain()) watch_.note_activity();
  }

  /// Returns whether either stream had anything. Two pipes cannot tell which was written to first,
  /// so an error is read first and kept second: it then follows all the output that came before it.
  bool drain() {
    const auto error_bytes = errors_.read();
    const auto output_bytes = output_.read();
    if (pieces_ && !is_flooded_) {
      const auto flood = flood_.count(output_bytes + error_bytes);
      is_flooded_ = flood.has_value();
      if (!told().breach) told().breach = flood;
    }
    if (is_flooded_) return false;
    output_.accept(pieces_ ? pieces_->pass(output_bytes) : output_bytes);
    errors_.accept(error_bytes);
    return !output_bytes.empty() || !error_bytes.empty();
  }

  void count_usage() {
    if (poll_usage_) poll_usage_(told());
    guard_.count(order_.launch, told());
  }

  void mark_if_stuck() {
    auto call = told().stuck_on();
    if (call != stuck_on_) mark_stuck(assignment_.folder, stuck_on_ = std::move(call));
  }

  void finish() {
    // A writer that could not be killed must not keep us here. No pipe holds more than this.
    constexpr int most_reads = 64;
    for (int reads = 0; reads < most_reads && drain(); ++reads) {
    }
    if (pieces_ && !is_flooded_) output_.accept(pieces_->finish());
    run_.output = output_.finish();
    errors_.finish();
    parser_.finish();
    for (const auto& loss : {output_.loss(), errors_.loss()}) {
      if (loss)
        told().warn("OUTPUT_DROPPED", "the end of the worker's output was not kept: " + *loss);
    }
    explain_silence();
    count_usage();
    guard_.charge();
    if (const auto call = told().stuck_on())
      told().warn("STUCK", "it kept repeating a call that fails: " + *call);
    if (stuck_on_) mark_stuck(assignment_.folder, std::nullopt);
  }

  void explain_silence() {
    if (unanswered_.empty()) return;
    if (run_.stop) {
      told().remark("It had not answered " + unanswered_);
    } else if (!is_dialog_answered() && !told().breach) {
      told().breach = "ended without answering " + unanswered_;
    }
  }

  /// The last of its output may have been read only after it had exited.
  bool is_dialog_answered() { return told().has_finished || told().failure; }

  RunOrder order_;
  const Assignment& assignment_;
  Watch& watch_;
  BudgetGuard& guard_;
  Run run_;
  std::unique_ptr<Dialog> dialog_ =
      order_.runtime.open_dialog == nullptr
          ? nullptr
          : order_.runtime.open_dialog(order_.launch, order_.prompt, order_.ask);
  WorkerInput input_{order_.prompt, dialog_.get()};
  OutputParser parser_{order_.runtime, run_.worker_output, dialog_.get()};
  StreamMarker marker_{assignment_.folder};
  Capture output_{assignment_.folder.output(), assignment_.masker(),
                  [this](std::string_view bytes) {
                    marker_.before_output();
                    parser_.parse_output(bytes);
                  }};
  Capture errors_{assignment_.folder.errors(), assignment_.masker(),
                  [this](std::string_view bytes) { parser_.parse_errors(bytes); }};
  UsagePoll poll_usage_;
  std::optional<acp::PieceMasker> pieces_;
  acp::FloodDetector flood_;
  bool is_flooded_ = false;
  std::string unanswered_;
  std::optional<std::string> stuck_on_;
  Instant exit_deadline_ = Instant::max();
};

}  // namespace

Run run_worker(RunOrder order, const Assignment& assignment, Watch& watch, BudgetGuard& guard) {
  return WorkerRun{std::move(order), assignment, watch, guard}.run();
}

int run_step(const Invocation& step, const Assignment& assignment, Watch& watch) {
  ProcessTree tree{step, assignment.ledger};
  watch.note_activity();
  for (auto deadline = Instant::max(); Instant::clock::now() < deadline; watch.wait(deadline)) {
    if (const auto status = tree.exit_status()) return *status;
    if (watch.stop()) deadline = std::min(deadline, Instant::clock::now() + limits::stop_grace);
  }
  terminate_worker(tree, [&](Instant until) { watch.wait(until); });
  throw std::runtime_error{fmt::format("{} was stopped", step.program.filename().string())};
}

}  // namespace meshledger::workers
