#include "cli/daily/changes/following.hpp"

#include "cli/approvals/remote/syncing.hpp"
#include "cli/daily/changes/narrator.hpp"
#include "cli/output/console.hpp"
#include "eventlog/follower.hpp"
#include "landing/checkpoints.hpp"
#include "landing/discard.hpp"
#include "landing/judging/commit_writer.hpp"
#include "landing/remote/merges.hpp"
#include "landing/remote/pull_request.hpp"
#include "landing/remote/remote.hpp"
#include "landing/remote/syncing.hpp"
#include "landing/results.hpp"
#include "landing/target_policy.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::cli {
namespace {

std::vector<mesh::Landing> landings_in(const mesh::History& history, const Followed& followed) {
  std::vector<mesh::Landing> landings;
  landings.reserve(followed.landings.size());
  for (const auto& id : followed.landings) landings.push_back(mesh::Landing::known(history, id));
  return landings;
}

bool is_at_work(const mesh::History& history, const Followed& followed) {
  return followed.agent && mesh::is_live(mesh::status_of(history, *followed.agent));
}

bool is_over(const mesh::History& history, const Followed& followed, bool is_interrupted) {
  return !is_at_work(history, followed) &&
         std::ranges::all_of(landings_in(history, followed), [&](const mesh::Landing& landing) {
           return landing.is_handed_over() ||
                  (is_interrupted && landing.stage() == LandingStage::awaiting_approval);
         });
}

void call_off(Workspace& workspace, const Followed& followed) {
  const auto& log = workspace.log();
  for (const auto& landing : landings_in(mesh::History{log.read()}, followed)) {
    if (landing.is_handed_over() || landing.stage() == LandingStage::awaiting_approval) continue;
    if (const auto refusal =
            landing::withdraw(workspace.log(), workspace.worker_settings().environment,
                              workspace.caller(), landing.id()))
      warn(refusal->message);
  }
  if (!followed.agent || !is_at_work(mesh::History{log.read()}, followed)) return;
  const auto fleet = mesh::fleet_of(mesh::History{log.read()}, *followed.agent);
  workspace.call("cancel_fleet", object_of({{"fleet_id", fleet}, {"agent_id", followed.agent}}));
}

/// The lander publishes a proposal too, but it can neither ask for a password nor report a failure.
void publish_new_proposals(Workspace& workspace, const Followed& followed,
                           std::set<MessageId>& published) {
  for (const auto& landing : landings_in(mesh::History{workspace.log().read()}, followed)) {
    const auto& council = landing.state.council;
    if (!landing.terms.reaches_remote() || landing.stage() != LandingStage::awaiting_approval ||
        !council || !published.insert(*council).second)
      continue;
    const auto failure = landing::publish_evidence(
        workspace.log(), workspace.worker_settings().environment, landing.terms);
    for (const auto& line : git::lines_in(failure)) warn(line);
  }
}

/// The lander would refuse them, but only after people had voted. One whose pull request is open
/// stays until that has been updated, since it can still be merged.
void withdraw_superseded(Workspace& workspace, const LandingId& id) {
  const auto terms = mesh::Landing::known(mesh::History{workspace.log().read()}, id).terms;
  if (!terms.branch) return;
  for (const auto& other : mesh::live_landings(mesh::Present{workspace.log().read()})) {
    if (other.terms.position < terms.position && other.terms.branch == terms.branch &&
        mesh::is_same_queue(other.terms, terms) && !other.is_handed_over())
      landing::withdraw(workspace.log(), workspace.worker_settings().environment,
                        workspace.caller(), other.id());
  }
}

std::vector<LandingId> call_land(Workspace& workspace, const CliArguments& args,
                                 const std::vector<std::string>& what) {
  const auto message = args.find("--message");
  const auto queued = workspace.call(
      "land", object_of({{"what", what},
                         {"message", message ? std::optional{as_utf8(*message)} : std::nullopt},
                         {"push", args.has("--push")},
                         {"pull_request", args.has("--pr")},
                         {"accept_flagged", args.has("--accept-flagged")}}));
  std::vector<LandingId> ids;
  for (const auto& entry : items_in(member_of(queued, "landings")))
    ids.emplace_back(std::string{text_in(member_of(entry, "landing_id"))});
  return ids;
}

/// Whoever asks again for a pull request wants it up to date. Ends the landings whose pull request
/// has been merged or closed, or whose target has moved on. Returns whether there were any.
bool end_outdated_pull_requests(Workspace& workspace, const std::vector<LandingId>& ids) {
  auto& log = workspace.log();
  const auto& environment = workspace.worker_settings().environment;
  bool has_ended_any = false;
  for (const auto& id : ids) {
    const auto landing = mesh::Landing::known(mesh::History{log.read()}, id);
    if (landing.stage() != LandingStage::awaiting_merge) continue;
    const auto& terms = landing.terms;
    const auto tip = landing::Remote{terms.directory, environment, terms.target}.fetch_target();
    if (landing::settle_pull_request(log, environment, landing, tip)) {
      landing::sign_checkpoint(log, environment, terms.repository, warn);
      has_ended_any = true;
    } else if (tip != landing.state.onto) {
      has_ended_any |= !landing::withdraw(log, environment, workspace.caller(), id);
    }
  }
  return has_ended_any;
}

void require_one_way_to_remote(const CliArguments& args) {
  if (args.has("--push") && args.has("--pr"))
    throw std::invalid_argument{
        "--push pushes the target, and --pr pushes a branch in its place; choose one"};
}

}  // namespace

std::vector<Parameter> landing_parameters() {
  using enum Parameter::Takes;
  return {{.name = "--push",
           .help = "Push the target once it has landed, and never by force",
           .takes = nothing},
          {.name = "--pr",
           .help = "Open or update a pull request with gh, and leave the target as it is",
           .takes = nothing},
          {.name = "--message",
           .placeholder = "TEXT",
           .help = "The message of the commit that lands",
           .short_name = "-m"},
          {.name = "--accept-flagged",
           .help = "Land an agent's unreviewed edits to tests and CI, or what a reviewer declined",
           .takes = nothing}};
}

workers::Target target_for_work(const CliArguments& args) {
  const auto here = std::filesystem::current_path();
  return args.has("--land") && args.has("--pr")
             ? landing::remote_target_of(here, args.settings.environment)
             : workers::target_of(here, args.settings.environment);
}

void check_landing_options(const CliArguments& args) {
  if (!args.has("--land")) {
    for (const auto& parameter : landing_parameters()) {
      if (args.has(parameter.name))
        throw std::invalid_argument{fmt::format("{} needs --land", parameter.name)};
    }
    return;
  }
  if (const auto message = args.find("--message"); message && is_blank(*message))
    throw std::invalid_argument{"--message is blank"};
  require_one_way_to_remote(args);
  const auto& environment = args.settings.environment;
  const auto here = std::filesystem::current_path();
  const auto target = target_for_work(args);
  landing::CommitWriter{here, environment}.committer();
  landing::TargetPolicy::at({here, environment}, target.tip);
  if (args.has("--pr")) landing::require_github(here, environment, target.branch);
  if (!args.has("--push")) return;
  if (const auto refusal =
          landing::Remote{here, environment, target.branch}.check_pushable(target.tip))
    throw CommandRefused{refusal->message};
}

std::vector<LandingId> queue_landings(Workspace& workspace, const CliArguments& args,
                                      const std::vector<std::string>& what) {
  require_one_way_to_remote(args);
  if (args.has("--push") || args.has("--pr")) sync_before_landing(args, workspace);
  auto ids = call_land(workspace, args, what);
  if (args.has("--pr") && end_outdated_pull_requests(workspace, ids))
    ids = call_land(workspace, args, what);
  for (const auto& id : ids) withdraw_superseded(workspace, id);
  return ids;
}

void wait_for_work(Workspace& workspace, const Followed& followed, bool is_quiet) {
  const auto& log = workspace.log();
  Narrator narrator{workspace, followed.start};
  if (followed.agent) narrator.follow(*followed.agent);
  for (const auto& id : followed.landings) {
    narrator.follow(id);
    const auto snapshot = log.read();
    const auto landing = mesh::Landing::known(mesh::History{snapshot}, id, Reading::with_text);
    if (!is_quiet && landing.state.position < followed.start && !landing.is_handed_over())
      print(printable_lines(landing::account_of(mesh::History{snapshot}, landing)));
  }

  std::set<MessageId> published;
  const eventlog::Follower follower{log};
  for (int heeded = interruption().number();;) {
    follower.clear();
    workspace.dispatcher().advance();
    publish_new_proposals(workspace, followed, published);
    const bool is_last_look = is_over(mesh::History{log.read()}, followed, heeded < 0);
    if (!is_quiet) narrator.catch_up();
    if (is_last_look) return;
    wait_for_input({heeded, follower.descriptor()},
                   Instant::clock::now() +
                       (narrator.has_live_output() ? limits::redraw_interval : limits::wait_tick));
    if (!wait_for_input({heeded}, Instant::clock::now())) continue;
    heeded = -1;
    call_off(workspace, followed);
  }
}

int exit_status_of(const eventlog::Log& log, const Followed& followed) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto landings = landings_in(history, followed);
  if (std::ranges::count(landings, LandingStage::unjudged, &mesh::Landing::stage) > 0)
    return exit_status::unusable;
  const bool is_complete =
      !followed.agent || mesh::status_of(history, *followed.agent) == AgentStatus::complete;
  return is_complete && std::ranges::all_of(landings, landing::has_succeeded)
             ? exit_status::success
             : exit_status::negative;
}

}  // namespace meshledger::cli
