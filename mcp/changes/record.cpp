#include "mcp/changes/record.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "landing/authors.hpp"
#include "landing/judging/request.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "projections/queries/landings.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/worktrees/worktree.hpp"

namespace meshledger::mcp {
namespace {

/// Each operator gives the record of the change that its id stands for.
class RecordReader {
 public:
  RecordReader(const eventlog::Log& log, const eventlog::Snapshot& snapshot)
      : log_{log}, history_{snapshot} {}

  Outcome<ChangeRecord> operator()(const AgentId& id) const {
    const auto agent = history_.last(mesh::keys::agent(id));
    if (!agent && !history_.has(mesh::keys::joining(id)))
      return refuse(Refusal::not_found, "there is no agent {}", id);
    if (!agent || agent->isolation != Isolation::worktree) {
      return refuse(Refusal::wrong_status,
                    "agent {} has no worktree of its own, so its change cannot be told from "
                    "anybody else's; run `git diff` where it works",
                    short_form(id.str()));
    }
    auto record = work_of(*agent);
    const auto landings = projections::landings_with(history_, id, Reading::with_text);
    if (!landings.empty()) add_landing(record, landings.back());
    // Evidence is of commits, so none speaks for work that has gone on since.
    if (record.worktree || !record.commit) return record;
    add_councils_on(record, *record.commit);
    const Contribution work{.agent = id, .commit = *record.commit};
    if (!landings.empty()) add_evidence_about(record, work, landings.back().state);
    return record;
  }

  Outcome<ChangeRecord> operator()(const MessageId& id) const {
    const auto terms = history_.last(mesh::keys::council(id), Reading::with_text);
    if (!terms) return refuse(Refusal::not_found, "there is no council {}", id);
    if (!terms->change)
      return refuse(Refusal::wrong_status, "council {} is not on a commit", short_form(id.str()));
    const auto& change = *terms->change;
    ChangeRecord record{.title = std::string{terms->subject.content()},
                        .fleet = terms->fleet,
                        .checkout = checkout_of(mesh::repository_of(history_, *terms))};
    if (const auto wait = history_.last(mesh::keys::landing_waits(id.str()))) {
      const auto landing = mesh::Landing::known(history_, wait->landing, Reading::with_text);
      add_landing(record, landing);
      add_step(record, landing.terms, landing.state.council == id ? landing.state : *wait);
    } else if (const auto ending = history_.last(mesh::keys::endings_at(change.commit))) {
      record.request = landing::request_of(history_, ending->agent);
      record.authors = {ending->agent};
      record.assessment = projections::assessment_of(history_, *ending, Reading::with_text);
    }
    if (record.request.empty())
      record.request =
          history_.known(mesh::keys::message(id), Reading::with_text).payload.content();
    add_change(record, change);
    return record;
  }

  Outcome<ChangeRecord> operator()(const LandingId& id) const {
    const auto landing = mesh::Landing::load(history_, id, Reading::with_text);
    if (!landing) return refuse(Refusal::not_found, "there is no landing {}", id);
    const auto& terms = landing->terms;
    // Until the landing has made a commit of its own, it is of the work as that stands.
    ChangeRecord record{.title = "", .commit = terms.commit};
    if (terms.agent && !landing->state.change)
      record = work_of(history_.known(mesh::keys::agent(*terms.agent)));
    record.title = projections::title_of(terms);
    record.fleet = projections::home_of(history_, terms);
    record.checkout = checkout_of(terms.repository);
    add_landing(record, *landing);
    add_step(record, terms, landing->state);
    if (landing->state.change) add_change(record, *landing->state.change);
    return record;
  }

 private:
  Path checkout_of(const std::optional<Repository>& repository) const {
    return repository ? workers::folder_of(log_, *repository) : Path{};
  }

  /// A revision that merged the target in counts from there. Other work counts from where the
  /// first attempt began, which only its folder knows until it has ended.
  std::optional<std::string> base_of(const AgentId& agent) const {
    const auto has_merge = [](const RevisionRequested& each) { return each.merge.has_value(); };
    if (const auto revision = history_.last_that(mesh::keys::revisions(agent), has_merge))
      return revision->merge;
    if (auto base = landing::first_base_of(history_, agent)) return base;
    for (const auto& attempt : history_.all(mesh::keys::tries(agent))) {
      const auto file = workers::AttemptFolder{log_.folder(), attempt.attempt}.base();
      if (is_regular_file(file) && !is_empty(file)) return read_file(file, limits::kibibyte);
    }
    return std::nullopt;
  }

  ChangeRecord work_of(const AgentSpawned& agent) const {
    const auto& id = agent.agent;
    const auto ending = mesh::last_ending_of(history_, id);
    ChangeRecord record{.title = agent.role,
                        .request = landing::request_of(history_, id),
                        .fleet = agent.fleet,
                        .authors = {id},
                        .checkout = checkout_of(mesh::repository_of(history_, id)),
                        .base = base_of(id),
                        .is_in_progress = !ending};
    if (const auto work = mesh::last_worktree_of(history_, id)) record.commit = work->commit;
    if (ending)
      record.assessment = projections::assessment_of(history_, *ending, Reading::with_text);
    const bool is_committed =
        ending && ending->worktree && !ending->worktree->has_uncommitted_changes;
    const auto top = workers::Worktree::path_of(log_.folder(), id);
    if (!is_committed && record.base && exists(top / ".git")) {
      record.worktree = top;
      record.attempt.emplace(log_.folder(), history_.known(mesh::keys::tries(id)).attempt);
    }
    return record;
  }

  void add_landing(ChangeRecord& record, const mesh::Landing& landing) const {
    record.landing = landing;
    if (landing.is_handed_over()) return;
    QueuePlace queue;
    for (const auto& terms : history_.all(mesh::keys::live_landings())) {
      if (!mesh::is_same_queue(terms, landing.terms) ||
          mesh::Landing::of(history_, terms).is_handed_over())
        continue;
      ++queue.length;
      if (terms.position <= landing.terms.position) ++queue.place;
    }
    record.queue = queue;
  }

  /// What a landing knew at one of its steps.
  void add_step(ChangeRecord& record, const LandingQueued& terms, const LandingMoved& state) const {
    if (terms.agent) record.request = landing::request_of(history_, *terms.agent);
    if (terms.run) record.request = landing::request_of(history_, *terms.run);
    if (terms.commit && terms.message) record.request = terms.message->content();
    if (state.authors.empty() && !state.change) return;
    record.authors.clear();
    for (const auto& author : state.authors) record.authors.push_back(author.agent);
    record.assessment = projections::assessment_of(history_, state, Reading::with_text);
    if (state.council) add_council(record, *state.council);
  }

  /// What a landing has found out about a worker's commit, if it has that commit.
  void add_evidence_about(ChangeRecord& record, const Contribution& work,
                          const LandingMoved& state) const {
    if (std::ranges::count(state.authors, work) == 0) return;
    if (state.council) add_council(record, *state.council);
    if (state.authors.size() > 1) return;
    record.assessment = projections::assessment_of(history_, state, Reading::with_text);
    if (state.stage == LandingStage::landed) record.landed_as = state.change;
  }

  /// Evidence is bound to a tree and a patch, whoever asked for it.
  void add_change(ChangeRecord& record, const Change& change) const {
    record.base = change.base;
    record.commit = change.commit;
    auto& assessment = record.assessment;
    if (auto run = history_.last(mesh::keys::tests_on(change.tree), Reading::with_text);
        run && !assessment.tests)
      assessment.tests = *std::move(run);
    for (const auto& council : history_.all(mesh::keys::reviews_on(change.patch))) {
      if (std::ranges::count(assessment.reviews, council.council, &projections::Review::council) >
          0)
        continue;
      std::ranges::move(projections::reviews_in(history_, council.fleet),
                        std::back_inserter(assessment.reviews));
    }
    add_councils_on(record, change.commit);
  }

  void add_councils_on(ChangeRecord& record, const std::string& commit) const {
    for (const auto& terms : history_.all(mesh::keys::councils_on(commit)))
      add_council(record, terms.council);
  }

  void add_council(ChangeRecord& record, const MessageId& id) const {
    const auto council = mesh::Council::load(history_, id);
    const auto is_listed = [&id](const ChangeVote& each) { return each.terms.council == id; };
    if (!council || std::ranges::any_of(record.approvals, is_listed)) return;
    ChangeVote approval{.terms = council->terms,
                        .status = council->tally(log_.now()).status,
                        .is_moot = !council->resolution && mesh::is_moot(history_, id)};
    const auto labels = approvals::agent_labels(history_, council->terms);
    for (const auto& voter : council->terms.voters)
      approval.stances.push_back(stance_of(council->terms, voter.agent, labels));
    record.approvals.push_back(std::move(approval));
  }

  Stance stance_of(const CouncilOpened& terms, const AgentId& voter,
                   const approvals::AgentLabels& labels) const {
    return {.voter = voter,
            .name = labels.contains(voter) ? labels.at(voter) : voter.str(),
            .is_required = std::ranges::count(terms.required_signoffs, voter) > 0,
            .approver = mesh::holder_at_vote(history_, terms.council, voter),
            .ballot = history_.last(mesh::keys::ballots(terms.council, voter), Reading::with_text)};
  }

  const eventlog::Log& log_;
  mesh::Present history_;
};

}  // namespace

std::string_view Stance::verdict() const {
  if (!ballot) return "silent";
  return ballot->vote.approve ? "approved" : "declined";
}

Outcome<ChangeRecord> record_of(const eventlog::Log& log, const ChangeId& id) {
  const auto snapshot = log.read();
  return std::visit(RecordReader{log, snapshot}, id);
}

}  // namespace meshledger::mcp
