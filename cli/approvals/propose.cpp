#include "approvals/gate/change.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "cli/approvals/remote/syncing.hpp"
#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "cli/workspace.hpp"
#include "landing/open_council.hpp"
#include "landing/target_policy.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/pins.hpp"
#include "platform/formats/terminal.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::cli {
namespace {

/// A council must name a fleet, and the operator is in none.
constexpr std::string_view operators_fleet = "proposals";

/// The commits that are to be voted on, and the policy that judges them.
class Proposal {
 public:
  explicit Proposal(const CliArguments& args)
      : target_{workers::target_of(std::filesystem::current_path(), args.settings.environment)},
        commits_{".", args.settings.environment},
        name_{args.find("BRANCH").value_or("HEAD")},
        commit_{commits_.refs().resolve(name_)},
        tip_{target_.tip_for(commits_, commit_)},
        base_{commits_.refs().resolve(args.find("--base").value_or(tip_))},
        policy_{read_policy()} {
    if (commits_.descends_from(base_, commit_)) {
      throw CommandRefused{
          fmt::format("{} has all of {} already; commit the change on a branch, and propose that",
                      args.find("--base").value_or(target_.branch), name_)};
    }
    change_ = approvals::change_of(commits_, commit_, base_);
    policy_.apply_to(change_, commits_, tip_);
    policy_.add_version_at(commits_, commit_);
  }

  const std::string& target() const { return target_.branch; }
  const Change& change() const { return change_; }

  bool is_approved(const eventlog::Log& log) const {
    return !policy_.check_approval(commits_, log, base_, commit_);
  }

  /// Its voters, signoffs and quorum.
  mesh::OpenCouncil seats(const mesh::History& history) const {
    mesh::OpenCouncil council{};
    policy_.seat(council, history);
    return council;
  }

  std::string subject() const { return approvals::subject_of(change_, commits_); }

 private:
  landing::TargetPolicy read_policy() const {
    auto policy = landing::TargetPolicy::at(commits_, tip_);
    if (!policy) {
      throw CommandRefused{fmt::format(
          "{} has no {} to say who approves; `meshledger init --write` offers one to commit there",
          target_.branch, approvals::ApprovalPolicy::path)};
    }
    return *std::move(policy);
  }

  workers::Target target_;
  git::Commits commits_;
  std::string name_;
  git::CommitId commit_;
  git::CommitId tip_;
  git::CommitId base_;
  landing::TargetPolicy policy_;
  Change change_;
};

MessageId open_council(const CliArguments& args, Workspace& workspace, const Proposal& proposal,
                       const mesh::OpenCouncil& seats) {
  auto arguments = object_of({{"subject", args.find("--subject").value_or(proposal.subject())},
                              {"commit", proposal.change().commit},
                              {"base", proposal.change().base},
                              {"voters", seats.voters},
                              {"required_signoffs", seats.required_signoffs},
                              {"quorum", seats.quorum},
                              {"require_authenticated", true}});
  // As in a landing, the proposer is never a person, so whoever asks may also approve.
  if (!workspace.caller().fleet) {
    arguments = object_of({{"proposer", Actor::the_operator().id}, {"fleet_id", operators_fleet}},
                          std::move(arguments));
  }
  const auto result = workspace.call("open_ratification", std::move(arguments));
  return MessageId{std::string{text_in(member_of(result, "message_id"))}};
}

std::string describe_opening(const Style& style, const Proposal& proposal,
                             const CouncilOpened& terms, bool is_new) {
  const auto name = short_form(terms.council.str());
  return style.wrapped({fmt::format(
             "Council {} {} on {}, for {}. It needs the approval of {}:", name,
             is_new ? "is open" : "is open already", approvals::describe(proposal.change()),
             proposal.target(), approvals::describe_quorum(terms))}) +
         style.command("approve " + name, "  ");
}

std::string advice_on_syncing(const Style& style, const mesh::OpenCouncil& seats) {
  if (!mesh::has_ssh_key(seats.pinned)) return "";
  return style.wrapped(
             {"To let them vote from their own clones, and later to fetch their ballots:"}) +
         style.command("sync", "  ");
}

void warn_of_strangers(const mesh::History& history, const mesh::OpenCouncil& seats) {
  for (const auto& voter : seats.voters.value_or(std::vector<AgentId>{})) {
    if (!mesh::approver_named(history, voter) &&
        std::ranges::count(seats.pinned, voter, &ApproverEnrolled::name) == 0)
      warn(fmt::format("{0} is not enrolled here, and votes after `meshledger approver add {0}`",
                       voter));
  }
}

/// Throws unless reviewers can now see the council, or their ballots have ended it.
void publish_proposal(const CliArguments& args, Workspace& workspace, Upstream& upstream,
                      const MessageId& id) {
  const auto publication = sync_ledger(args, workspace, upstream).publication;
  if (std::ranges::count(publication.proposals, id) > 0 ||
      mesh::History{workspace.log().read()}.has(mesh::keys::resolution(id)))
    return;
  throw std::runtime_error{
      publication.withheld.contains(id)
          ? "reviewers cannot see the proposal yet"
          : "the commit is on no branch, so it is not published; put it on one"};
}

int run_propose(const CliArguments& args) {
  const Proposal proposal{args};
  auto upstream = args.has("--push") ? std::optional{Upstream{args}} : std::nullopt;
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  workspace.join_as_named();
  const auto& log = workspace.log();
  const Style style{args.settings.environment, log.now()};
  const auto report = [&](JsonObject result, const std::string& text) {
    result = object_of(
        {{"target", proposal.target()}, {"change", approvals::json_of(proposal.change())}},
        std::move(result));
    args.has("--json") ? print_json(result) : print(text);
  };
  if (proposal.is_approved(log)) {
    report(object_of({{"needs_approval", false}}),
           style.wrapped({fmt::format("The policy on {} asks for no further approval of {}.",
                                      proposal.target(), approvals::describe(proposal.change()))}) +
               style.command("land " + approvals::short_commit(proposal.change().commit), "  "));
    if (upstream) sync_ledger(args, workspace, *upstream);
    return exit_status::success;
  }
  const auto seats = proposal.seats(mesh::History{log.read()});
  const auto earlier =
      landing::council_in_session(mesh::History{log.read()}, log.now(), proposal.change(), seats);
  const auto id = earlier ? *earlier : open_council(args, workspace, proposal, seats);
  const auto terms = mesh::History{log.read()}.known(mesh::keys::council(id));
  warn_of_strangers(mesh::History{log.read()}, seats);
  report(object_of({{"needs_approval", true},
                    {"message_id", id},
                    {"is_new", !earlier},
                    {"voters", seats.voters},
                    {"required_signoffs", seats.required_signoffs},
                    {"quorum", seats.quorum}}),
         describe_opening(style, proposal, terms, !earlier) +
             (upstream ? "" : advice_on_syncing(style, seats)));
  if (upstream) publish_proposal(args, workspace, *upstream, id);
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::propose() {
  return {
      .name = "propose",
      .summary = "Open the council that the policy needs for a branch",
      .details =
          "The voters and the quorum come from the policy on the target, never from the "
          "branch. If that council is open already, no second one is opened.",
      .examples = {"meshledger propose fix/retry"},
      .parameters = {{.name = "BRANCH",
                      .help = "The branch or commit to be approved. By default HEAD",
                      .offers = {NameKind::branch}},
                     {.name = "--base",
                      .placeholder = "REV",
                      .help = "Where the change begins, if it builds on another branch. By "
                              "default the target",
                      .offers = {NameKind::branch}},
                     {.name = "--subject",
                      .placeholder = "TEXT",
                      .help = "What the voters are asked. By default the first commit's subject"},
                     {.name = "--push",
                      .help = "Also sync, so that reviewers can vote from their own clones",
                      .takes = Parameter::Takes::nothing},
                     json_flag()},
      .run = run_propose};
}

}  // namespace meshledger::cli
