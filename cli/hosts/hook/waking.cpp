#include "cli/hosts/hook/waking.hpp"

#include <sstream>
#include <thread>

#include <fcntl.h>

#include "cli/command_line.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/sessions/rules.hpp"
#include "platform/os/process.hpp"
#include "platform/os/process_info.hpp"
#include "schema/limits.hpp"
#include "workers/sessions/recording.hpp"

namespace meshledger::cli::hooks {
namespace {

using workers::HostProcess;
using workers::SessionFolder;

/// The wakes since the user's last prompt, and the end of the log at the last of them.
struct Wakes {
  explicit Wakes(const SessionFolder& folder) {
    std::istringstream{content_if_any(folder.wakes())} >> count >> told_until.index;
  }

  std::uint32_t count = 0;
  Position told_until{};
};

bool has_new_mail(const eventlog::Snapshot& log, const SessionId& session, Position from) {
  const mesh::Present present{log};
  const auto start = mesh::open_session(present, session);
  if (!start) return false;
  return std::ranges::any_of(mesh::inbox_of(present, start->agent), [&](Position position) {
    if (position < from) return false;
    const auto sent = present.fact<MessageSent>(position, Reading::typed_fields);
    return !present.has(mesh::keys::sighting(sent.message, start->agent));
  });
}

/// Whether Claude Code can still be given a turn. Away from a terminal it waits even for a hook in
/// the background: before its first turn, and for 30 s before it exits. So a session that a program
/// drives is waited on only after a turn, and only while its input is seen to be open.
bool claude_takes_turns(const Environment& environment, const HostProcess& process, Moment moment) {
  if (read_about_process(process.pid(), "cmdline").find("--input-format") == std::string::npos)
    return environment.find("CLAUDE_CODE_ENTRYPOINT").value_or("cli") == "cli";
  return moment == Moment::stop && (environment.find("CLAUDE_CODE_SESSION_ATTENDED") == "1" ||
                                    reads_open_pipe(process.pid()));
}

/// False if the wait has ended without mail.
bool wait_for_mail(const Path& ledger, const HookInput& input,
                   const std::function<bool()>& is_wanted) {
  const SessionFolder folder{ledger, input.session};
  // The hook that opens the session runs beside this one.
  const auto opens_by = Instant::clock::now() + limits::hook_timeout;
  while (!folder.is_open() && is_wanted() && Instant::clock::now() < opens_by)
    std::this_thread::sleep_for(limits::idle_poll);
  if (!folder.is_open() || !is_wanted()) return false;
  const auto only_waiter =
      FileLock::try_to_take(Descriptor::open(folder.waiter(), O_RDWR | O_CREAT));
  if (!only_waiter) return false;

  const auto log = log_to_write(ledger);
  log.follow_stream();
  for (const auto deadline = Instant::clock::now() + limits::longest_idle_wait;
       Instant::clock::now() < deadline;) {
    std::this_thread::sleep_for(limits::idle_poll);
    if (!exists(folder.waiter()) || !is_wanted()) return false;
    const Wakes wakes{folder};
    const auto snapshot = log.read();
    const bool is_due = exists(folder.idle()) &&
                        has_new_mail(snapshot, input.session, wakes.told_until) &&
                        wakes.count < workers::project_around(input.directory).max_wakes;
    if (!is_due || !remove(folder.idle())) continue;
    write_file(folder.wakes(), fmt::format("{} {}", wakes.count + 1, snapshot.end().index));
    return true;
  }
  return false;
}

/// `codex queue` starts a turn in a session that is loaded and idle.
void queue_in_codex(const Settings& settings, const HostProcess& process, const SessionId& session,
                    const std::string& words) {
  const auto nothing = Descriptor::open("/dev/null", O_RDWR);
  run_within(limits::diagnostics_timeout,
             {.program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process.pid())),
              .arguments = {"queue", "--thread=" + session.str(), "--message=" + words},
              .environment = settings.environment,
              .descriptors = {nothing.number(), nothing.number(), nothing.number()}});
}

}  // namespace

void note_moment(const SessionFolder& folder, const HookInput& input, bool goes_on) {
  // The usage of a turn's last step may be told after its stop.
  if (input.subagent || input.moment == Moment::usage || !folder.is_open()) return;
  if (input.prompt) remove(folder.wakes());
  // A compaction starts the session anew in the middle of a turn.
  if (input.moment == Moment::session_start && input.cause == "compact") return;
  if (input.moment == Moment::session_start || (input.moment == Moment::stop && !goes_on)) {
    write_file(folder.idle(), "");
  } else {
    remove(folder.idle());
  }
}

void start_waiter(const Settings& settings, const HookInput& input) {
  const auto told = memory_file(
      to_text(object_of({{"session_id", input.session}, {"cwd", input.directory.string()}})));
  const auto nothing = Descriptor::open("/dev/null", O_WRONLY);
  start_detached(
      {.program = settings.program,
       .arguments = {"hook", "--wait", "--host", "codex", "--ledger", absolute(settings.ledger())},
       .environment = settings.environment,
       .descriptors = {told.number(), nothing.number(), nothing.number()}});
}

int wait_and_wake(const Settings& settings, std::string_view host, const HookInput& input) {
  const auto& ledger = settings.ledger();
  // The waiter for Codex is no child of its host.
  const auto process = host == "codex"
                           ? HostProcess::of(ledger, SessionFolder{ledger, input.session})
                           : HostProcess::of_this_process(ledger);
  const auto is_wanted = [&] {
    return process.is_alive() &&
           (host != "claude" || claude_takes_turns(settings.environment, process, input.moment));
  };
  if (settings::is_child.in(settings.environment) || !wait_for_mail(ledger, input, is_wanted))
    return exit_status::success;

  const auto words = fmt::format(
      "{} Mail from your peers has arrived. If it is not shown here, call wait_for_message.",
      own_words_mark);
  if (host == "codex") queue_in_codex(settings, process, input.session, words);
  if (host == "opencode") print(words + '\n');
  if (host != "claude") return exit_status::success;
  fmt::print(stderr, "{}\n", words);
  constexpr int wakes_claude_code = 2;
  return wakes_claude_code;
}

}  // namespace meshledger::cli::hooks
