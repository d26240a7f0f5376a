#include "platform/git/git.hpp"

#include <array>
#include <sstream>

#include <boost/algorithm/string/trim.hpp>
#include <sys/wait.h>
#include <unistd.h>

namespace meshledger::git {
namespace {

/// Whoever set these otherwise meant it for their own commands.
constexpr std::array fixed_settings{
    // Nothing else runs, now or afterwards.
    "core.hooksPath=/dev/null", "core.fsmonitor=false", "maintenance.auto=false", "gc.auto=0",
    // Output has its usual form.
    "core.quotePath=true", "color.ui=never", "color.diff=never", "color.grep=never",
    "column.ui=never", "diff.suppressBlankEmpty=false", "diff.relative=false",
    "diff.orderFile=/dev/null", "log.showSignature=false", "i18n.logOutputEncoding=UTF-8",
    // Git 2.39 lets the first of these win over GIT_NO_REPLACE_OBJECTS.
    "core.useReplaceRefs=false", "core.warnAmbiguousRefs=true",
    // No change to a file is overlooked, and none is made up.
    "core.ignoreStat=false", "diff.autoRefreshIndex=true", "diff.ignoreSubmodules=none",
    "status.showUntrackedFiles=normal", "submodule.recurse=false",
    // A worktree's reflog tells which commits were made in it.
    "core.logAllRefUpdates=true",
    // A conflict stays a conflict, and a message stays whole.
    "pull.twohead=ort", "merge.default=text", "merge.autoStash=false", "rerere.enabled=false",
    "commit.cleanup=whitespace", "i18n.commitEncoding=UTF-8"};

Environment with_fixed_variables(Environment environment) {
  untie_from_repository(environment);
  environment.erase({"GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_ATTR_SOURCE", "GIT_SHALLOW_FILE",
                     "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"});
  environment.set("GIT_NO_REPLACE_OBJECTS", "1");
  environment.set("GIT_GRAFT_FILE", "");
  // An error is known by its first word, which git would translate.
  environment.set("LANGUAGE", "C");
  return environment;
}

Path git_in(const Environment& environment) {
  if (auto program = environment.locate("git")) return *std::move(program);
  throw std::runtime_error{"git is not on PATH; install it"};
}

std::string without_final_newline(const Descriptor& output) {
  auto text = content_of(output);
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

struct Git::Ending {
  int status;
  Descriptor output;
  std::string errors;

  /// Git also exits with 1 after some errors, such as a file that it could not read.
  bool says_no() const {
    const auto lines = '\n' + errors;
    return WIFEXITED(status) && WEXITSTATUS(status) == 1 &&
           lines.find("\nerror: ") == std::string::npos &&
           lines.find("\nfatal: ") == std::string::npos;
  }

  [[noreturn]] void fail(const Words& arguments) const {
    const auto& command = arguments.at(arguments.front() == "-c" ? 2 : 0);
    throw GitError{fmt::format("git {} failed: {}", command,
                               errors.empty() ? "it " + describe_exit(status) : errors)};
  }
};

Git::Git(Path directory, Environment environment, Runner run)
    : directory_{std::move(directory)},
      environment_{with_fixed_variables(std::move(environment))},
      program_{git_in(environment_)},
      run_{std::move(run)} {}

std::string Git::operator()(const Words& arguments) const {
  return without_final_newline(output_of(arguments));
}

Descriptor Git::output_of(const Words& arguments) const {
  auto ending = run(arguments);
  if (ending.status != 0) ending.fail(arguments);
  return std::move(ending.output);
}

Git::Answer Git::answer(const Words& arguments) const {
  const auto ending = run(arguments);
  if (ending.status != 0 && !ending.says_no()) ending.fail(arguments);
  return {.is_yes = ending.status == 0, .output = without_final_newline(ending.output)};
}

std::optional<std::string> Git::ask(const Words& arguments) const {
  auto [is_yes, output] = answer(arguments);
  return is_yes ? std::optional{std::move(output)} : std::nullopt;
}

std::optional<std::string> Git::id_of(const std::string& name) const {
  return ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name});
}

Git::Words Git::paths(const Words& arguments) const {
  Words paths;
  std::istringstream list{(*this)(arguments)};
  for (std::string path; std::getline(list, path, '\0');) paths.push_back(path);
  return paths;
}

void Git::with_paths(Words command, const Words& list) const {
  if (list.empty()) return;
  const TemporaryFolder folder;
  const auto file = folder.path() / "paths";
  write_file(file, ended_by_nuls(list));
  command.insert(command.end(), {"--pathspec-file-nul", "--pathspec-from-file", file});
  output_of(command);
}

Git Git::reading(std::string text) const {
  auto git = *this;
  git.input_ = std::move(text);
  return git;
}

Git Git::in(Path directory) const {
  auto git = *this;
  git.directory_ = std::move(directory);
  return git;
}

Git Git::in_git_folder(const Path& folder) const {
  auto git = in(folder);
  git.environment_.set("GIT_DIR", ".");
  return git;
}

Git Git::over(const Path& top, Runner run) const {
  auto git = in(top);
  git.environment_.set("GIT_DIR", directory_.string());
  git.environment_.set("GIT_WORK_TREE", top.string());
  git.run_ = std::move(run);
  return git;
}

Git::Ending Git::run(const Words& arguments) const {
  const auto input = memory_file(input_);
  auto output = memory_file();
  const auto errors = memory_file();
  Invocation git{.program = program_,
                 .arguments = {"-C", directory_.string(), "--literal-pathspecs"},
                 .environment = environment_,
                 .descriptors = {input.number(), output.number(), errors.number()}};
  for (const auto* setting : fixed_settings) git.add({"-c", setting});
  git.arguments.insert(git.arguments.end(), arguments.begin(), arguments.end());
  const int status = run_(git);
  lseek(output.number(), 0, SEEK_SET);
  return {.status = status,
          .output = std::move(output),
          .errors = boost::trim_copy(content_of(errors))};
}

std::string ended_by_nuls(const Git::Words& words) {
  std::string text;
  for (const auto& word : words) text += word + '\0';
  return text;
}

void untie_from_repository(Environment& environment) {
  environment.erase({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"});
}

Environment offline(Environment environment) {
  environment.set("GIT_ALLOW_PROTOCOL", "");
  return environment;
}

}  // namespace meshledger::git
