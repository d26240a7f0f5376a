#include "landing/judging/context.hpp"

#include "landing/judging/message.hpp"
#include "landing/land_command.hpp"
#include "landing/moves.hpp"
#include "landing/remote/remote.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/revisions/rules.hpp"

namespace meshledger::landing {
namespace {

template <class T>
const T& prepared(const std::optional<T>& part) {
  if (!part) throw std::logic_error{"the landing's commit has not been prepared"};
  return *part;
}

}  // namespace

Context::Context(eventlog::Log& its_log, const workers::WorkerSettings& settings,
                 const mesh::Landing& queued, std::vector<Contribution> authors)
    : log{its_log},
      worker_settings{settings},
      landing{queued},
      terms{queued.terms},
      writer{terms.directory, settings.environment},
      commits{terms.directory, settings.environment},
      target{terms.opens_pull_request ? remote_target_of(terms.directory, settings.environment)
                                      : workers::target_of(terms.directory, settings.environment)},
      project{target.project.value_or(settings::Project{})},
      policy{TargetPolicy::at(commits, target.tip)},
      // Evidence is of commits, so other commits start with none.
      state{authors == queued.state.authors
                ? queued.move(LandingStage::queued)
                : LandingMoved{.landing = queued.id(), .authors = std::move(authors)}} {}

const git::CommitId& Context::result() const { return prepared(state.result); }
const Change& Context::change() const { return prepared(state.change); }

std::optional<AgentId> Context::last_author() const {
  return state.authors.empty() ? std::nullopt : std::optional{state.authors.back().agent};
}

std::optional<git::CommitId> Context::whole_for_author() const {
  if (state.authors.size() < 2) return std::nullopt;
  const CandidateBuilder builder{.writer = writer, .terms = terms, .authors = state.authors};
  const auto source = builder.source_for(target.tip);
  const auto* whole = std::get_if<git::CommitId>(&source);
  if (whole == nullptr || *whole == state.authors.back().commit) return std::nullopt;
  return *whole;
}

std::optional<TestRunId> Context::tests_so_far() const {
  if (state.tests || state.authors.size() != 1) return state.tests;
  const auto ending = mesh::last_ending_of(mesh::History{log.read()}, state.authors.front().agent);
  return ending ? ending->tests : std::nullopt;
}

std::size_t Context::reviews_so_far() const {
  return mesh::approving_reviewers(mesh::History{log.read()}, change().patch).size();
}

std::string Context::request() const {
  return request_behind(mesh::History{log.read()}, terms, writer, target.tip);
}

Step Context::refusal(const Refusal& reason) const { return {.move = refused(state, reason)}; }

Step Context::refusal_to_mend(const Refusal& reason, const std::optional<AgentId>& author) const {
  const auto why = trimmed(reason.message);
  if (!author) {
    return refusal(
        refuse(reason.code, "{}\nMend that on top of {}, and land it again.", why, terms.target));
  }
  return refusal(refuse(reason.code,
                        "{}\nSend it back with `meshledger revise {} TEXT` and land it again, or "
                        "drop it with `meshledger discard {}`.",
                        why, short_form(author->str()), source_word(terms)));
}

Step Context::send_back(const Refusal& reason, const Revision& revision) const {
  const auto& [cause, instruction, author, merge] = revision;
  if (!author ||
      (mesh::is_automatic(cause) &&
       mesh::automatic_revisions_of(mesh::History{log.read()}, *author) >= project.max_revisions))
    return refusal_to_mend(reason, author);
  auto note =
      fmt::format("Your change has not landed: {}\n{}", trimmed(reason.message), instruction);
  return {
      .move = {.landing = terms.landing,
               .stage = LandingStage::awaiting_work,
               .tests = state.tests,
               .awaited = author->str(),
               .code = std::string{reason.code.name}},
      .revision = RevisionRequested{
          .agent = *author, .cause = cause, .note = Text::salted(std::move(note)), .merge = merge}};
}

}  // namespace meshledger::landing
