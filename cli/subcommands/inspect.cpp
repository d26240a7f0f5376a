#include <stdexcept>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/workspace.hpp"
#include "inspect/json_views.hpp"
#include "inspect/text_views.hpp"
#include "inspect/time_text.hpp"
#include "runtime/fleet_status.hpp"
#include "runtime/git/repository.hpp"

namespace meshledger::cli {
namespace {

/// What the command line asks for, checked before any ledger is opened.
struct Question {
  bool wants_timeline = false;
  bool wants_json = false;
  std::optional<std::string> fleet_name;
  projections::TimelineWindow window;
};

std::optional<Time> bound_in(const Given& given, const std::string& option) {
  const auto text = given.find(option);
  if (!text) return std::nullopt;
  const auto time = inspect::parse_time(*text);
  if (!time) throw std::invalid_argument{fmt::format("{}: {}", option, time.refusal().message)};
  return *time;
}

std::optional<Repository> repository_in(const Given& given) {
  const auto folder = given.find("--repo");
  if (!folder) return std::nullopt;
  auto repository =
      std::filesystem::exists(*folder) ? runtime::repository_of(*folder) : std::nullopt;
  if (!repository)
    throw std::invalid_argument{fmt::format("--repo: {} is not in a git repository", *folder)};
  return repository;
}

Question question_in(const Given& given) {
  auto words = given.all("WHAT");
  const bool wants_timeline = !words.empty() && words.front() == "timeline";
  if (wants_timeline) words.erase(words.begin());
  if (words.size() > 1) throw std::invalid_argument{"inspect takes at most one fleet"};

  const auto from = bound_in(given, "--from");
  const auto to = bound_in(given, "--to");
  if ((from || to) && !wants_timeline)
    throw std::invalid_argument{"--from and --to go with `inspect timeline`"};
  if (from && to && *from >= *to) throw std::invalid_argument{"--from must be before --to"};
  return {.wants_timeline = wants_timeline,
          .wants_json = given.has("--json"),
          .fleet_name = words.empty() ? std::nullopt : std::optional{words.front()},
          .window = {.repository = repository_in(given), .from = from, .to = to}};
}

/// Messages may name a fleet that was never spawned, so a name that matches none is kept.
FleetId fleet_named(projections::Store& store, const std::string& name) {
  const auto fleets = store.ask(projections::fleets_named, name);
  if (fleets.size() > 1) {
    throw std::invalid_argument{
        fmt::format("{} fleets end in {}; give the whole id", fleets.size(), name)};
  }
  return fleets.empty() ? FleetId{name} : fleets.front();
}

void print_envelope(std::string_view kind, Json content) {
  print_json(object_of({{"schema", "meshfleet.inspect/v1"},
                        {"kind", kind},
                        {kind == "error" ? "error" : "data", std::move(content)}}));
}

void show_fleets(projections::Store& store, const Question& question) {
  const auto fleets = store.ask(projections::fleet_summaries, question.window.repository);
  if (question.wants_json) {
    print_envelope("fleets", inspect::json_of_each(fleets));
  } else {
    print(inspect::text_of(fleets));
  }
}

int show_fleet(Workspace& workspace, const Question& question, const FleetId& id) {
  const auto detail = runtime::observe_fleet(workspace.store(), workspace.log().folder(), id);
  const auto& repository = question.window.repository;
  if (!detail.fleet || (repository && detail.fleet->repository != repository)) {
    const auto error =
        fmt::format("there is no fleet {}{}", id, repository ? " in " + repository->str() : "");
    if (question.wants_json) {
      print_envelope("error", to_json(error));
    } else {
      warn(error);
    }
    return exit_status::negative;
  }
  if (question.wants_json) {
    print_envelope("fleet", inspect::json_of(detail, inspect::Verbosity::full));
  } else {
    print(inspect::text_of(*detail.fleet, detail.agents, system_time()));
  }
  return exit_status::success;
}

void show_timeline(projections::Store& store, const Question& question) {
  const auto& window = question.window;
  if (!question.wants_json) {
    print(store.ask(inspect::timeline_text, window));
    return;
  }
  auto rows = inspect::json_of_each(store.ask(projections::timeline, window));
  if (window.from || window.to) {
    print_envelope("timeline_window", inspect::json_of(window, std::move(rows)));
  } else {
    print_envelope("timeline", std::move(rows));
  }
}

int run(const Given& given) {
  auto question = question_in(given);
  Workspace workspace{given.settings, Workspace::IfAbsent::use_an_empty_one};
  workspace.dispatcher().advance();
  auto& store = workspace.store();
  if (question.fleet_name) question.window.fleet = fleet_named(store, *question.fleet_name);

  if (question.wants_timeline) {
    show_timeline(store, question);
  } else if (question.window.fleet) {
    return show_fleet(workspace, question, *question.window.fleet);
  } else {
    show_fleets(store, question);
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::inspect() {
  using enum Parameter::Takes;
  return {.name = "inspect",
          .summary = "Show the fleets, one fleet, or a timeline",
          .parameters =
              {{.name = "WHAT",
                .help = "Nothing, FLEET, or timeline [FLEET]. An id's last 8 characters will do",
                .takes = several},
               {.name = "--from",
                .help = "Start the timeline at epoch ms, 2026-01-31 or 2026-01-31T09:30:00Z"},
               {.name = "--to", .help = "End the timeline just before this time"},
               {.name = "--repo", .help = "Keep to the git repository that this folder is in"},
               {.name = "--json", .help = "Print JSON", .takes = nothing}},
          .run = run};
}

}  // namespace meshledger::cli
