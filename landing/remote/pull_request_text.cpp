#include "landing/remote/pull_request_text.hpp"

#include <algorithm>
#include <map>

#include "approvals/proofs/evidence_views.hpp"
#include "landing/judging/message.hpp"
#include "landing/judging/request.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "schema/json/test_results.hpp"
#include "schema/limits.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::landing {
namespace {

/// An indented code block. Unlike a fence, nothing in the text can end it.
std::string code_block(std::string_view text) {
  auto whole = printable_lines(workers::SecretMasker{}(trimmed(text)), "    ");
  if (whole.size() <= limits::pull_request_part_bytes) return whole;
  return start_of(whole, limits::pull_request_part_bytes) + "\n    …\n";
}

std::string section(std::string_view heading, std::string_view text, std::string_view if_blank) {
  return fmt::format("## {}\n\n{}\n", heading,
                     is_blank(text) ? fmt::format("{}\n", if_blank) : code_block(text));
}

std::string tests_in(const mesh::History& history, const LandingMoved& state) {
  if (!state.tests) return "";
  const auto run = history.known(mesh::keys::test_run(*state.tests));
  std::string lines;
  for (const auto& result : run.results) lines += describe(result) + '\n';
  return lines + fmt::format("on commit {}{}", approvals::short_commit(run.commit),
                             run.sandbox == Sandbox::off ? ", without the sandbox" : "");
}

/// The landing's own, or else the one that had approved the change before it was queued.
std::optional<mesh::Council> approving_council(const mesh::History& history,
                                               const LandingMoved& state, const Change& change) {
  if (state.council) return mesh::Council::load(history, *state.council);
  const auto terms =
      history.last_that(mesh::keys::councils_on(change.patch), [&](const CouncilOpened& each) {
        return each.change && each.change->patch == change.patch &&
               each.change->origin == change.origin;
      });
  return terms ? mesh::Council::load(history, terms->council) : std::nullopt;
}

std::string approvals_in(const mesh::History& history, const LandingMoved& state,
                         const git::CommitIds& commits) {
  if (!state.change) return "";
  std::map<MessageId, mesh::Council> councils;
  const auto add = [&councils](const std::optional<mesh::Council>& council) {
    if (council && council->resolution == CouncilStatus::ratified)
      councils.emplace(council->terms.council, *council);
  };
  add(approving_council(history, state, *state.change));
  // Branches that build on each other are approved one by one.
  for (const auto& commit : commits) {
    if (const auto terms = history.last(mesh::keys::councils_on(commit)))
      add(mesh::Council::load(history, terms->council));
  }
  std::string lines;
  for (const auto& [id, council] : councils) {
    for (const auto& vote : council.counted()) {
      if (!council.signers.contains(vote.voter)) continue;
      lines +=
          fmt::format("{} {}, with a signed ballot in council {}\n", printable(vote.voter.str()),
                      vote.approve ? "approved" : "declined", short_form(id.str()));
    }
  }
  for (const auto& reviewer : mesh::approving_reviewers(history, state.change->patch))
    lines += fmt::format("Agent {} reviewed it, and approved\n", short_form(reviewer.str()));
  return lines;
}

}  // namespace

PullRequestText pull_request_text_of(const mesh::History& history, const mesh::Landing& landing,
                                     const CommitWriter& writer) {
  const auto& [terms, state] = landing;
  const auto onto = state.onto.value_or("");
  const auto result = state.result.value_or("");
  const auto subject = writer.git()(
      {"rev-list", "--max-count=1", "--no-commit-header", "--format=%s", result, "--"});
  // What was asked later includes reviewers' notes, which were written for the worker alone.
  const auto request = terms.agent ? first_request_of(history, *terms.agent)
                                   : request_behind(history, terms, writer, onto);
  const auto commits =
      git::lines_in(writer.git()({"rev-list", "--reverse", onto + ".." + result, "--"}));
  auto body = section("Request", request, "None was given.") +
              section("Tests", tests_in(history, state), "None were run: the project names none.") +
              section("Approvals", approvals_in(history, state, commits),
                      "None are recorded for these commits.");
  if (state.note) body += section("Flagged files", state.note->content(), "");
  body += fmt::format(
      "---\n\nmeshledger rewrites this description whenever it updates the branch. The description "
      "proves nothing. To check the signed evidence, run `meshledger gate --commit {}` in a clone. "
      "This is landing `{}`.\n",
      approvals::short_commit(result), terms.landing);
  return {.title = cut(printable(trimmed(subject)), limits::subject_characters),
          .body = std::move(body)};
}

}  // namespace meshledger::landing
