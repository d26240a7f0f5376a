#include "workers/supervision/run.hpp"

#include <csignal>
#include <stdexcept>

#include "schema/limits.hpp"
#include "workers/dispatch/process_tree.hpp"
#include "workers/output/output_parser.hpp"
#include "workers/output/stream_order.hpp"
#include "workers/supervision/capture.hpp"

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

/// Returns whether either stream had anything. Two pipes cannot tell which was written to first, so
/// an error is read first and kept second: it then follows all the output that came before it.
bool drain(Capture& output, Capture& errors) {
  const auto error_bytes = errors.read();
  const auto output_bytes = output.read();
  output.accept(output_bytes);
  errors.accept(error_bytes);
  return !output_bytes.empty() || !error_bytes.empty();
}

void drain_rest(Capture& output, Capture& errors) {
  // A writer that could not be killed must not keep us here. No pipe holds more than this.
  constexpr int most_reads = 64;
  for (int reads = 0; reads < most_reads && drain(output, errors); ++reads) {
  }
}

}  // namespace

Run run_worker(Invocation worker, const Runtime& runtime, const Assignment& assignment,
               Watch& watch, const std::function<void(int pid, const WorkerOutput&)>& on_news,
               const WorkerOutput::ToolListener& on_tool) {
  Run run{.worker_output = {.note_tool = on_tool}};
  OutputParser parser{runtime, run.worker_output};
  StreamMarker marker{assignment.folder};
  Capture output{assignment.folder.output(), assignment.masker(), [&](std::string_view bytes) {
                   marker.before_output();
                   parser.parse_output(bytes);
                 }};
  Capture errors{assignment.folder.errors(), assignment.masker(),
                 [&](std::string_view bytes) { parser.parse_errors(bytes); }};
  const auto listen = [&](Instant until) {
    watch.wait(until, output.descriptor(), errors.descriptor());
    if (drain(output, errors)) watch.note_activity();
  };
  {
    worker.descriptors.insert(worker.descriptors.end(),
                              {output.writer().number(), errors.writer().number()});
    ProcessTree tree{worker, assignment.ledger};
    output.writer() = {};
    errors.writer() = {};
    watch.note_activity();
    on_news(tree.root(), run.worker_output);
    for (bool has_session = false; !tree.exit_status() && !watch.stop();) {
      listen(Instant::max());
      if (run.worker_output.session && !std::exchange(has_session, true))
        on_news(tree.root(), run.worker_output);
    }
    run.exit_status = tree.exit_status();
    if (!run.exit_status) run.stop = watch.stop();
    terminate_worker(tree, listen);
  }
  drain_rest(output, errors);
  run.output = output.finish();
  errors.finish();
  parser.finish();
  for (const auto& loss : {output.loss(), errors.loss()}) {
    if (loss)
      run.worker_output.warn("OUTPUT_DROPPED",
                             "the end of the worker's output was not kept: " + *loss);
  }
  return run;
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
