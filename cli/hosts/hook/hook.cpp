#include <csignal>

#include <unistd.h>

#include "cli/command_line.hpp"
#include "cli/hosts/hook/claim_guard.hpp"
#include "cli/hosts/hook/host_session.hpp"
#include "cli/hosts/hook/mail_notice.hpp"
#include "cli/hosts/hook/recorder.hpp"
#include "cli/hosts/hook/waking.hpp"
#include "cli/output/console.hpp"
#include "mesh/core/scope.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/sessions/recording.hpp"

namespace meshledger::cli {
namespace hooks {
namespace {

const std::vector<std::string_view>& recorded_hosts() {
  static const std::vector<std::string_view> names{"claude", "codex", "opencode"};
  return names;
}

/// To a host, status 2 would mean that the user's prompt or the model's edit is to be thrown away.
int fail(const std::string& fault) { throw CommandRefused{fault}; }

/// The host waits for its hook, and the ledger's lock or git may never come free.
void give_up_in_time() {
  std::ignore = std::signal(SIGALRM, [](int /*signal*/) {
    constexpr std::string_view words =
        "meshledger: the hook gave up waiting for the ledger or for git\n";
    std::ignore = write(STDERR_FILENO, words.data(), words.size());
    _exit(exit_status::negative);
  });
  alarm(limits::hook_timeout.count());
}

HookInput read_input() {
  const auto json = parse_javascript_json(read_standard_input(limits::hook_input_bytes));
  if (!json) throw CommandRefused{json.error()};
  return HookInput::of(*json);
}

void say(Workspace& workspace, const std::optional<std::string>& answer) {
  if (!answer) return;
  hand_over(*answer);
  workspace.executor().follow_up();
}

/// Without `--host` nothing is recorded, and only an agent that a variable names has mail.
void tell_of_mail(const CliArguments& args, const std::optional<HookInput>& input) {
  if (!args.settings.why_an_agent() || !eventlog::Log::exists_in(args.settings.ledger())) return;
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  const auto self = workspace.keyring().identify(mesh::History{workspace.log().read()});
  if (!self && self.refusal().code == Refusal::not_joined) return;
  const bool is_for_unseen = args.has("--unseen");
  say(workspace, input ? mail_answer(workspace, value_or_throw(self), *input, is_for_unseen)
                       : mail_for(workspace, value_or_throw(self), is_for_unseen));
}

/// One run of the hook that `init` installs. Mail and claims work even if the record fails.
class SessionHook {
 public:
  SessionHook(const Settings& settings, const std::string& host, const HookInput& input)
      : settings_{settings},
        host_{host},
        input_{input},
        workspace_{settings, Workspace::IfAbsent::create},
        session_{workspace_, settings, host, input} {}

  int run() {
    agent_ = session_.agent();
    // A worker's supervisor keeps its record.
    if (!agent_ || !agent_->caller.worker()) attempt(&SessionHook::open_session);
    const auto answer = agent_ ? answer_for(*agent_) : std::nullopt;
    const bool is_denied = answer && input_.moment == Moment::before_tool;
    if (answer) hand_over(*answer);
    if (recording_.sessions && !is_denied) attempt(&SessionHook::record);
    if (recording_.sessions) note_idleness(answer.has_value());
    workspace_.executor().follow_up();
    if (input_.moment == Moment::session_end) session_.close();
    // A host drops the answer of a hook that has failed.
    return has_failed_ && !answer ? exit_status::negative : exit_status::success;
  }

 private:
  void attempt(void (SessionHook::*step)()) {
    try {
      (this->*step)();
    } catch (const std::exception& failure) {
      warn(fmt::format("this was not recorded: {}", failure.what()));
      has_failed_ = true;
    }
  }

  /// The shell of a session may have left its repository, whose wishes still hold.
  Path home_directory() {
    const auto& log = workspace_.log();
    const auto own = agent_
                         ? mesh::repository_of(mesh::History{log.read()}, agent_->caller.actor.id)
                         : std::nullopt;
    const bool has_strayed = own && workers::repository_of(log, input_.directory) != own;
    return has_strayed ? workers::folder_of(log, *own) : input_.directory;
  }

  void open_session() {
    const auto recording = workers::recording_in(home_directory(), workspace_.log());
    if (!recording.sessions || input_.session.str().empty()) return;
    if (input_.moment == Moment::session_end && !session_.folder().is_open()) return;
    agent_ = session_.open();
    recording_ = recording;
  }

  std::optional<std::string> answer_for(const mcp::Credentials& agent) {
    if (input_.moment == Moment::before_tool)
      return denial_of_edit(workspace_.log(), agent.caller.actor.id, input_);
    return mail_answer(workspace_, agent, input_, false);
  }

  void record() {
    if (!agent_) return;
    Recorder{.log = workspace_.log(),
             .environment = settings_.environment,
             .folder = session_.folder(),
             .caller = agent_->caller,
             .input = input_,
             .recording = recording_}
        .record();
  }

  void note_idleness(bool has_answered) {
    note_moment(session_.folder(), input_, has_answered);
    if (host_ == "codex" && input_.moment == Moment::stop) start_waiter(settings_, input_);
  }

  const Settings& settings_;
  const std::string& host_;
  const HookInput& input_;
  Workspace workspace_;
  HostSession session_;
  std::optional<mcp::Credentials> agent_;
  /// None until the session is open.
  settings::Recording recording_ = settings::Recording::none();
  bool has_failed_ = false;
};

int serve(const CliArguments& args) {
  const auto host = args.find("--host");
  if (host ? std::ranges::count(recorded_hosts(), *host) == 0 : args.has("--wait"))
    throw CommandRefused{"--host takes claude, codex or opencode, and --wait needs it"};
  const auto input = host || args.has("--json") ? std::optional{read_input()} : std::nullopt;
  if (!host || !input) {
    tell_of_mail(args, input);
    return exit_status::success;
  }
  if (args.has("--wait")) return wait_and_wake(args.settings, *host, *input);
  give_up_in_time();
  if (!eventlog::Log::exists_in(args.settings.ledger()) &&
      !workers::recording_in(input->directory).sessions)
    return exit_status::success;
  return SessionHook{args.settings, *host, *input}.run();
}

int run(const CliArguments& args) {
  try {
    return serve(args);
  } catch (const std::exception& failure) {
    return fail(failure.what());
  }
}

}  // namespace
}  // namespace hooks

Subcommand subcommands::hook() {
  using enum Parameter::Takes;
  return {
      .name = "hook",
      .summary = "Show an agent its mail and record its session, for a host",
      .details = "`meshledger init --write` installs the hook.",
      .examples = {"meshledger hook --unseen"},
      .parameters = {{.name = "--json",
                      .help = "Read a hook event of Claude Code, Codex or Cursor from standard "
                              "input, and answer in that host's JSON",
                      .takes = nothing},
                     {.name = "--host",
                      .placeholder = "NAME",
                      .help = "Also record the event, and deny an edit of a claimed file. NAME is "
                              "claude, codex or opencode",
                      .words = hooks::recorded_hosts()},
                     {.name = "--wait",
                      .help =
                          "With --host: wait until the session is idle and has mail, and wake it",
                      .takes = nothing},
                     {.name = "--unseen",
                      .help = "Leave out messages that the agent has already been shown",
                      .takes = nothing}},
      .run = hooks::run,
      .report_misuse = hooks::fail};
}

}  // namespace meshledger::cli
