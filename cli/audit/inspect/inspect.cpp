#include "cli/audit/exporting.hpp"
#include "cli/audit/inspect/follow.hpp"
#include "cli/audit/inspect/known_ids.hpp"
#include "cli/audit/inspect/options.hpp"
#include "cli/audit/verification.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "cli/repository_scope.hpp"
#include "inspect/views/audit_views.hpp"
#include "inspect/views/event_views.hpp"
#include "inspect/views/json_views.hpp"
#include "inspect/views/runs/tree.hpp"
#include "inspect/views/text_views.hpp"
#include "mcp/status/fleet_status.hpp"
#include "projections/queries/summaries.hpp"
#include "projections/store/missing_rows.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::cli {
namespace {

using Topic = InspectOptions::Topic;

class Inspector {
 public:
  Inspector(const Settings& settings, const InspectOptions& question)
      : question_{question},
        workspace_{settings, question.topic == Topic::follow ||
                                     (question.topic == Topic::export_all && question.argument)
                                 ? Workspace::IfAbsent::refuse
                                 : Workspace::IfAbsent::use_an_empty_one},
        scope_{scope_of(workspace_)} {
    if (question.topic != Topic::export_all) workspace_.dispatcher().advance();
    if (const auto& folder = question.repository_folder)
      repository_ = workers::repository_of(workspace_.log(), *folder);
  }

  /// Returns the exit status.
  int answer() {
    const auto topic = question_.topic;
    keep_to_scope();
    if (const auto refusal = check_rows()) return show_error(refusal->message);
    if (topic == Topic::fleets && question_.argument)
      return show_fleet(fleet().value_or(FleetId{}));
    if (const auto error = unknown_subject()) return show_error(*error);
    if (topic == Topic::fleets) show_fleets();
    if (topic == Topic::timeline) show_timeline();
    if (topic == Topic::metrics) show_metrics();
    if (topic == Topic::events) show_events();
    if (topic == Topic::receipts || topic == Topic::councils) show_answers();
    if (topic == Topic::follow) follow_messages(workspace_.log(), fleet(), question_.wants_json);
    if (topic == Topic::export_all) export_as("json", workspace_, question_.argument);
    return exit_status::success;
  }

 private:
  std::optional<FleetId> fleet() {
    if (!question_.argument) return std::nullopt;
    return FleetId{workspace_.id_of(mesh::IdKind::fleet, *question_.argument)};
  }

  std::optional<AgentId> agent() {
    if (!question_.agent_name) return std::nullopt;
    return AgentId{workspace_.id_of(mesh::IdKind::agent, *question_.agent_name)};
  }

  /// The list of fleets and the timeline narrow themselves, and the metrics are only counts.
  void keep_to_scope() {
    const auto topic = question_.topic;
    const bool is_elsewhere = repository_ && !scope_.covers(repository_);
    if (topic == Topic::events || topic == Topic::export_all || is_elsewhere) {
      require_in_scope(workspace_, std::nullopt);
    } else if (topic == Topic::receipts || topic == Topic::councils || topic == Topic::follow) {
      require_in_scope(workspace_, fleet());
    } else if (const auto id = fleet()) {
      require_in_scope(workspace_, mesh::IdKind::fleet, id->str());
    }
  }

  std::optional<Refusal> check_rows() {
    const auto id = question_.topic == Topic::export_all ? std::nullopt : fleet();
    return id ? projections::check_rows_of(workspace_.store(), workspace_.log(), id->str())
              : std::nullopt;
  }

  /// An empty answer about a mistyped name would say that nothing has happened.
  std::optional<std::string> unknown_subject() {
    const auto topic = question_.topic;
    if (topic != Topic::timeline && topic != Topic::receipts && topic != Topic::councils)
      return std::nullopt;
    if (const auto id = fleet(); id && !is_known(workspace_, *id))
      return fmt::format("there is no fleet {}", *id);
    if (const auto id = agent(); id && !is_known(workspace_, *id))
      return fmt::format("there is no agent {}", *id);
    return std::nullopt;
  }

  int show_error(const std::string& error) const {
    show("error", to_json(error), "");
    if (!question_.wants_json) warn(error);
    return exit_status::negative;
  }

  void show(std::string_view kind, Json data, const std::string& text) const {
    if (question_.wants_json) {
      print_json(inspect::inspection_of(kind, std::move(data)));
    } else {
      print(text);
    }
  }

  void show_fleets() {
    auto scope = scope_;
    if (repository_) scope.repositories = {repository_};
    const auto fleets =
        workspace_.store().ask(projections::fleet_summaries, scope, projections::Span{});
    show("fleets", inspect::json_of_each(fleets), inspect::text_of(fleets));
  }

  /// A run's agents do not show the tasks that wait, or that were claimed.
  std::string tasks_of(const FleetId& id) {
    const auto log = workspace_.log().read();
    const mesh::History history{log};
    const auto run = mesh::Run::load(history, id);
    if (!run) return "";
    auto text = fmt::format("\n{}:\n", inspect::progress_of(history, run->graph));
    for (const auto& line : inspect::tree_of(history, run->graph, system_time()))
      text += fmt::format("  {}\n", line.text);
    return text;
  }

  int show_fleet(const FleetId& id) {
    const auto detail = mcp::observe_fleet(workspace_.store(), workspace_.log(), id);
    if (detail.fleet && (!repository_ || detail.fleet->repository == repository_)) {
      show("fleet", inspect::json_of(detail, inspect::Verbosity::full),
           inspect::text_of(*detail.fleet, detail.agents, system_time()) + tasks_of(id));
      return exit_status::success;
    }
    return show_error(
        fmt::format("there is no fleet {}{}", id, repository_ ? " in " + repository_->str() : ""));
  }

  void show_timeline() {
    auto window = question_.window;
    window.repository = repository_;
    window.scope = scope_;
    window.fleet = fleet();
    window.agent = agent();
    if (!question_.wants_json) {
      print(workspace_.store().ask(inspect::timeline_text, window));
      return;
    }
    Output output;
    workspace_.store().stream([&](sqlite::Database& database) {
      inspect::write_timeline(database, window, output.sink());
    });
    output.finish();
  }

  void show_metrics() {
    const auto metrics = workspace_.store().ask(projections::metrics);
    show("metrics", inspect::json_of(metrics), inspect::text_of(metrics));
  }

  void show_events() {
    constexpr std::uint64_t usual_count = 20;
    const auto count =
        from_decimal<std::uint64_t>(question_.argument.value_or("")).value_or(usual_count);
    const auto lines = inspect::last_log_lines(workspace_.log().read(), count);
    show("events", lines, inspect::text_of_log_lines(lines));
  }

  void show_answers() {
    Output output;
    const inspect::AuditView view{
        .fleet = fleet(), .is_json = question_.wants_json, .sink = output.sink()};
    workspace_.store().stream([&](sqlite::Database& database) {
      const auto& log = workspace_.log();
      if (question_.topic == Topic::receipts)
        write_receipts(database, mesh::Present{log.read()}, view);
      if (question_.topic == Topic::councils)
        write_councils(database, mesh::History{log.read()}, log.now(), view);
    });
    output.finish();
  }

  const InspectOptions& question_;
  Workspace workspace_;
  mesh::Scope scope_;
  /// The one that the question is kept to, if any.
  std::optional<Repository> repository_;
};

int show_verdict(const Settings& settings, const InspectOptions& question,
                 inspect::Wrapping wrapping) {
  Verification verification{
      .target = question.argument ? Path{*question.argument} : settings.ledger(),
      .wants_json = question.wants_json,
      .form = {.wrapping = wrapping, .explains = question.explains}};
  std::optional<TemporaryFolder> empty;
  if (question.topic == Topic::verify && !question.argument &&
      !eventlog::Log::exists_in(settings.ledger())) {
    warn(fmt::format("there is no ledger in {} yet; answering for an empty one",
                     settings.ledger().string()));
    verification.target =
        eventlog::Log{empty.emplace().path(), eventlog::Access::write, mesh::indexer()}.folder();
  }
  return run_verification(settings, verification);
}

int run_inspect(const CliArguments& args) {
  const auto question = InspectOptions::in(args);
  switch (question.topic) {
    case Topic::verify:
      return show_verdict(args.settings, question, inspect::Wrapping::inspect);
    case Topic::verify_v2:
      return show_verdict(args.settings, question, inspect::Wrapping::v2);
    case Topic::verify_v3:
      return show_verdict(args.settings, question, inspect::Wrapping::v3);
    default:
      return Inspector{args.settings, question}.answer();
  }
}

}  // namespace

Subcommand subcommands::inspect() {
  return {
      .name = "inspect",
      .summary = "List fleets, the timeline, receipts, councils or events",
      .examples = {"meshledger inspect timeline --from 2h", "meshledger inspect --councils team"},
      .parameters = InspectOptions::parameters(),
      .run = run_inspect};
}

}  // namespace meshledger::cli
