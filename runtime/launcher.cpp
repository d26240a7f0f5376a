#include "runtime/launcher.hpp"

#include <system_error>

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include "mesh/fleets/rules.hpp"
#include "mesh/requests.hpp"
#include "runtime/process.hpp"

namespace meshledger::runtime {
namespace {

std::string host_name() {
  utsname system{};
  uname(&system);
  return std::data(system.nodename);
}

}  // namespace

PreparedAttempt::PreparedAttempt(const Path& ledger, const AgentId& agent, Runtime runtime,
                                 const Path& directory)
    : runtime_{std::move(runtime)},
      secret_{SecretKey::generate()},
      event_{.attempt = AttemptId::fresh(),
             .agent = agent,
             .runtime = runtime_.id,
             .host = host_name(),
             .directory = directory.string(),
             .key = secret_.public_key()},
      folder_{ledger, event_.attempt} {
  create_private_folder(folder_.path);
  lock_.emplace(Descriptor::open(folder_.lock(), O_RDONLY | O_CREAT), FileLock::Mode::exclusive);
}

PreparedAttempt::~PreparedAttempt() {
  std::error_code ignored;
  if (lock_) std::filesystem::remove_all(folder_.path, ignored);
}

Launcher::Launcher(eventlog::Log& log, Path supervisor, std::vector<Runtime> runtimes)
    : log_{log}, supervisor_{std::move(supervisor)}, runtimes_{std::move(runtimes)} {}

Outcome<Runtime> Launcher::runtime_named(const std::optional<std::string>& id) const {
  std::vector<std::string_view> known;
  for (const auto& runtime : runtimes_) {
    if (!id || runtime.id == id) return runtime;
    known.push_back(runtime.id);
  }
  return refuse(Refusal::unknown_runtime, "'runtime' {} is not registered; use one of: {}",
                id.value_or(""), fmt::join(known, ", "));
}

void Launcher::launch(PreparedAttempt& attempt) const {
  if (!attempt.lock_) throw std::logic_error{"an attempt is launched once"};
  const auto& [runtime, event] = std::tie(attempt.runtime_, attempt.event_);
  Invocation supervisor{.program = supervisor_,
                        .arguments = {"supervise", "--ledger", log_.folder().string(),
                                      event.attempt.str(), "--", runtime.program.string()}};
  std::ranges::copy(runtime.arguments, std::back_inserter(supervisor.arguments));
  if (runtime.uses_tools) {
    supervisor.environment = {fmt::format("{}={}", variables::token, attempt.secret_.token())};
  }
  try {
    const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
    const auto errors = Descriptor::open(attempt.folder_.errors(), O_WRONLY | O_CREAT | O_APPEND);
    supervisor.descriptors = {nowhere.number(), nowhere.number(), errors.number(),
                              attempt.lock_->descriptor().number()};
    start_detached(supervisor);
    attempt.lock_.reset();
  } catch (const std::system_error& failure) {
    mesh::record(log_, mesh::EndAttempt{{.attempt = event.attempt,
                                         .agent = event.agent,
                                         .status = AgentStatus::failed,
                                         .error = Text::seal(failure.what())}});
  }
}

void reconcile(eventlog::Log& log, const Warn& warn) {
  const auto live = [&log] {
    const auto snapshot = log.read();
    return mesh::History{snapshot}.all(mesh::keys::live_attempts());
  }();
  for (const auto& started : live) {
    if (FileLock::is_held(AttemptFolder{log.folder(), started.attempt}.lock())) continue;
    try {
      // This decides nothing for a supervisor that has just finished, as it reported first.
      mesh::record(log, mesh::EndAttempt{{.attempt = started.attempt,
                                          .agent = started.agent,
                                          .status = AgentStatus::interrupted,
                                          .stopped_reason = StoppedReason::process_lost}});
    } catch (const std::system_error& failure) {
      warn(fmt::format("agent {} is lost, which cannot be recorded: {}", started.agent,
                       failure.what()));
    }
  }
}

}  // namespace meshledger::runtime
