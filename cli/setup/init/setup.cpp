#include "cli/setup/init/setup.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "approvals/policy/policy.hpp"
#include "cli/setup/init/first_policy.hpp"
#include "cli/setup/init/git_hooks.hpp"
#include "cli/setup/proposal.hpp"
#include "mcp/tools/toolsets.hpp"
#include "platform/formats/terminal.hpp"
#include "settings/project.hpp"
#include "settings/settings.hpp"
#include "workers/sessions/recording.hpp"

namespace meshledger::cli::init {
namespace {

/// Empty if sessions are not recorded.
std::string parts_recorded_in(const Path& top) try {
  const auto recording = workers::recording_in(top);
  if (!recording.sessions) return "";
  std::vector<std::string_view> parts;
  if (recording.prompts) parts.emplace_back("your prompts");
  if (recording.commands) parts.emplace_back("its shell commands");
  if (recording.edits) parts.emplace_back("fingerprints of the lines that it writes");
  if (recording.usage) parts.emplace_back("its token usage");
  parts.emplace_back("its host, model, start and end");
  return fmt::format("{}", fmt::join(parts, ", "));
} catch (const std::invalid_argument&) {
  return "";  // Nothing is, until the mistake that `doctor` names has been corrected.
}

}  // namespace

hosts::Commands commands_for(const Launcher& launcher, const CliArguments& args) {
  const auto toolsets = args.find("--toolsets").value_or("core,changes");
  std::ignore = mcp::toolsets_named(toolsets);
  return {.server = launcher.command({"mcp", "--toolsets", toolsets}),
          .hook = launcher.command({"hook"})};
}

std::vector<const hosts::Host*> hosts_found(const Checkout& checkout) {
  const auto& environment = checkout.settings().environment;
  std::vector<const hosts::Host*> found;
  for (const auto& host : hosts::all()) {
    const std::string name{host.name};
    if (name != "generic" && (environment.locate(name) || environment.locate(name + "-agent") ||
                              is_directory(checkout.top() / ('.' + name))))
      found.push_back(&host);
  }
  return found;
}

Setup::Setup(const CliArguments& args, const Checkout& checkout, Summary& summary)
    : args_{args}, checkout_{checkout}, summary_{summary}, installation_{checkout, summary} {}

void Setup::add_one_host(const hosts::Host& host) {
  if (add_host(host)) note_how_to_start(host);
}

void Setup::add_everything(const Path& git_folder) {
  const auto found = hosts_found(checkout_);
  for (const auto* host : found) add_host(*host);
  for (const auto& hook : git_hooks)
    try_to_add(hook.name, [&] { return part_for(hook, checkout_, git_folder); });
  add_project();
  try {
    set_up_approvals(args_, checkout_, installation_, summary_);
  } catch (const CommandRefused& refusal) {
    summary_.fall_short(fmt::format("Nobody was enrolled: {}", refusal.what()));
  } catch (const Obstacle& obstacle) {
    note_obstacle("the policy", obstacle);
  }
  note_next_steps(found);
}

bool Setup::try_to_add(std::string_view name, const std::function<Part()>& part) {
  try {
    installation_.add(part());
    return true;
  } catch (const Obstacle& obstacle) {
    note_obstacle(name, obstacle);
    return false;
  }
}

void Setup::note_obstacle(std::string_view name, const Obstacle& obstacle) {
  summary_.fall_short(fmt::format("For {}, nothing was written, because {}. Add this by hand:\n{}",
                                  name, obstacle.what(),
                                  printable_lines(obstacle.configuration, "  ")));
}

bool Setup::add_host(const hosts::Host& host) {
  const bool is_added = try_to_add(host.name, [&] { return part_for_host(host); });
  if (is_added && !host.advice.empty()) summary_.note(std::string{host.advice});
  return is_added;
}

void Setup::note_how_to_start(const hosts::Host& host) {
  const auto recorded = host.hooks_file.empty() ? "" : parts_recorded_in(checkout_.top());
  if (recorded.empty()) {
    summary_.note(
        fmt::format("Start each agent of your own under a name, so that it is shown its mail:\n"
                    "  MESHLEDGER_AGENT=team/builder {}",
                    host.name));
    return;
  }
  summary_.note(
      fmt::format("Each session that you start here joins the fleet `team`. The ledger on this "
                  "machine records {}. Secrets are masked, and no file is copied. To turn a part "
                  "off, add a line such as this to {}:\n  record: {{prompts: false}}",
                  recorded, settings::Project::path));
}

/// No ignore rule holds for a file that git tracks, so such a file gets no path if it can do
/// without.
Part Setup::part_for_host(const hosts::Host& host) {
  const auto launcher = Launcher::on_this_machine(args_.settings);
  const bool works_by_name =
      launcher.options.empty() && args_.settings.environment.locate(Launcher::by_name().program);
  const auto portable = host.edits(commands_for(Launcher::by_name(), args_));
  Part part{.name = std::string{host.name}, .edits = host.edits(commands_for(launcher, args_))};
  std::vector<std::string> files;
  for (std::size_t place = 0; place < portable.size(); ++place) {
    const auto& file = files.emplace_back(portable[place].file);
    if (!checkout_.is_tracked(checkout_.top() / file)) continue;
    if (works_by_name) part.edits[place] = portable[place];
    summary_.note(fmt::format("Git tracks {}, {}.", file,
                              works_by_name
                                  ? "so it names meshledger without a path, and you can commit it"
                                  : "and it needs paths of this machine, so do not commit them"));
  }
  if (const auto& git_folder = checkout_.git_folder())
    part.edits.push_back(hosts::ignore_rules(*git_folder, host.name, files));
  return part;
}

void Setup::add_project() {
  const auto file = checkout_.top() / settings::Project::path;
  if (exists(symlink_status(file))) {
    summary_.add(file, Summary::Action::unchanged);
    return;
  }
  const auto proposal = propose_project(checkout_.top(), args_.settings.environment);
  const auto shown = printable_lines(proposal.yaml.substr(proposal.yaml.find('\n') + 1), "  ");
  if (proposal.has_tests) {
    const Part part{.name = "project", .edits = {hosts::whole_file(file, proposal.yaml)}};
    if (try_to_add("the project's file", [&part] { return Part{part}; }))
      summary_.note("Changes will be tested like this:\n" + shown);
  } else {
    summary_.note(fmt::format("No tests were recognised. Name yours in {}, like this:\n{}",
                              settings::Project::path, shown));
  }
}

void Setup::note_next_steps(const std::vector<const hosts::Host*>& found) {
  const auto& environment = args_.settings.environment;
  const auto awaits_commit = [this](std::string_view name) {
    return exists(checkout_.top() / name) && !checkout_.is_tracked(checkout_.top() / name);
  };
  if (awaits_commit(settings::Project::path) || awaits_commit(approvals::ApprovalPolicy::path)) {
    summary_.note(
        "The files in .meshledger count once they are committed on the main branch:\n"
        "  git add .meshledger\n  git commit -m \"Set up meshledger\"");
  }

  std::vector<std::string_view> runtimes;
  for (const auto* host : found) {
    if (!host->runtime.empty() && environment.locate(std::string{host->name}))
      runtimes.push_back(host->runtime);
  }
  const auto usual = settings::default_runtime.in(environment);
  const bool needs_option = !runtimes.empty() && std::ranges::count(runtimes, usual) == 0;
  if (found.empty()) {
    summary_.note(
        "No agent host was found. Install Claude Code, OpenCode or Codex, and run this again.");
    return;
  }
  summary_.note(fmt::format("To have an agent make a change:\n  meshledger do \"REQUEST\" --land{}",
                            needs_option ? fmt::format(" --runtime {}", runtimes.front()) : ""));
  note_how_to_start(*found.front());
}

}  // namespace meshledger::cli::init
