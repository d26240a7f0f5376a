#include <algorithm>
#include <stdexcept>

#include <fmt/ranges.h>

#include "cli/command_line.hpp"
#include "cli/output/console.hpp"
#include "cli/setup/hosts/hosts.hpp"
#include "cli/setup/proposal.hpp"
#include "mcp/tools/toolsets.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"
#include "settings/project.hpp"

namespace meshledger::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string_view> host_names() {
  std::vector<std::string_view> names;
  std::ranges::transform(hosts::all(), std::back_inserter(names), &hosts::Host::name);
  return names;
}

const hosts::Host& host_named(const std::string& name) {
  const auto host = std::ranges::find(hosts::all(), name, &hosts::Host::name);
  if (host != hosts::all().end()) return *host;
  throw std::invalid_argument{fmt::format("there is no host {}; {}choose from {}", name,
                                          suggestion_for(name, host_names()),
                                          fmt::join(host_names(), ", "))};
}

hosts::Commands commands_for(const CliArguments& args) {
  const auto& settings = args.settings;
  const auto toolsets = args.find("--toolsets").value_or("core,changes");
  std::ignore = mcp::toolsets_named(toolsets);
  const auto program = settings.program.string();
  hosts::Commands commands{.server = {program, "mcp", "--toolsets", toolsets},
                           .hook = {program, "hook"}};
  // The host may be started without the variable that names the ledger now.
  if (settings.named_ledger && settings.named_ledger != settings.usual_ledger()) {
    for (auto* command : {&commands.server, &commands.hook})
      command->insert(command->end(),
                      {"--ledger", absolute(settings.ledger()).lexically_normal().string()});
  }
  return commands;
}

struct Change {
  Path file;
  std::string before;
  std::string after;
};

Change change_by(const hosts::Edit& edit, const Path& project) {
  Change change{.file = project / edit.file, .before = {}, .after = {}};
  try {
    if (exists(change.file)) change.before = read_whole_file(change.file, limits::host_file_bytes);
    change.after = edit.apply(change.before);
    return change;
  } catch (const std::exception& reason) {
    print(edit.apply(""));
    throw CommandRefused{
        fmt::format("nothing was written, because {} cannot be updated: {}. Add the configuration "
                    "above to that file by hand",
                    change.file.string(), reason.what())};
  }
}

void write(const Change& change) {
  using enum fs::perms;
  fs::create_directories(change.file.parent_path());
  const Replacement replacement{change.file};
  write_file(replacement.path(), change.after);
  fs::permissions(replacement.path(), exists(change.file)
                                          ? status(change.file).permissions()
                                          : owner_read | owner_write | group_read | others_read);
  replacement.commit();
}

void merge_into_project(const std::vector<hosts::Edit>& edits) {
  const auto here = fs::current_path();
  std::vector<Change> changes;
  changes.reserve(edits.size());
  for (const auto& edit : edits)
    changes.push_back(change_by(edit, git::top_of(here).value_or(here)));
  for (const auto& change : changes) {
    if (change.after != change.before) write(change);
    print(printable_lines(fmt::format(
        "{} {}", change.after == change.before ? "Unchanged:" : "Wrote", change.file.string())));
  }
}

/// What is printed is a valid project's file, with the advice as a comment.
int init_project(const CliArguments& args) {
  const auto for_hosts = fmt::format("To configure a host, run: meshledger init {} [--write]",
                                     fmt::join(host_names(), "|"));
  const auto top = git::top_of(fs::current_path());
  if (!top) {
    const auto advice = "This is no git repository, so it can have no project's file. " + for_hosts;
    if (args.has("--write")) throw std::invalid_argument{advice};
    print(advice + '\n');
    return exit_status::success;
  }
  const auto file = *top / settings::Project::path;
  const bool has_file = exists(fs::symlink_status(file));
  const auto proposal = propose_project(*top, args.settings.environment);
  if (args.has("--write") && !has_file && proposal.has_tests) {
    write({.file = file, .before = "", .after = proposal.yaml});
    print(printable_lines(fmt::format(
        "{}\nWrote {}\nIt counts once it is committed on {}. Then run: meshledger test\n{}",
        proposal.yaml, file.string(), proposal.target, for_hosts)));
    return exit_status::success;
  }
  print(fmt::format("{}\n# {}\n", proposal.yaml, for_hosts));
  const auto obstacle =
      has_file ? file.string() + " exists already; edit it by hand"
               : fmt::format("no tests were recognised; name them in {}, as above", file.string());
  if (args.has("--write")) throw CommandRefused{"nothing was written, because " + obstacle};
  warn(has_file || !proposal.has_tests
           ? obstacle
           : fmt::format("run again with --write to save this as {}", settings::Project::path));
  return exit_status::success;
}

int run_init(const CliArguments& args) {
  const auto name = args.find("HOST");
  if (!name) return init_project(args);
  const auto& host = host_named(*name);
  const auto edits = host.edits(commands_for(args));
  const auto& entry = edits.front();
  if (!args.has("--write") || entry.file.empty()) {
    print(entry.apply(""));
    if (args.has("--write"))
      throw CommandRefused{
          "nothing was written, because a generic host has no known configuration file; add the "
          "configuration above by hand"};
    warn(entry.file.empty() ? "add this to your host's list of MCP servers"
                            : fmt::format("add this to the project's {}, or run again with "
                                          "--write, which also adds the mail hook",
                                          entry.file));
    return exit_status::success;
  }
  merge_into_project(edits);
  print(
      fmt::format("{}Start each agent with its own name, so that the hook shows it its mail and it "
                  "keeps its identity after a restart:\n  MESHLEDGER_AGENT=team/alice {}\n",
                  host.advice, host.name));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::init() {
  return {
      .name = "init",
      .summary = "Propose the project's file, or configure a host such as Claude Code",
      .details =
          "Without HOST it proposes .meshledger/project.yaml, which names the project's tests. "
          "Without --write, the configuration is only printed. Exits 1 if a host's cannot be "
          "merged into an existing file, or if the project's file exists already.",
      .parameters =
          {{.name = "HOST", .help = fmt::to_string(fmt::join(host_names(), ", "))},
           {.name = "--write",
            .help =
                "Write the project's file, or add the MCP server and the mail hook to the host's",
            .takes = Parameter::Takes::nothing},
           {.name = "--toolsets",
            .placeholder = "LIST",
            .help = "The toolsets that the host lists, as for `meshledger mcp`. By default "
                    "core,changes"}},
      .run = run_init};
}

}  // namespace meshledger::cli
