#include "cli/setup/demo/shell.hpp"

#include <csignal>
#include <stdexcept>

#include <fmt/ranges.h>
#include <sys/wait.h>

#include "cli/output/console.hpp"
#include "cli/setup/demo/script.hpp"
#include "platform/formats/terminal.hpp"
#include "settings/settings.hpp"

namespace meshledger::cli::demo {
namespace {

constexpr std::string_view git_configuration = R"([user]
name = Dana
email = dana@example.com
[init]
defaultBranch = main
)";

Settings settings_in(const Path& home, const Settings& user, const Path& ledger) {
  auto environment = user.environment.only({"PATH", "TMPDIR", settings::uses_sandbox.name});
  environment.set("HOME", home.string());
  environment.set("GIT_CONFIG_NOSYSTEM", "1");
  environment.set(settings::ledger.name, ledger.string());
  environment.set(settings::default_runtime.name, "command");
  environment.set(settings::command.name, to_text(JsonArray{user.program.string(), "demo-worker"}));
  return {.environment = environment, .named_ledger = ledger, .token = {}, .program = user.program};
}

std::string as_typed(const Shell::Command& command) {
  std::string line = "$";
  for (const auto& word : command)
    line += word.find(' ') == std::string::npos ? ' ' + word : fmt::format(" \"{}\"", word);
  return line;
}

}  // namespace

Shell::Job::Job(Invocation invocation) {
  const auto input = memory_file();
  invocation.descriptors = {input.number(), output_.writer.number(), output_.writer.number()};
  pid_ = start_child(invocation);
  output_.writer = {};
}

Shell::Job::~Job() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Shell::Job::show_until(std::string_view words) {
  while (shown_.find(words) == std::string::npos) {
    if (!show_more()) return false;
  }
  return true;
}

bool Shell::Job::show_more() {
  if (!wait_for_input({output_.reader.number()}, Instant::clock::now() + timeout))
    throw std::runtime_error{"a command of the demo is stuck; `meshledger doctor` may say why"};
  const auto count = output_.reader.read_into(shown_);
  print(std::string_view{shown_}.substr(shown_.size() - count));
  return count > 0;
}

int Shell::Job::finish() {
  while (show_more()) {
  }
  const int status = wait_for_child(std::exchange(pid_, 0));
  if (!WIFEXITED(status))
    throw std::runtime_error{"a command of the demo " + describe_exit(status)};
  return WEXITSTATUS(status);
}

Shell::Shell(const Settings& user, const std::optional<Path>& ledger)
    : settings_{settings_in(home(), user, ledger.value_or(home() / "ledger"))} {
  write_file(home() / ".gitconfig", git_configuration);
  create_directory(repository());
}

Shell::Job Shell::start(const Command& command) const {
  print(printable_lines(as_typed(command)));
  return Job{invocation_of(command)};
}

std::string Shell::output_of(const Command& command) const {
  const auto input = memory_file();
  const auto output = memory_file();
  const auto errors = memory_file();
  auto invocation = invocation_of(command);
  invocation.descriptors = {input.number(), output.number(), errors.number()};
  if (run_to_end(invocation) != 0) {
    throw std::runtime_error{
        fmt::format("`{}` failed: {}", fmt::join(command, " "), content_of(errors))};
  }
  return content_of(output);
}

Invocation Shell::invocation_of(const Command& command) const {
  const auto& name = command.front();
  const auto program =
      name == "meshledger" ? settings_.program : settings_.environment.locate(name);
  if (!program) throw std::runtime_error{fmt::format("{} is not on PATH; install it", name)};
  return {.program = *program,
          .arguments = {command.begin() + 1, command.end()},
          .environment = settings_.environment,
          .directory = repository()};
}

}  // namespace meshledger::cli::demo
