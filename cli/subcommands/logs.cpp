#include <thread>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/workspace.hpp"
#include "inspect/terminal.hpp"
#include "mesh/fleets/fleet.hpp"
#include "projections/agents.hpp"
#include "runtime/transcript.hpp"

namespace meshledger::cli {
namespace {

using projections::AttemptRow;

constexpr Duration between_looks{100};

void show(std::string_view text) { print(inspect::printable_lines(text)); }

class Viewer {
 public:
  Viewer(Workspace& workspace, AgentId agent, bool follows)
      : workspace_{workspace}, agent_{std::move(agent)}, follows_{follows} {
    if (follows) workspace.log().keep_up();
  }

  void show_all() {
    if (attempts().empty()) show("(It joined or was imported, so it has no attempts here.)");
    for (std::size_t index = 0; index < attempts().size(); ++index) show_attempt(index);
  }

 private:
  std::vector<AttemptRow> attempts() {
    workspace_.dispatcher().advance();
    return workspace_.store().ask(projections::attempts_of, agent_);
  }

  void show_attempt(std::size_t index) {
    auto attempt = attempts().at(index);
    show(fmt::format("== {} {}, on {}", attempt.turn ? "discussion turn" : "attempt",
                     attempt.turn.value_or(attempt.number), attempt.runtime));
    std::optional<runtime::Transcript> transcript;
    if (const auto absence = runtime::absence_of_files(workspace_.log(), agent_, attempt.id)) {
      show(fmt::format("({})", *absence));
    } else {
      transcript.emplace(runtime::AttemptFolder{workspace_.log().folder(), attempt.id},
                         workspace_.policy(), attempt.runtime, show);
    }
    while (true) {
      if (transcript) transcript->catch_up();
      if (!follows_ || !mesh::is_live(attempt.status)) break;
      std::this_thread::sleep_for(between_looks);
      attempt = attempts().at(index);
    }
    if (transcript) transcript->finish();
    show(fmt::format("== {}{}", name_of(attempt.status),
                     attempt.error ? ": " + *attempt.error : ""));
  }

  Workspace& workspace_;
  AgentId agent_;
  bool follows_;
};

int run(const Given& given) {
  const auto name = given.find("AGENT").value_or("");
  Workspace workspace{given.settings, Workspace::IfAbsent::use_an_empty_one};
  const auto agent = workspace.id_named("agents", name);
  if (!agent) {
    warn(fmt::format("there is no agent {}; `meshledger inspect FLEET` lists them", name));
    return exit_status::negative;
  }
  Viewer{workspace, AgentId{*agent}, given.has("--follow")}.show_all();
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::logs() {
  using enum Parameter::Takes;
  return {.name = "logs",
          .summary = "Show what an agent's worker has said and done",
          .parameters = {{.name = "AGENT",
                          .help = "Its id, or the last 8 characters",
                          .takes = exactly_one},
                         {.name = "--follow",
                          .help = "Go on until the agent has ended",
                          .takes = nothing,
                          .short_name = "-f"}},
          .run = run};
}

}  // namespace meshledger::cli
