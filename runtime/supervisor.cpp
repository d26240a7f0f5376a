#include "runtime/supervisor.hpp"

#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "inspect/unicode.hpp"
#include "mesh/fleets/rules.hpp"
#include "mesh/requests.hpp"
#include "runtime/attempt_folder.hpp"
#include "runtime/result_file.hpp"
#include "runtime/runtime.hpp"
#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

mesh::Recruit recruit_of(const eventlog::Log& log, const AttemptId& attempt) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto started = history.last(mesh::keys::attempt(attempt));
  if (!started) throw std::runtime_error{fmt::format("the log has no attempt {}", attempt)};
  return {.agent = history.known(mesh::keys::agent(started->agent), Reading::with_text),
          .attempt = *started};
}

/// Input that ends after `text`. Unlike a pipe, it cannot block us if the worker does not read.
Descriptor input_of(std::string_view text) {
  Descriptor file{memfd_create("prompt", MFD_CLOEXEC)};
  if (file.number() < 0) throw_errno("cannot hold the prompt");
  file.write(text);
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

AttemptEnded failure_of(const AttemptStarted& started, std::string reason) {
  return {.attempt = started.attempt,
          .agent = started.agent,
          .status = AgentStatus::failed,
          .error = Text::seal(as_utf8(std::move(reason)))};
}

/// A worker is complete only on a clean exit, with an answer and a result file that says done.
AttemptEnded judge(const mesh::Recruit& recruit, const AttemptFolder& folder,
                   const std::optional<std::string>& bad_exit) {
  const auto output = as_utf8(read_file(folder.output(), limits::output_bytes));
  const auto declared =
      read_result_file(folder.result(), recruit.attempt.directory, recruit.agent.expects_artifact);

  AttemptEnded ending{.attempt = recruit.attempt.attempt,
                      .agent = recruit.agent.agent,
                      .status = AgentStatus::complete};
  if (bad_exit) {
    ending = failure_of(recruit.attempt,
                        fmt::format("the worker {}; see {}", *bad_exit, folder.errors().string()));
  } else if (declared.contract != ResultContract::ok) {
    ending = failure_of(recruit.attempt, declared.complaint);
  } else if (is_blank(output)) {
    ending = failure_of(recruit.attempt, "the worker gave no answer");
  }
  ending.result_contract = declared.contract;
  if (!output.empty()) ending.output = Text::seal(output);
  return ending;
}

AttemptEnded run(eventlog::Log& log, const mesh::Recruit& recruit, Invocation worker) {
  const auto& [agent, started] = recruit;
  if (agent.model || agent.agent_file) {
    return failure_of(
        started, fmt::format("the runtime {} takes no 'model' and no 'agent'", started.runtime));
  }
  const AttemptFolder folder{log.folder(), started.attempt};
  try {
    const auto input = input_of(agent.prompt.content());
    const auto output = Descriptor::open(folder.output(), O_WRONLY | O_CREAT | O_TRUNC);
    worker.descriptors = {input.number(), output.number(), STDERR_FILENO};
    worker.directory = started.directory;
    worker.environment.push_back(
        fmt::format("{}={}", variables::result_path, folder.result().string()));

    Process process{worker};
    mesh::record(log,
                 mesh::RecordLaunch{
                     {.attempt = started.attempt, .agent = agent.agent, .pid = process.pid()}});
    return judge(recruit, folder, process.wait());
  } catch (const std::system_error& failure) {
    return failure_of(started, failure.what());
  }
}

}  // namespace

void supervise(eventlog::Log& log, const AttemptId& attempt, Invocation worker,
               const std::optional<std::string>& token) {
  if (token) {
    worker.environment = {fmt::format("{}={}", variables::token, *token),
                          fmt::format("{}={}", variables::ledger, log.folder().string())};
  }
  mesh::record(log, mesh::EndAttempt{run(log, recruit_of(log, attempt), std::move(worker))});
}

}  // namespace meshledger::runtime
