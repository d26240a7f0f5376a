#include "cli/setup/init/git_hooks.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/predicate.hpp>
#include <unistd.h>

#include "platform/formats/json/json.hpp"
#include "platform/formats/shell_words.hpp"
#include "platform/git/git.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli::init {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "# Added by meshledger init\n";
constexpr std::string_view last_line = "# End of what meshledger init added\n";

std::string script_in(const Path& hook) {
  return is_regular_file(hook) ? read_file(hook, limits::host_file_bytes) : "";
}

bool is_shell_script(const std::string& script) {
  // Git gives a text that names no interpreter to the shell.
  if (!script.starts_with("#!")) return script.find('\0') == std::string::npos;
  std::istringstream words{script.substr(2, script.find('\n') - 2)};
  for (std::string word; words >> word;) {
    const auto program = Path{word}.filename();
    if (program != "env" && program != "-S")
      return program == "sh" || program == "bash" || program == "dash" || program == "zsh";
  }
  return false;
}

/// They do nothing once meshledger is uninstalled, so that nobody is left unable to commit.
std::string lines_for(const GitHook& hook, const Launcher& launcher) {
  const auto check = for_shell(launcher.command({std::string{hook.check}}));
  const auto body =
      hook.reads_input
          ? fmt::format(R"(  # The rest of this hook may read its input too, so that becomes a file.
  meshledger_input=$(mktemp) && cat >"$meshledger_input" || exit
  exec <"$meshledger_input" && rm "$meshledger_input"
  {} </dev/stdin || exit)",
                        check)
          : fmt::format("  {} || exit", check);
  return fmt::format("{}if command -v {} >/dev/null; then\n{}\nfi\n{}", first_line,
                     for_shell({launcher.program}), body, last_line);
}

/// At the top, since a script may end in `exec` or `exit`.
std::string with_lines(const GitHook& hook, const std::string& lines, const std::string& old) {
  if (old.empty()) return "#!/bin/sh\n" + lines;
  const auto start = old.find(first_line);
  if (const auto end = old.find(last_line, start); end != std::string::npos)
    return old.substr(0, start) + lines + old.substr(end + last_line.size());
  if (boost::contains(old, fmt::format("meshledger {}", hook.check))) return old;
  if (!old.starts_with("#!")) return lines + old;
  const auto end = old.find('\n');
  return end == std::string::npos ? old + '\n' + lines
                                  : old.substr(0, end + 1) + lines + old.substr(end + 1);
}

Part in_script(const GitHook& hook, const Path& file, const Launcher& launcher) {
  return {.name = std::string{hook.name},
          .edits = {{.file = file,
                     .apply = std::bind_front(with_lines, hook, lines_for(hook, launcher)),
                     .addition = hosts::Addition::lines}},
          .is_hook = true};
}

/// For a hook in another language, a link, or one that is switched off.
Part in_place_of(const GitHook& hook, const Path& file, const Launcher& launcher) {
  const auto way =
      Path{".."} / fmt::format("hooks-before-meshledger-{}", hook.name) / file.filename();
  const auto script = fmt::format(R"(#!/bin/sh
{}earlier="$(dirname "$0")/{}"
[ ! -x "$earlier" ] || exec "$earlier" "$@"
)",
                                  lines_for(hook, launcher), way.string());
  return {.name = std::string{hook.name},
          .edits = {hosts::whole_file(file, script)},
          .is_hook = true,
          .displaces_to = (file.parent_path() / way).lexically_normal()};
}

/// Lefthook writes its hooks anew at will, but also reads a file that is meant for one clone.
Part in_lefthook(const GitHook& hook, const Checkout& checkout, const Path& git_folder) {
  const std::string file = "lefthook-local.yml";
  const auto launcher = Launcher::on_this_machine(checkout.settings());
  const auto run = fmt::format("! command -v {} >/dev/null || {}", for_shell({launcher.program}),
                               for_shell(launcher.command({std::string{hook.check}})));
  const auto heading = fmt::format("# Added by meshledger init, for {}\n", hook.name);
  const auto lines =
      fmt::format("{}{}:\n  commands:\n    meshledger:\n      run: {}\n{}", heading, hook.name,
                  to_text(to_json(run)), hook.reads_input ? "      use_stdin: true\n" : "");
  const auto own = '\n' + script_in(checkout.top() / file);
  if (boost::contains(own, fmt::format("\n{}:", hook.name)) && !boost::contains(own, heading))
    throw Obstacle{file, fmt::format("it configures {} already", hook.name), lines};
  for (const auto& entry : fs::directory_iterator{checkout.top()}) {
    const auto name = entry.path().filename().string();
    if (name != file && boost::contains(name, "lefthook-local."))
      throw Obstacle{name, "init edits only " + file, lines};
  }
  return {.name = std::string{hook.name},
          .edits = {hosts::appended_lines(file, lines),
                    hosts::ignore_rules(git_folder, "lefthook", {file})}};
}

Path hooks_folder_of(const Checkout& checkout, const Path& git_folder) {
  const git::Git git{checkout.top(), checkout.settings().environment, run_to_end};
  const auto values =
      git.paths({"config", "--show-scope", "--type=path", "-z", "--get-all", "core.hooksPath"});
  Path folder = git_folder / "hooks";
  // Our own git overrides the setting, on its command line.
  for (std::size_t scope = 0; scope + 1 < values.size(); scope += 2) {
    if (values[scope] != "command") folder = checkout.top() / values[scope + 1];
  }
  return (weakly_canonical(folder) / "").parent_path();
}

}  // namespace

Part part_for(const GitHook& hook, const Checkout& checkout, const Path& git_folder) {
  const auto place = hooks_folder_of(checkout, git_folder);
  const auto file = users_own_hook(place / hook.name);
  const auto script = script_in(file);
  if (boost::contains(script, "call_lefthook")) return in_lefthook(hook, checkout, git_folder);
  // Husky writes its folder `_` anew at every install, and runs the scripts in the one above.
  if (place.filename() == "_" &&
      (exists(place / "h") || place.parent_path().filename() == ".husky"))
    return in_script(hook, place.parent_path() / hook.name, Launcher::by_name());

  const bool is_editable =
      !exists(symlink_status(file)) ||
      (!is_symlink(file) && is_shell_script(script) && access(file.c_str(), X_OK) == 0);
  if (is_within(place, git_folder)) {
    const auto launcher = Launcher::on_this_machine(checkout.settings());
    return is_editable ? in_script(hook, file, launcher) : in_place_of(hook, file, launcher);
  }
  const bool is_shared =
      !is_within(place, checkout.top()) && !is_within(place, git::main_worktree_for(git_folder));
  if (is_editable && !is_shared) return in_script(hook, file, Launcher::by_name());
  throw Obstacle{checkout.name_of(file),
                 is_shared ? "it lies outside this repository, and others may use it too"
                           : "it is not an executable shell script",
                 lines_for(hook, Launcher::by_name())};
}

Path users_own_hook(const Path& file) {
  const bool is_taken = boost::contains(script_in(file), "\n# File generated by pre-commit:");
  return is_taken ? Path{file}.concat(".legacy") : file;
}

void displace_hook(const Path& hook, const Path& to) {
  const auto folder = to.parent_path();
  if (!fs::create_directory(folder)) {
    throw std::runtime_error{fmt::format(
        "{} holds an earlier hook; move that back or away, and try again", folder.string())};
  }
  for (const auto& entry : fs::directory_iterator{hook.parent_path()}) {
    const auto& neighbour = entry.path();
    if (neighbour != hook && neighbour.extension() != ".sample")
      fs::create_symlink(neighbour.lexically_relative(folder), folder / neighbour.filename());
  }
  fs::rename(hook, to);
}

void return_hook(const Path& from, const Path& hook) {
  if (!exists(symlink_status(from))) return;
  fs::rename(from, hook);
  for (const auto& entry : fs::directory_iterator{from.parent_path()}) {
    if (entry.is_symlink()) fs::remove(entry.path());
  }
  std::error_code in_use;
  fs::remove(from.parent_path(), in_use);
}

}  // namespace meshledger::cli::init
