#include "bridges/web/views/views.hpp"
#include "inspect/attribution/explanation.hpp"
#include "mcp/changes/attributed_checkout.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::web {
namespace {

JsonObject cut_around(JsonObject blame, std::int64_t line) {
  constexpr std::int64_t each_way = 500;
  const auto is_far = [line](const Json& each) {
    return std::abs(as_integer(member_of(each, "line")) - line) > each_way;
  };
  set_member(blame, "is_cut", std::erase_if(as_array(ensure_member(blame, "lines")), is_far) > 0);
  return blame;
}

void add_explanation(JsonObject& view, const eventlog::Log& log, const Environment& environment,
                     const Path& folder, const std::string& subject) {
  const auto checkout = mcp::attributed_checkout(log, folder, environment);
  const inspect::Viewpoint viewpoint{
      .directory = folder, .commit = git::Refs{folder, checkout.environment}.resolve("HEAD")};
  const auto snapshot = log.read();
  inspect::Attributor attributor{mesh::History{snapshot}, checkout};
  auto why = inspect::explain(attributor, viewpoint, subject);
  if (const auto file = inspect::file_named_in(viewpoint, subject)) {
    const auto line = as_integer(member_of(as_array(member_of(why, "ranges")).front(), "first"));
    set_member(view, "blame", cut_around(inspect::blame(attributor, viewpoint, *file), line));
  }
  set_member(view, "why", std::move(why));
}

}  // namespace

View why_view(const eventlog::Log& log, const Environment& environment, const std::string& folder,
              const std::string& subject) {
  const auto known = workers::known_folders(log);
  std::vector<std::string> folders(known.begin(), known.end());
  auto chosen = folder;
  if (chosen.empty() && !folders.empty()) {
    const auto here = git::main_worktree_of(std::filesystem::current_path());
    chosen = here && std::ranges::count(known, *here) > 0 ? here->string() : folders.front();
  }
  if (!chosen.empty() && std::ranges::count(folders, chosen) == 0)
    return refuse(Refusal::not_found, "the ledger knows no repository at {}", chosen);
  auto view = object_of({{"repositories", folders}, {"repository", chosen}});
  try {
    if (!subject.empty() && !chosen.empty())
      add_explanation(view, log, environment, chosen, subject);
  } catch (const std::invalid_argument& fault) {
    set_member(view, "fault", std::string{fault.what()});
  }
  return view;
}

}  // namespace meshledger::web
