#include <sstream>

#include "approvals/policy/policy.hpp"
#include "cli/command_line.hpp"
#include "cli/output/console.hpp"
#include "platform/git/git.hpp"
#include "schema/limits.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::cli {
namespace {

/// A line that git gives to its pre-push hook.
struct PushedRef {
  std::string ref;
  git::CommitId commit;
  /// What the remote has now.
  git::CommitId old_commit;
};

/// Git writes zeros for the commit of a branch that is new, or is to be deleted.
bool is_no_commit(const git::CommitId& id) {
  return id.find_first_not_of('0') == std::string::npos;
}

void check_pushed(const PushedRef& push, const git::Git& git, const Settings& settings) {
  const auto refusal = [&push](std::string_view fault) {
    return CommandRefused{fmt::format("the push to {} {}. `git push --no-verify` skips this check",
                                      git::Branch{push.ref}.name(), fault)};
  };
  const auto has = [&git](const std::string& object) { return git.id_of(object).has_value(); };
  if (is_no_commit(push.old_commit)) return;
  const auto policy_on = [](const std::string& commit) {
    return fmt::format("{}:{}", commit, approvals::ApprovalPolicy::path);
  };
  // Without the remote's commit, only our own branch can say whether there is a policy.
  const bool is_known = has(push.old_commit + "^{commit}");
  if (!has(policy_on(is_known ? push.old_commit : push.ref))) return;
  if (!is_known || is_no_commit(push.commit) ||
      !git.answer({"merge-base", "--is-ancestor", push.old_commit, push.commit}).is_yes)
    throw refusal("would drop commits that the remote has; pull them first");

  const auto policy = git.output_of({"cat-file", "blob", policy_on(push.old_commit)});
  const CliArguments gate{.settings = settings,
                          .values = {{"--commit", {push.commit}},
                                     {"--base", {push.old_commit}},
                                     {"--policy", {fmt::format("/dev/fd/{}", policy.number())}}}};
  if (subcommands::gate().run(gate) != exit_status::success)
    throw refusal(
        "has commits that lack what its policy asks for; land changes with `meshledger land`");
}

/// A mistake in the project's file must not stop the push of the branch that mends it.
std::optional<std::string> target_ref_in(const Path& directory, const Environment& environment) {
  try {
    const auto target = workers::find_target(directory, environment);
    return target ? std::optional{target->ref()} : std::nullopt;
  } catch (const std::invalid_argument&) {
    const auto main = git::Refs{directory, environment}.main_branch();
    return main ? std::optional{"refs/heads/" + main->name()} : std::nullopt;
  }
}

int run_check_push(const CliArguments& args) {
  const auto here = std::filesystem::current_path();
  const auto target = target_ref_in(here, args.settings.environment);
  const git::Git git{here, args.settings.environment, run_to_end};
  std::istringstream lines{read_standard_input(limits::host_file_bytes)};
  PushedRef push;
  for (std::string source; lines >> source >> push.commit >> push.ref >> push.old_commit;) {
    if (push.ref == target) check_pushed(push, git, args.settings);
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::check_push() {
  return {.name = "check-push",
          .summary = "Check a push to the main branch against the remote's policy",
          .details =
              "It reads what git gives to its pre-push hook, to which `meshledger init "
              "--write` adds it. Exits 1 if the gate refuses a commit, or if the branch "
              "would not move forward. A branch that has no policy yet is not checked.",
          .examples = {"meshledger check-push < pushed-refs"},
          .run = run_check_push};
}

}  // namespace meshledger::cli
