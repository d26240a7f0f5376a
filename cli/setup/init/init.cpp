#include <algorithm>
#include <stdexcept>

#include <fmt/ranges.h>

#include "cli/approvals/keys/passphrase.hpp"
#include "cli/output/console.hpp"
#include "cli/setup/init/setup.hpp"
#include "cli/setup/proposal.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/names.hpp"
#include "settings/project.hpp"

namespace meshledger::cli {
namespace {

using init::Checkout;
using init::Summary;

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

std::string advice_outside_repository() {
  return fmt::format(
      "This is no git repository, so init can only configure a host: meshledger init {} [--write]",
      fmt::join(host_names(), "|"));
}

/// What is printed is a valid project's file, with the rest as comments.
void preview_everything(const CliArguments& args, const Checkout& checkout) {
  std::vector<std::string_view> found;
  for (const auto* host : init::hosts_found(checkout)) found.push_back(host->name);
  const auto proposal = propose_project(checkout.top(), args.settings.environment);
  if (args.has("--json")) {
    print_json(object_of({{"project", proposal.yaml}, {"hosts", found}}));
    return;
  }
  print(fmt::format("{}\n# Hosts found: {}\n", proposal.yaml,
                    found.empty() ? "none" : fmt::to_string(fmt::join(found, ", "))));
  if (exists(symlink_status(checkout.top() / settings::Project::path))) {
    warn(fmt::format("{} exists already, and will stay as it is", settings::Project::path));
  } else if (!proposal.has_tests) {
    warn(fmt::format("no tests were recognised; name them in {}", settings::Project::path));
  }
  warn("nothing was written; `meshledger init --write` sets everything up");
}

void preview_host(const CliArguments& args, const hosts::Host& host) {
  const auto entry =
      host.edits(commands_for(init::Launcher::on_this_machine(args.settings), args)).front();
  if (args.has("--json")) {
    print_json(object_of({{"file", entry.file}, {"configuration", entry.apply("")}}));
  } else {
    print(entry.apply(""));
  }
  if (args.has("--write"))
    throw CommandRefused{
        "nothing was written, because a generic host has no known configuration file; add the "
        "configuration above by hand"};
  warn(entry.file.empty() ? "add this to your host's list of MCP servers"
                          : fmt::format("add this to the project's {}, or run again with "
                                        "--write, which also adds the hooks",
                                        entry.file));
}

void check_init_options(const CliArguments& args) {
  if (args.has("--write") && args.has("--remove"))
    throw std::invalid_argument{"give --write or --remove, and not both"};
  if (args.has("--enrol") && (!args.has("--write") || args.has("HOST")))
    throw std::invalid_argument{"--enrol goes only with `init --write`, without a host"};
  if (const auto name = args.find("--enrol")) {
    args.settings.require_operator("enrol a person");
    if (const auto refusal = check_name(*name))
      throw std::invalid_argument{"--enrol: " + refusal->message};
  }
}

int run_init(const CliArguments& args) {
  check_init_options(args);
  const auto name = args.find("HOST");
  const auto* host = name ? &host_named(*name) : nullptr;
  const Checkout checkout{args.settings};
  const auto& git_folder = checkout.git_folder();
  Summary summary;
  if (args.has("--remove")) {
    if (!git_folder)
      throw std::invalid_argument{
          "this is no git repository, and only in one does init record what it wrote"};
    init::Installation{checkout, summary}.remove(name);
    if (summary.is_empty()) summary.note("Nothing that init wrote is left here.");
  } else if (host != nullptr && args.has("--write") && name != "generic") {
    init::Setup{args, checkout, summary}.add_one_host(*host);
  } else if (host != nullptr) {
    preview_host(args, *host);
    return exit_status::success;
  } else if (!git_folder) {
    if (args.has("--write") || args.has("--json"))
      throw std::invalid_argument{advice_outside_repository()};
    print(advice_outside_repository() + '\n');
  } else if (args.has("--write")) {
    init::Setup{args, checkout, summary}.add_everything(*git_folder);
  } else {
    preview_everything(args, checkout);
    return exit_status::success;
  }
  return summary.show(checkout, args.has("--json"));
}

}  // namespace

Subcommand subcommands::init() {
  using enum Parameter::Takes;
  return {
      .name = "init",
      .summary = "Set up this repository: its hosts, git hooks, tests and policy",
      .details =
          "With --write it configures the hosts that it finds, adds to git's hooks, writes "
          ".meshledger/project.yaml, and has git ignore the files that hold this machine's paths. "
          "At a terminal it offers to enrol you and write the policy. It keeps what the files "
          "hold, and can be run again. Exits 1 if something is left to be done by hand.",
      .examples = {"meshledger init --write", "meshledger init --write --enrol alice",
                   "meshledger init claude --write", "meshledger init --remove"},
      .parameters =
          {{.name = "HOST",
            .help = fmt::format("Deal with only this host: {}", fmt::join(host_names(), ", ")),
            .words = host_names()},
           {.name = "--write",
            .help =
                "Write the files. Without it, the project's file or the host's entry is printed",
            .takes = nothing},
           {.name = "--remove",
            .help = "Take out what --write put in, and keep your own edits",
            .takes = nothing},
           {.name = "--enrol",
            .placeholder = "NAME",
            .help = "Enrol you under this name, and write a policy that needs your approval",
            .offers = {NameKind::approver}},
           passphrase_parameter(),
           {.name = "--toolsets",
            .placeholder = "LIST",
            .help = "The toolsets that the hosts list, as for `meshledger mcp`. By default "
                    "core,changes"},
           json_flag()},
      .run = run_init};
}

}  // namespace meshledger::cli
