#include "settings/settings.hpp"

#include "cli/command_line.hpp"
#include "cli/output/console.hpp"

namespace meshledger::cli {
namespace {

constexpr std::string_view settings_preamble = R"(# Settings

`meshledger settings` prints this page from the declarations that the program reads them by.

Settings are environment variables. A blank one is unset, and a bad one stops the command that needs
it, naming the variable. A leading `~/` in a path means the home folder. A switch takes 1 or 0, or
`true`, `on`, `yes` and their opposites. A worker runs under the settings of the server that was
asked for it. [Differences from MeshFleet](meshfleet.md#settings) lists those that have no effect.

| Variable | Default | Meaning |
|---|---|---|
)";

int run_settings(const CliArguments& /*args*/) {
  print(settings_preamble);
  for (const auto* setting : settings::all) {
    print(fmt::format("| `{}`{} | {} | {} |\n", setting->name,
                      setting->has_older_name ? ", else `" + setting->older_name() + '`' : "",
                      setting->usual.empty() ? "none" : fmt::format("`{}`", setting->usual),
                      setting->meaning));
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::settings() {
  return {
      .name = "settings", .summary = "Describe every environment variable", .run = run_settings};
}

}  // namespace meshledger::cli
