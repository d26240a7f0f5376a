#include "cli/setup/completions.hpp"

#include <algorithm>

#include "mcp/executor/request.hpp"
#include "mesh/core/keys.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "projections/store/store.hpp"
#include "schema/limits.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::cli {
namespace {

/// Bash puts an offer on the command line unquoted, and agents choose names.
bool is_literal_to_shells(std::string_view word) {
  const auto is_plain = [](unsigned char character) {
    return std::isalnum(character) != 0 || isascii(character) == 0 || character == '/' ||
           character == '.' || character == '_' || character == '-';
  };
  return !word.empty() && !word.starts_with('-') && is_plain_line(word) &&
         std::ranges::all_of(word, is_plain);
}

std::vector<LiveName> local_branches() {
  const git::Git git{std::filesystem::current_path(), Environment::of_this_process(), run_to_end};
  std::vector<LiveName> branches;
  for (const auto& name : git::lines_in(git({"for-each-ref", "--sort=-committerdate",
                                             "--format=%(refname:lstrip=2)", "refs/heads/"})))
    branches.push_back({.word = name, .meaning = "branch"});
  return branches;
}

/// A Workspace would upgrade the ledger, wait for a cluster, and bring all tables up to date.
std::vector<LiveName> names_in_ledger(const Settings& settings, NameKind kind) {
  const eventlog::Log log{settings.ledger(), eventlog::Access::read, mesh::indexer()};
  // An earlier release may still be using its tables.
  if (log.read().stored_format() != format_version) return {};
  const auto repository = workers::repository_of(log, std::filesystem::current_path());
  // An agent may read only its own repository, which need not be this one.
  if (settings.token || (settings.why_an_agent() && !repository)) return {};

  projections::Store store{log, [](const std::string& /*warning*/) {}};
  // One step, which takes in all that is new unless the tables are far behind.
  store.advance();
  std::vector<LiveName> names;
  store.read_as_is([&](sqlite::Database& database) {
    names = live_names_in(database, log, mesh::Scope::around(repository), {kind});
  });
  return names;
}

}  // namespace

std::vector<LiveName> names_to_offer(const std::vector<NameKind>& kinds, const std::string& start,
                                     const std::optional<std::string>& ledger) {
  std::vector<LiveName> offers;
  for (const auto kind : kinds) {
    std::vector<LiveName> names;
    const auto find = [&] {
      names = kind == NameKind::branch ? local_branches()
                                       : names_in_ledger(read_settings(ledger), kind);
    };
    mcp::attempt(find, [](const std::string& /*failure*/) {});
    const auto most = offers.size() + limits::offered_names;
    for (const auto& name : names) {
      if (offers.size() < most && name.word.starts_with(start) && is_literal_to_shells(name.word) &&
          std::ranges::count(offers, name.word, &LiveName::word) == 0)
        offers.push_back(name);
    }
  }
  return offers;
}

}  // namespace meshledger::cli
