#include "platform/git/remote.hpp"

#include <unistd.h>

#include "platform/git/checkout.hpp"

namespace meshledger::git {
namespace {

int run_over_network(const Invocation& invocation) {
  const bool is_in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
  return is_in_foreground ? run_at_terminal(invocation)
                          : run_within(Remote::longest_command, invocation);
}

std::string remote_name_for(const Git& git, const std::string& branch) {
  for (const auto& setting :
       Git::Words{fmt::format("branch.{}.pushRemote", branch), "remote.pushDefault",
                  fmt::format("branch.{}.remote", branch)}) {
    if (auto name = git.ask({"config", "--get", setting})) return *std::move(name);
  }
  const auto remotes = lines_in(git({"remote"}));
  if (remotes.empty())
    throw std::runtime_error{"the repository has no remote; add one with `git remote add`"};
  return remotes.size() == 1 ? remotes.front() : "origin";
}

}  // namespace

Remote::Remote(const Path& directory, const Environment& environment, std::string name)
    : git_{absolute(directory), environment, run_over_network}, name_{std::move(name)} {}

Remote Remote::for_branch(const Path& directory, const Environment& environment,
                          const std::string& branch) {
  return {directory, environment,
          remote_name_for({absolute(directory), environment, run_to_end}, branch)};
}

std::optional<std::string> Remote::tip_of(const std::string& ref) const {
  // Git also lists the refs that only end in this name.
  for (const auto& line : lines_in(git_({"ls-remote", "--end-of-options", name_, ref}))) {
    if (line.ends_with('\t' + ref)) return line.substr(0, line.find('\t'));
  }
  return std::nullopt;
}

void Remote::fetch(const Git::Words& refspecs) const {
  git_(
      concatenated({{"fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags",
                     "--no-write-fetch-head", "--no-recurse-submodules", "--end-of-options", name_},
                    refspecs}));
}

void Remote::push(const Git::Words& refspecs, Hooks hooks, const Git::Words& options) const {
  Git::Words command{"push", "--quiet", "--no-follow-tags"};
  if (hooks == Hooks::run) {
    // No change can have written the hooks in the git folder.
    const auto folder = git_({"rev-parse", "--path-format=absolute", "--git-common-dir"});
    command.insert(command.begin(), {"-c", "core.hooksPath=" + folder + "/hooks"});
  }
  git_(concatenated({command, options, {"--end-of-options", name_}, refspecs}));
}

}  // namespace meshledger::git
