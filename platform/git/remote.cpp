#include "platform/git/remote.hpp"

#include <iterator>
#include <sstream>

#include <fmt/ranges.h>
#include <unistd.h>

#include "platform/git/checkout.hpp"
#include "platform/git/repository.hpp"

namespace meshledger::git {
namespace {

int run_over_network(const Invocation& invocation) {
  const bool is_in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
  return is_in_foreground ? run_at_terminal(invocation)
                          : run_within(Remote::longest_command, invocation);
}

std::string remote_named_by(const Git::Words& settings, const Git& git) {
  for (const auto& setting : settings) {
    if (auto name = git.ask({"config", "--get", setting}); name && name != ".")
      return *std::move(name);
  }
  const auto remotes = lines_in(git({"remote"}));
  if (remotes.empty())
    throw std::runtime_error{"the repository has no remote; add one with `git remote add`"};
  return remotes.size() == 1 ? remotes.front() : "origin";
}

}  // namespace

Remote::Remote(const Path& directory, const Environment& environment, std::string name)
    : directory_{absolute(directory)},
      git_{directory_, environment, run_over_network},
      name_{std::move(name)} {}

Remote Remote::for_branch(const Path& directory, const Environment& environment,
                          const std::string& branch) {
  const Git::Words settings{fmt::format("branch.{}.pushRemote", branch), "remote.pushDefault",
                            fmt::format("branch.{}.remote", branch)};
  return {directory, environment,
          remote_named_by(settings, {absolute(directory), environment, run_to_end})};
}

Remote Remote::upstream_of(const Path& directory, const Environment& environment,
                           const std::string& branch) {
  return {directory, environment,
          remote_named_by({fmt::format("branch.{}.remote", branch)},
                          {absolute(directory), environment, run_to_end})};
}

std::optional<std::string> Remote::tip_of(const std::string& ref) const {
  // Git also lists the refs that only end in this name.
  for (const auto& line : lines_in(run({"ls-remote", "--end-of-options", name_, ref}))) {
    if (line.ends_with('\t' + ref)) return line.substr(0, line.find('\t'));
  }
  return std::nullopt;
}

void Remote::fetch(const Git::Words& refspecs) const {
  run(concatenated({{"fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags",
                     "--no-write-fetch-head", "--no-recurse-submodules", "--end-of-options", name_},
                    refspecs}));
}

void Remote::push(const Git::Words& refspecs, Hooks hooks, const Git::Words& options) const {
  Git::Words command{"push", "--quiet", "--no-follow-tags"};
  if (hooks != Hooks::skipped)
    command.insert(command.begin(), {"-c", "core.hooksPath=" + hooks_folder(hooks)});
  run(concatenated({command, options, {"--end-of-options", name_}, refspecs}));
}

std::string Remote::hooks_folder(Hooks hooks) const {
  // The last value is the one with which Git turns hooks off.
  auto values = git_.paths({"config", "-z", "--type=path", "--get-all", "core.hooksPath"});
  values.pop_back();
  if (!values.empty()) {
    const auto top = top_of(directory_).value_or(directory_);
    const auto path = top / values.back();
    if (hooks == Hooks::all || !is_within(path, top)) return path;
  }
  return git_({"rev-parse", "--path-format=absolute", "--git-common-dir"}) + "/hooks";
}

std::string Remote::run(const Git::Words& command) const try {
  return git_(command);
} catch (const GitError& failure) {
  std::istringstream text{failure.what()};
  const Git::Words words{std::istream_iterator<std::string>{text}, {}};
  throw GitError{fmt::to_string(fmt::join(words, " "))};
}

}  // namespace meshledger::git
