#include "cli/daily/budget_options.hpp"
#include "cli/daily/changes/summary.hpp"
#include "cli/daily/changes/worker_options.hpp"
#include "cli/output/console.hpp"
#include "landing/sources.hpp"
#include "mesh/landing/landing.hpp"
#include "platform/formats/terminal.hpp"
#include "workers/testing/target.hpp"
#include "workers/testing/tester.hpp"

namespace meshledger::cli {
namespace {

JsonObject worker_for(const CliArguments& args, const workers::Target& target) {
  const auto request = args.text("REQUEST");
  return object_of({{"role", role_for(request)},
                    {"prompt", request},
                    {"access", FileAccess::write},
                    {"isolation", Isolation::worktree},
                    {"base", target.base()}},
                   worker_options_in(args));
}

/// What would fail the worker at once is said before anything is recorded.
void require_means(Workspace& workspace, const CliArguments& args, const workers::Target& target) {
  require_runtime(workspace, args);
  if (target.project && target.has_tests()) {
    workers::Tester{workspace.log(), std::filesystem::current_path(), args.settings.environment,
                    *target.project}
        .require_sandbox();
  }
}

int run_do(const CliArguments& args) {
  const auto target = target_for_work(args);
  const auto fleet =
      with_budget_options(args, object_of({{"agents", JsonArray(1, worker_for(args, target))}}));
  check_landing_options(args);
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  workspace.join_as_named();
  require_means(workspace, args, target);
  if (!target.has_tests()) {
    warn(
        fmt::format("no tests will be run, as {} has no {} that names any; `meshledger init` "
                    "proposes one to commit",
                    target.branch, settings::Project::path));
  }

  interruption();
  Followed followed{.start = workspace.log().read().end()};
  const auto spawned = workspace.call("spawn_fleet", fleet);
  const AgentId agent{std::string{text_in(member_of(spawned, "agent_ids").at(0))}};
  followed.agent = agent;
  if (args.has("--land")) followed.landings = queue_landings(workspace, args, {agent.str()});
  if (!args.has("--json")) {
    print(printable_lines(
        fmt::format("Working from {} at {}. Ctrl-C cancels; closing the terminal does not.",
                    target.branch, first_characters(target.tip, 12))));
  }
  return see_through(workspace, followed, args.has("--json"));
}

int run_revise(const CliArguments& args) {
  const auto text = args.text("TEXT");
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  workspace.join_as_named();
  interruption();
  Followed followed{.start = workspace.log().read().end()};
  const auto revised = workspace.call(
      "revise_agent",
      object_of({{"agent_id", landing::agent_named_by(args.find("AGENT").value_or(""))},
                 {"text", text}}));
  const AgentId agent{std::string{text_in(member_of(revised, "agent_id"))}};
  followed.agent = agent;
  for (const auto& landing : mesh::live_landings(mesh::Present{workspace.log().read()})) {
    if (landing.terms.agent == agent) followed.landings.push_back(landing.id());
  }
  return see_through(workspace, followed, args.has("--json"));
}

}  // namespace

Subcommand subcommands::do_request() {
  using enum Parameter::Takes;
  std::vector<Parameter> parameters{
      {.name = "REQUEST",
       .help = "What is to be done, or - to read it from standard input",
       .takes = exactly_one},
      {.name = "--land",
       .help = "Land the work once it has passed, as `meshledger land` does",
       .takes = nothing}};
  std::ranges::move(worker_parameters(), std::back_inserter(parameters));
  std::ranges::move(landing_parameters(), std::back_inserter(parameters));
  parameters.push_back(json_flag());
  return {
      .name = "do",
      .summary = "Have an agent make a change, and test, review and land it",
      .details =
          "The worker starts in a worktree at the target's tip, and gets failing tests and "
          "reviewers' findings sent back. The work goes on if the terminal is closed. Exits 1 if "
          "the work fails or is refused, and 2 if it cannot be started or judged.",
      .examples = {R"(meshledger do "Retry uploads three times" --land)",
                   "meshledger do - --runtime claude-cli --reviewers 1 < request.md"},
      .parameters = std::move(parameters),
      .run = run_do};
}

Subcommand subcommands::revise() {
  constexpr auto one = Parameter::Takes::exactly_one;
  return {.name = "revise",
          .summary = "Send an agent's work back to it, with what to change",
          .details =
              "The agent goes on in its worktree and its host's session. Its new commit needs new "
              "tests and new approval. Exits 1 if the revision fails.",
          .examples = {R"(meshledger revise f49e6fca "Wait a second between tries")"},
          .parameters = {{.name = "AGENT",
                          .help = "The worker's id, role or branch",
                          .takes = one,
                          .offers = {NameKind::agent}},
                         {.name = "TEXT",
                          .help = "What it is to change, or - to read that from standard input",
                          .takes = one},
                         json_flag()},
          .run = run_revise};
}

}  // namespace meshledger::cli
