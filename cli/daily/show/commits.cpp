// The sheets of commits and landings.

#include <set>

#include <fmt/ranges.h>

#include "cli/daily/show/sheets.hpp"
#include "cli/daily/show/steps.hpp"
#include "landing/results.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/git.hpp"
#include "projections/queries/landings.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::cli {
namespace {

/// What the log has that names a commit or its tree.
struct CommitRecords {
  std::set<AgentId> authors;
  std::set<LandingId> landings;
  std::set<MessageId> councils;
  std::vector<mesh::Fact<TestsRan>> tests;

  CommitRecords(const mesh::History& history, const std::string& commit, const std::string& tree)
      : tests{history.all(mesh::keys::tests_on(tree))} {
    for (const auto& ending : history.all(mesh::keys::endings_at(commit))) {
      if (ending.worktree && ending.worktree->base != commit) authors.insert(ending.agent);
    }
    for (const auto& terms : history.all(mesh::keys::landings_of(commit)))
      landings.insert(terms.landing);
    for (const auto& terms : history.all(mesh::keys::councils_on(commit)))
      councils.insert(terms.council);
    for (const auto& key :
         {mesh::keys::landings_at(commit), mesh::keys::landings_of_change(commit)}) {
      for (const auto& move : history.all(key)) {
        landings.insert(move.landing);
        for (const auto& author : move.authors) authors.insert(author.agent);
        if (const auto& council = move.council) councils.insert(*council);
      }
    }
    for (const auto& author : authors) landings.merge(mesh::landing_ids_of(history, author));
  }

  /// Another repository may hold the same commit.
  void keep_to(const mesh::History& history, const mesh::Scope& scope) {
    std::erase_if(authors,
                  [&](const auto& id) { return !scope.covers(mesh::repository_of(history, id)); });
    std::erase_if(landings, [&](const auto& id) {
      return !scope.covers(history.known(mesh::keys::landing(id)).repository);
    });
    std::erase_if(councils, [&](const auto& id) {
      return !scope.covers(mesh::repository_of(history, history.known(mesh::keys::council(id))));
    });
    std::erase_if(tests, [&](const TestsRan& run) {
      return !scope.covers(mesh::repository_of(history, run));
    });
  }
};

void add_reviews(Sheet& sheet, const mesh::History& history, const AgentId& author) {
  const auto ending = mesh::last_ending_of(history, author);
  if (!ending || !ending->review) return;
  for (const auto& opinion : mesh::opinions_in(history, *ending->review)) {
    if (const auto ballot =
            history.last(mesh::keys::ballots(opinion.council.council, opinion.reviewer))) {
      sheet.add_step(*ballot, fmt::format("{} {} it", agent_in_words(history, opinion.reviewer),
                                          opinion.approves() ? "approved" : "declined"));
    }
  }
}

}  // namespace

Sheet landing_sheet(Workspace& workspace, const Style& style, const LandingId& landing) {
  const auto log = workspace.log().read();
  const mesh::History history{log};
  const auto known = mesh::Landing::known(history, landing, Reading::with_text);
  Sheet sheet{
      .kind = "landing",
      .id = landing.str(),
      .name = projections::title_of(known.terms),
      .state = std::string{name_of(known.stage())},
      .details = members_in(landing::json_of(history, std::span{&landing, 1}).at("landings").at(0)),
      .facts = {{"Since", style.time(known.state.time)}},
      .quotations = {{"Outcome", landing::account_of(history, known)}}};
  add_landing(sheet, history, known);
  if (known.state.council) add_responses(sheet, log, *known.state.council);
  return sheet;
}

Sheet commit_sheet(Workspace& workspace, const std::string& commit) {
  const git::Git git{std::filesystem::current_path(), workspace.worker_settings().environment,
                     run_to_end};
  const auto part = [&](const std::string& format) {
    return trimmed(git({"log", "-1", "--no-show-signature", "--format=" + format, commit, "--"}));
  };
  const auto tree = part("%T");
  Sheet sheet{
      .kind = "commit", .id = commit, .name = part("%s"), .facts = {{"Author", part("%an <%ae>")}}};
  const auto scope = mesh::Scope::around(workspace.repository());

  const auto log = workspace.log().read();
  const mesh::History history{log};
  CommitRecords records{history, commit, tree};
  records.keep_to(history, scope);
  std::vector<std::string> authors;
  for (const auto& author : records.authors) {
    authors.push_back(agent_in_words(history, author));
    add_attempts(sheet, history, author);
    add_reviews(sheet, history, author);
    sheet.commands.push_back("show " + short_form(author.str()));
  }
  JsonArray tests;
  for (const auto& run : records.tests) {
    sheet.add_step(run, "tests: " + describe(run));
    std::ranges::move(json_of_tests(run), std::back_inserter(tests));
  }
  for (const auto& id : records.councils) {
    sheet.add_step(history.known(mesh::keys::council(id)),
                   fmt::format("council {} was opened", short_form(id.str())));
    add_responses(sheet, log, id);
  }
  const std::vector landings(records.landings.begin(), records.landings.end());
  for (const auto& id : landings) {
    const auto landing = mesh::Landing::known(history, id);
    add_landing(sheet, history, landing);
    if (landing.stage() == LandingStage::landed && landing.state.result == commit)
      sheet.state = name_of(landing.stage());
  }
  sheet.facts.emplace_back("Agents", fmt::to_string(fmt::join(authors, ", ")));
  sheet.facts.emplace_back(
      "Tests", records.tests.empty() ? "none on record" : describe(records.tests.back()));
  sheet.details =
      object_of({{"tree", tree},
                 {"agent_ids", std::vector(records.authors.begin(), records.authors.end())},
                 {"council_ids", std::vector(records.councils.begin(), records.councils.end())},
                 {"tests", std::move(tests)},
                 {"landings", landing::json_of(history, landings).at("landings")}});
  return sheet;
}

}  // namespace meshledger::cli
