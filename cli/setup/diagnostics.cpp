#include "cli/setup/diagnostics.hpp"

#include <csignal>
#include <functional>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/ranges.h>
#include <unistd.h>

#include "approvals/signers/key_file.hpp"
#include "cli/client.hpp"
#include "cli/setup/hosts/hook_checks.hpp"
#include "cli/setup/notice_checks.hpp"
#include "cli/setup/ssh_key_check.hpp"
#include "eventlog/cluster/stream_admin.hpp"
#include "eventlog/log.hpp"
#include "mcp/executor/tool_filter.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/git/repository.hpp"
#include "projections/store/file.hpp"
#include "projections/store/marker.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"
#include "workers/sandbox/sandbox.hpp"
#include "workers/testing/target.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::cli::diagnostics {
namespace {

namespace fs = std::filesystem;
using Status = Finding::Status;

Instant deadline() { return Instant::clock::now() + limits::diagnostics_timeout; }

std::string first_line_of(std::string text) {
  boost::trim(text);
  return cut(text.substr(0, text.find('\n')), limits::id_bytes);
}

/// The first line that the program prints for `--version`, its warnings aside. Throws if it fails
/// or hangs.
std::string version_of(const Path& program, const Environment& environment) {
  auto words = Pipe::open();
  const auto input = memory_file();
  const auto errors = memory_file();
  const int pid =
      start_child({.program = program,
                   .arguments = {"--version"},
                   .environment = environment,
                   .descriptors = {input.number(), words.writer.number(), errors.number()}});
  words.writer = {};
  std::string text;
  bool has_ended = false;
  for (const auto end = deadline(); !has_ended && text.size() < limits::log_line_bytes &&
                                    wait_for_input({words.reader.number()}, end);)
    has_ended = words.reader.read_into(text) == 0;
  if (!has_ended) kill(-pid, SIGKILL);

  const int status = wait_for_child(pid);
  if (status == 0) return first_line_of(text);
  throw std::runtime_error{fmt::format("`{} --version` {}: {}", program.string(),
                                       has_ended ? describe_exit(status) : "did not end",
                                       first_line_of(content_of(errors) + '\n' + text))};
}

class Diagnostics {
 public:
  Diagnostics(const Settings& settings, Programs programs)
      : settings_{settings}, programs_{programs} {}

  std::vector<Finding> run() && {
    const bool has_settings =
        check("settings", "correct that variable, or unset it", &Diagnostics::read_settings);
    if (check("ledger-path", "name a folder that you can write to, with MESHLEDGER_DIR or --ledger",
              &Diagnostics::find_folder)) {
      check_ledger();
      std::ranges::move(check_notices(settings_), std::back_inserter(findings_));
    }
    if (has_settings && programs_ == Programs::are_run)
      check("mcp-handshake",
            "run `meshledger mcp` by hand and read its error; it needs a writable TMPDIR here",
            &Diagnostics::shake_hands);
    if (worker_settings_) {
      for (const auto& runtime : worker_settings_->runtimes) check_runtime(runtime);
    }
    check("approver-keys", "run `meshledger approver protect NAME` for each",
          &Diagnostics::try_keys, Status::warn);
    findings_.push_back(check_ssh_keys(settings_, log_.get(), programs_));
    if (check("git", "install git, which claims, worktrees and the gate need",
              &Diagnostics::find_git, Status::warn) &&
        git::top_of(fs::current_path()))
      check("project", "correct the file on the target branch", &Diagnostics::read_project);
    std::ranges::move(check_hooks(log_.get()), std::back_inserter(findings_));
    if (worker_settings_)
      check(
          "sandbox",
          "install bubblewrap, allow user namespaces, and leave MESHLEDGER_SANDBOX unset",
          [&environment = worker_settings_->environment](Diagnostics& self) {
            return self.try_sandbox(environment);
          },
          Status::warn);
    return std::move(findings_);
  }

 private:
  /// `probe` returns what it found, or throws what is wrong.
  bool check(std::string name, std::string fix,
             const std::function<std::string(Diagnostics&)>& probe,
             Status otherwise = Status::fail) {
    try {
      findings_.push_back({.check = name, .detail = probe(*this)});
      return true;
    } catch (const NewerLedger& newer) {
      findings_.push_back({.check = std::move(name),
                           .status = Status::fail,
                           .detail = newer.what(),
                           .fix = "upgrade meshledger"});
    } catch (const std::exception& fault) {
      findings_.push_back({.check = std::move(name),
                           .status = otherwise,
                           .detail = fault.what(),
                           .fix = std::move(fix)});
    }
    return false;
  }

  void check_ledger() {
    const auto* restore =
        "see `meshledger verify`; then put a backup back with `meshledger restore`, or move the "
        "folder away to start anew";
    if (!check("ledger-open", restore, &Diagnostics::open_log) || !log_) return;
    if (!check("event-log", restore, &Diagnostics::read_log)) return;
    check("clock",
          "correct the clock; no deadline expires until it has passed the last event's time",
          &Diagnostics::compare_clock, Status::warn);
    check("tables", "run `meshledger verify`, and then `meshledger rebuild`",
          &Diagnostics::read_tables, Status::warn);
    if (const auto& binding = log_->binding()) {
      check("cluster", "see `meshledger cluster status`", [&binding](Diagnostics& /*self*/) {
        const auto stream = eventlog::look_up_stream(binding->address, {});
        return fmt::format("the stream {} answers, and has {}", binding->address.stream,
                           counted(stream.last_sequence, "message"));
      });
    }
    if (worker_settings_)
      check("identity", "unset that variable, or do as the message says", &Diagnostics::identify);
  }

  void check_runtime(const workers::Runtime& runtime) {
    if (runtime.kind == workers::Runtime::Kind::demo) return;
    const auto probe = [&](Diagnostics& /*self*/) -> std::string {
      if (runtime.command.empty()) return "not enabled; to use it, " + runtime.remedy;
      const auto program = settings_.environment.locate(runtime.command.front());
      if (!program)
        throw std::runtime_error{
            fmt::format("{} is not found, so {} cannot run", runtime.command.front(), runtime.id)};
      // An operator's own program might take any argument for a task.
      if (programs_ == Programs::are_only_found || runtime.parse_event == nullptr)
        return program->string();
      return fmt::format("{}, version {}", program->string(),
                         version_of(*program, settings_.environment));
    };
    check(runtime.id.substr(0, runtime.id.rfind("-cli")) + "-client", runtime.remedy, probe,
          Status::warn);
  }

  std::string read_settings() {
    std::ignore = settings_.identity();
    std::ignore = mcp::ToolFilter{settings_.environment}.taxonomy().size();
    return fmt::format(
        "workers run on {} by default",
        worker_settings_.emplace(settings_.environment, settings_.program).default_runtime);
  }

  std::string find_folder() const {
    const auto ledger = absolute(settings_.ledger());
    auto nearest = ledger;
    while (!exists(nearest)) nearest = nearest.parent_path();
    if (!is_directory(nearest)) throw std::runtime_error{nearest.string() + " is not a folder"};
    for (const auto& path : {nearest, eventlog::Log::file_in(ledger)}) {
      if (exists(path) && access(path.c_str(), R_OK | W_OK) != 0)
        throw_errno("cannot write to " + path.string());
    }
    if (fs::space(nearest).available < limits::mebibyte)
      throw std::runtime_error{"the disk of " + nearest.string() + " is full"};
    return ledger.string();
  }

  std::string open_log() {
    if (!eventlog::Log::exists_in(settings_.ledger()))
      return "there is no ledger yet; the first write creates it";
    log_ = std::make_unique<eventlog::Log>(settings_.ledger(), mesh::indexer());
    return fmt::format("ledger {}", mesh::History{log_->read()}.ledger());
  }

  std::string read_log() const {
    const auto log = log_->read();
    std::ignore = log.no_earlier_than_last(Time{});
    return fmt::format("{}, with the root {}; `meshledger verify` checks them all",
                       counted(log.end().index, "event"),
                       first_characters(log.root(log.end()).hex(), short_id_length));
  }

  std::string compare_clock() const {
    const auto now = system_time();
    const auto lag = log_->read().no_earlier_than_last(now) - now;
    if (lag < std::chrono::minutes{1}) return "the system clock is not behind the last event";
    throw std::runtime_error{
        fmt::format("the system clock is {} behind the last event", format_duration(lag))};
  }

  std::string read_tables() const {
    projections::File file{log_->folder(), sqlite::Database::Mode::read};
    if (!file.connect(file.lock())) return "there are no tables yet; the next query builds them";
    const auto marker = projections::read_marker(file.database());
    const auto log = log_->read();
    const auto state = projection_state_of(marker, log);
    if (state == projections::ProjectionState::outdated)
      return "an older release built the tables; the next query rebuilds them";
    if (state != projections::ProjectionState::follows)
      throw std::runtime_error{describe_conflict(marker, log)};
    return fmt::format("{} behind the log", counted(log.end().index - marker.end.index, "event"));
  }

  std::string identify() const {
    const auto log = log_->read();
    const mesh::History history{log};
    const workers::WorkingDirectory here{*log_, fs::current_path()};
    const auto self = mcp::Keyring{here, settings_.identity()}.identify(history);
    if (!self && self.refusal().code == Refusal::not_joined)
      return "the agent in MESHLEDGER_AGENT will join its fleet on first use";
    if (!self) throw std::runtime_error{self.refusal().message};
    if (!self->secret) return "the operator; set MESHLEDGER_AGENT=fleet/name to be an agent";
    return fmt::format("{}, a {} agent", mesh::called(history, self->caller.actor.id),
                       name_of(self->caller.actor.kind));
  }

  std::string shake_hands() const {
    const TemporaryFolder scratch;
    Settings settings{.environment = settings_.environment,
                      .named_ledger = scratch.path(),
                      .token = {},
                      .program = settings_.program};
    settings.environment.erase({settings::token.name, settings::address.name});
    settings.environment.set(settings::imports.name, "0");
    Client client{settings, deadline()};
    const auto tools = items_in(member_of(client.request("tools/list", {}), "tools")).size();
    client.call(settings::is_for_audit.in(settings.environment) ? "ping" : "list_fleets");
    return fmt::format("a server on a scratch ledger lists {} and answers a query",
                       counted(tools, "tool"));
  }

  std::string try_keys() const {
    const auto people = approvals::unprotected_people(settings_.keys());
    if (people.empty()) return "no person's key lacks a passphrase";
    throw std::runtime_error{
        fmt::format("these people's keys have no passphrase, so any program can read them and "
                    "meshledger will not sign with them: {}",
                    fmt::join(people, ", "))};
  }

  std::string find_git() const {
    const auto git = settings_.environment.locate("git");
    if (!git) throw std::runtime_error{"git is not on PATH"};
    return git->string();
  }

  std::string read_project() const {
    const auto here = fs::current_path();
    const auto target = workers::find_target(here, settings_.environment);
    if (!target) return "there is no main branch yet to read the project's file from";
    if (!target->project || !target->has_tests())
      return workers::explain_missing_tests(*target, here);
    return fmt::format("{} on {} has {}", settings::Project::path, target->branch,
                       counted(target->project->tests.size(), "test"));
  }

  std::string try_sandbox(const Environment& environment) const {
    if (workers::sandbox_in(environment) == Sandbox::off)
      throw std::runtime_error{"MESHLEDGER_SANDBOX is off, so tests run with all your rights"};
    auto program = workers::find_bubblewrap(environment).string();
    if (programs_ == Programs::are_only_found) return program;
    workers::try_bubblewrap(environment);
    return program + " can make a sandbox for tests";
  }

  const Settings& settings_;
  Programs programs_;
  std::optional<workers::WorkerSettings> worker_settings_;
  std::unique_ptr<eventlog::Log> log_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> run(const Settings& settings, Programs programs) {
  return Diagnostics{settings, programs}.run();
}

}  // namespace meshledger::cli::diagnostics
