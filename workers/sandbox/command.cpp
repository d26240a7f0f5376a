#include "workers/sandbox/command.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <sys/wait.h>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/os/confinement.hpp"
#include "platform/os/lines.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/process_tree.hpp"

namespace meshledger::workers {
namespace {

/// The first process of the sandbox. The kernel ends all others with it, and it ignores signals,
/// so it must not be the command itself.
constexpr const char* sandbox_init = R"(/bin/sh "$@"; exit)";

/// Stands in for bubblewrap, and reports on descriptor 3 as that does. It stays, as the parent of
/// all orphans, until it is killed. Descriptor 4 ends if meshledger is killed first.
constexpr const char* bare_keeper = R"(
(trap '' HUP TERM; read -r _ <&4; kill -KILL 0) 3>&- &
trap : HUP INT TERM
/bin/sh "$@" 3>&- 4<&-
echo "{\"exit-code\": $?}" >&3
read -r _ <&4)";

Invocation keeper_of(const ShellCommand& command) {
  Invocation keeper{
      .program = "/bin/sh", .environment = command.environment, .directory = command.directory};
  if (command.bubblewrap.empty()) {
    keeper.add({"-c", bare_keeper});
  } else {
    keeper.program = command.bubblewrap.front();
    keeper.arguments.assign(command.bubblewrap.begin() + 1, command.bubblewrap.end());
    keeper.add({"--json-status-fd", "3", "--as-pid-1", "--chdir", command.directory, "/bin/sh",
                "-c", sandbox_init});
  }
  // Otherwise only the last of several lines could fail.
  const bool has_lines = command.script.find('\n') != std::string::npos;
  keeper.add({"sh", has_lines ? "-ec" : "-c", command.script});
  return keeper;
}

/// A command's process, below which lie all that the command starts.
class Keeper {
 public:
  Keeper(const ShellCommand& command, const Descriptor& output)
      : is_bare_{command.bubblewrap.empty()} {
    const auto input = Descriptor::open("/dev/null", O_RDONLY);
    auto keeper = keeper_of(command);
    keeper.descriptors = {input.number(), output.number(), output.number(),
                          reports_.writer.number()};
    if (is_bare_) keeper.descriptors.push_back(lifeline_.reader.number());
    pid_ = start_confined(keeper, {.adopts_orphans = is_bare_, .leaves_session = !is_bare_});
    reports_.writer = {};
  }

  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  ~Keeper() {
    try {
      // Bubblewrap reports an exit only once the kernel has ended all in the sandbox.
      if (is_bare_ || !exit_code_) kill_descendants(pid_);
    } catch (const std::exception&) {
      // Without /proc there is still its group, which follows.
      kill(pid_, SIGKILL);
    }
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  int descriptor() const { return reports_.reader.number(); }
  bool has_ended() const { return has_ended_; }
  /// Nothing if the keeper has ended without running the command to its end.
  std::optional<std::int32_t> exit_code() const { return exit_code_; }

  void read_reports() {
    if (!wait_for_input({descriptor()}, Instant{})) return;
    std::string bytes;
    has_ended_ = reports_.reader.read_into(bytes) == 0;
    lines_.add(bytes);
    while (const auto line = lines_.next()) {
      const auto report = parse_json(line->text);
      if (!report || !member_of(*report, "exit-code").is_number_integer()) continue;
      exit_code_ = member_of(*report, "exit-code").get<std::int32_t>();
      has_ended_ = true;
    }
  }

 private:
  bool is_bare_;
  Pipe reports_ = Pipe::open();
  Pipe lifeline_ = Pipe::open();
  LineSplitter lines_{limits::log_line_bytes};
  int pid_ = 0;
  bool has_ended_ = false;
  std::optional<std::int32_t> exit_code_;
};

/// Takes in a command's output, and keeps its digest and its end.
class CommandOutput {
 public:
  explicit CommandOutput(SecretMasker masker) : masker_{std::move(masker)} {
    pipe_.reader.make_nonblocking();
  }

  const Descriptor& writer() const { return pipe_.writer; }
  int descriptor() const { return pipe_.reader.number(); }
  bool is_flooded() const { return bytes_read_ > limits::test_output_bytes; }

  bool read_some() {
    std::string bytes;
    bytes_read_ += pipe_.reader.read_ready(bytes).value_or(0);
    keep(masker_.pass(bytes));
    return !bytes.empty();
  }

  void finish(CommandEnding& ending) {
    while (!is_flooded() && read_some()) {
    }
    keep(masker_.finish());
    ending.output_bytes = bytes_kept_;
    ending.output_digest = hasher_.finish();
    const auto is_continuation = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
    end_.erase(end_.begin(), std::ranges::find_if_not(end_, is_continuation));
    ending.output_end = as_utf8(end_);
  }

 private:
  void keep(std::string_view clean) {
    hasher_.add(clean);
    bytes_kept_ += clean.size();
    end_ += clean;
    end_.erase(0, end_.size() - std::min(end_.size(), limits::test_output_end_bytes));
  }

  Pipe pipe_ = Pipe::open();
  SecretMasker masker_;
  Hasher hasher_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t bytes_kept_ = 0;
  std::string end_;
};

CommandEnding see_through(const ShellCommand& command, CommandOutput& output,
                          const std::function<bool()>& is_stopped) {
  using enum CommandEnding::Cause;
  constexpr Duration between_looks{100};
  const auto deadline = Instant::clock::now() + command.timeout;
  Keeper keeper{command, output.writer()};
  for (auto next_look = Instant::clock::now(); !keeper.has_ended(); keeper.read_reports()) {
    const auto now = Instant::clock::now();
    if (now >= deadline) return {.cause = timed_out};
    if (output.is_flooded()) return {.cause = flooded};
    if (now >= next_look) {
      if (is_stopped()) return {.cause = stopped};
      next_look = now + between_looks;
    }
    wait_for_input({keeper.descriptor(), output.descriptor()}, std::min(deadline, next_look));
    output.read_some();
  }
  return {.cause = exited, .exit_code = keeper.exit_code()};
}

}  // namespace

CommandEnding run_command(const ShellCommand& command, SecretMasker masker,
                          const std::function<bool()>& is_stopped) {
  CommandOutput output{std::move(masker)};
  auto ending = see_through(command, output, is_stopped);
  output.finish(ending);
  if (!command.bubblewrap.empty() && ending.cause == CommandEnding::Cause::exited &&
      !ending.exit_code) {
    const auto words = last_characters(trimmed(ending.output_end), limits::remark_bytes);
    throw NoSandbox{fmt::format("bubblewrap cannot work here ({})",
                                words.empty() ? "it ended without a word" : printable(words))};
  }
  return ending;
}

}  // namespace meshledger::workers
