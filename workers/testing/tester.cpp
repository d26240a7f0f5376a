#include "workers/testing/tester.hpp"

#include "mesh/core/requests.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/git/checkout.hpp"
#include "platform/git/repository.hpp"
#include "settings/keys_folder.hpp"
#include "settings/ledger_key.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/sandbox/sandbox.hpp"
#include "workers/testing/clean_checkout.hpp"

namespace meshledger::workers {
namespace {

/// Does `work`, and reports a missing sandbox with what can be done about it.
auto needing_sandbox(const auto& work) {
  try {
    return work();
  } catch (const NoSandbox& fault) {
    throw Untestable{fmt::format(
        "nothing was run, because {}. Install bubblewrap and allow user namespaces; or the "
        "operator "
        "may set MESHLEDGER_SANDBOX=off, which runs agents' code with all the user's rights",
        fault.what())};
  }
}

LedgerId ledger_of(const eventlog::Log& log) { return mesh::History{log.read()}.ledger(); }

/// It must exist before a sandbox does, which cannot hide a folder that appears later.
SecretKey key_of(const eventlog::Log& log, const Environment& environment) {
  return settings::ledger_key(settings::keys_folder(environment), log.folder(), ledger_of(log));
}

Repository repository_to_test(const eventlog::Log& log, const Path& directory) {
  if (auto repository = repository_of(log, directory)) return *std::move(repository);
  throw Untestable{directory.string() + " is not in a git repository"};
}

SandboxLayout layout_for(const Path& checkout, const eventlog::Log& log, const Path& directory,
                         const Environment& environment) {
  const auto caches = log.folder() / "caches";
  create_private_folder(caches);
  SandboxLayout layout{
      .checkout = checkout,
      .cache = caches / sha256({repository_to_test(log, directory).str()}).hex().substr(0, 32),
      .forbidden = {log.folder(), settings::keys_folder(environment)}};
  for (const auto& folder : {environment.config_folder(), git::git_folder_of(directory)}) {
    if (folder) layout.forbidden.push_back(*folder);
  }
  for (const auto& top : {git::top_of(directory), git::main_worktree_of(directory)}) {
    if (top) layout.hidden.push_back(*top);
  }
  return layout;
}

/// The supervisor runs git in the worktree afterwards, so no `.git` may be written to.
void add_git_files(const git::Checkout& checkout, std::vector<Path>& files) {
  files.push_back(checkout.top() / ".git");
  if (!exists(checkout.top() / ".gitmodules")) return;
  for (const auto& entry : checkout.index()) {
    if (!entry.is_submodule) continue;
    if (const auto submodule = checkout.at(entry.path); submodule.exists()) {
      add_git_files(submodule, files);
    } else {
      files.push_back(submodule.top());
    }
  }
}

/// What git reads in a worktree, less the repository's settings, which may hold a login.
std::vector<Path> git_files_of(const git::Checkout& worktree) {
  const auto common = git::git_folder_of(worktree.top()).value_or(worktree.top() / ".git");
  auto files = with_alternates(common / "objects");
  for (const auto* name : {"HEAD", "refs", "packed-refs", "shallow"})
    files.push_back(common / name);
  files.push_back(worktree.git_folder());
  add_git_files(worktree, files);
  return files;
}

TestStatus status_after(const CommandEnding& ending) {
  if (ending.cause == CommandEnding::Cause::timed_out) return TestStatus::timed_out;
  return ending.exit_code == 0 ? TestStatus::passed : TestStatus::failed;
}

/// Tries the command until it passes or has no retry left. The result has the last try's output.
TestResult try_command(const SandboxedShell& shell, const settings::Project& project,
                       const settings::ProjectCommand& command, const Tester::Observer& observer) {
  const auto start = Instant::clock::now();
  CommandEnding ending;
  std::uint32_t tries = 0;
  for (; tries <= command.retries && ending.exit_code != 0; ++tries) {
    ending = shell.run(command, observer.is_stopped);
    if (ending.cause == CommandEnding::Cause::stopped) throw Untestable{"the tests were stopped"};
  }
  if (ending.cause == CommandEnding::Cause::flooded) {
    ending.output_end += fmt::format("\n[meshledger ended it after {} MiB of output]\n",
                                     limits::test_output_bytes / limits::mebibyte);
  }
  TestResult result{.name = command.name,
                    .command = project.digest_of(command),
                    .status = status_after(ending),
                    .exit_code = ending.exit_code,
                    .duration = std::chrono::floor<Duration>(Instant::clock::now() - start),
                    .tries = tries,
                    .has_network = command.has_network || shell.kind() == Sandbox::off,
                    .output_bytes = ending.output_bytes,
                    .output_digest = ending.output_digest,
                    .output_end = Text::salted(std::move(ending.output_end))};
  observer.on_result(result);
  return result;
}

}  // namespace

Tester::Tester(eventlog::Log& log, Path directory, Environment environment,
               settings::Project project)
    : log_{log},
      directory_{std::move(directory)},
      environment_{std::move(environment)},
      project_{std::move(project)} {}

void Tester::require_sandbox() const {
  if (sandbox_in(environment_) == Sandbox::bubblewrap)
    needing_sandbox([this] { try_bubblewrap(environment_); });
}

TestsRan Tester::run(const TestOrder& order, const Observer& observer) const {
  const auto key = key_of(log_, environment_);
  const auto repository = repository_to_test(log_, directory_);
  TestsRan run{.id = TestRunId::fresh(),
               .commit = order.commit,
               .tree = "",
               .purpose = order.purpose,
               .agent = order.agent,
               .sandbox = sandbox_in(environment_)};

  ScratchFolder::remove_abandoned(environment_);
  const ScratchFolder scratch{environment_};
  auto layout = layout_for(scratch.path(), log_, directory_, environment_);
  try {
    auto checkout = check_out_cleanly(directory_, order.commit, scratch.path(), environment_);
    run.tree = std::move(checkout.tree);
    layout.read_only = std::move(checkout.borrowed);
  } catch (const std::runtime_error& fault) {
    throw Untestable{fmt::format("{} cannot be checked out: {}", order.commit, fault.what())};
  }
  needing_sandbox([&] {
    const SandboxedShell shell{environment_, project_, layout};
    if (project_.setup) run.setup = try_command(shell, project_, *project_.setup, observer);
    if (!run.is_set_up()) return;
    for (const auto& test : project_.tests)
      run.results.push_back(try_command(shell, project_, test, observer));
  });

  run.seal = mesh::seal_for(ledger_of(log_), run, key);
  mesh::record(log_, mesh::RecordTests{.run = run, .repository = repository});
  return run;
}

std::optional<TestResult> Tester::set_up_worktree(const Path& top, const Observer& observer) const {
  if (!project_.setup) return std::nullopt;
  const auto& setup = *project_.setup;
  std::ignore = key_of(log_, environment_);
  const git::Checkout worktree{{top, environment_, run_to_end}, canonical(top)};
  auto layout = layout_for(worktree.top(), log_, directory_, environment_);
  layout.read_only = git_files_of(worktree);
  return needing_sandbox([&] {
    return try_command(SandboxedShell{environment_, project_, layout}, project_, setup, observer);
  });
}

}  // namespace meshledger::workers
