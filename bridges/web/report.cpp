#include "bridges/web/report.hpp"

#include <algorithm>
#include <ranges>

#include "bridges/web/auditor.hpp"
#include "bridges/web/document.hpp"
#include "bridges/web/withholding.hpp"
#include "projections/store/missing_rows.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {
namespace {

/// Takes fleets in turn, and of each the newest messages, for as long as there is room.
class ReportBuilder {
 public:
  explicit ReportBuilder(const Sources& sources) : sources_{sources} {}

  View chapter_on(const FleetId& fleet) {
    auto chapter = fleet_view(sources_, {.fleet = fleet});
    if (!chapter) return chapter;
    if (auto run = run_view(sources_, {.run = fleet})) set_member(*chapter, "run", std::move(*run));

    const auto councils = sources_.store.ask(projections::councils_of, fleet, room_ + 1);
    set_member(*chapter, "sittings", take(councils, council_view));
    add_changes(as_array(chapter->at("sittings").at("items")));
    std::vector<MessageId> messages;
    for (const auto& message : sources_.store.ask(projections::message_summaries, fleet,
                                                  Time::min(), Time::max(), room_ + 1))
      messages.push_back(message.id);
    set_member(*chapter, "mail", take(messages, message_view));
    return chapter;
  }

 private:
  /// `newest_first` may be more than fits. What is taken is listed oldest first.
  JsonObject take(const std::vector<MessageId>& newest_first,
                  View (*view)(const Sources&, const MessageId&)) {
    JsonArray items;
    bool is_cut = false;
    for (const auto& id : newest_first) {
      is_cut = room_ == 0 || bytes_ > limits::reported_text_bytes;
      if (is_cut) break;
      // The tables may have been given a row that the log lacks, which the audit then tells.
      auto item = view(sources_, id);
      if (!item) continue;
      --room_;
      bytes_ += to_text(items.emplace_back(std::move(*item))).size();
    }
    std::ranges::reverse(items);
    return object_of({{"items", std::move(items)}, {"is_cut", is_cut}});
  }

  /// The commits and the patch of each council on a commit, from the newest back.
  void add_changes(JsonArray& councils) {
    for (auto& council : councils | std::views::reverse) {
      if (member_of(council, "change").is_null() || member_of(council, "is_review") == true)
        continue;
      auto content = Json(object_of({{"absence", "the report has no room for more patches"}}));
      if (changes_ < limits::listed_in_view && bytes_ <= limits::reported_text_bytes) {
        ++changes_;
        if (auto change = change_view(sources_, std::string{text_in(council.at("id"))}))
          content = std::move(change->at("content"));
      }
      bytes_ += to_text(content).size();
      set_member(as_object(council), "content", std::move(content));
    }
  }

  Sources sources_;
  std::int64_t changes_ = 0;
  std::int64_t room_ = limits::reported_messages;
  std::size_t bytes_ = 0;
};

/// A finding may quote any row of the ledger, so it keeps only whether it is about `fleet`.
void withhold_quotations(JsonObject& audit, const FleetId& fleet) {
  audit.erase("checkpoints_found_in");
  for (auto& finding : as_array(audit.at("findings"))) {
    if (const auto home = string_in(member_of(member_of(finding, "about"), "fleet_id")))
      set_member(as_object(finding), "place", *home == fleet.str() ? "here" : "elsewhere");
    for (const auto* key : {"subject", "detail", "about"}) as_object(finding).erase(key);
  }
}

}  // namespace

Outcome<std::string> report_of(const Sources& sources, const std::optional<FleetId>& only,
                               const Progress& progress) {
  if (auto refusal =
          only ? projections::check_rows_of(sources.store, sources.log, only->str()) : std::nullopt)
    return *refusal;
  // Counted first, so that a fleet which is opened meanwhile does not pass for one left out.
  const auto fleet_count = only ? 1 : sources.store.ask(projections::count_fleets);
  const auto page = only ? projections::FleetPage{.fleets = {*only}, .older = {}}
                         : sources.store.ask(projections::fleet_page, std::optional<Position>{},
                                             limits::reported_fleets);
  ReportBuilder compiler{sources};
  JsonArray chapters;
  for (const auto& fleet : page.fleets) {
    auto chapter = compiler.chapter_on(fleet);
    if (!chapter) return chapter.refusal();
    const auto log = sources.log.read();
    withhold_prompts(*chapter, mesh::History{log});
    chapters.emplace_back(std::move(*chapter));
    if (only) withhold_other_fleets(chapters.back(), fleet, mesh::History{log});
  }
  auto audit = audit_of(sources.log, sources.worker_settings.environment, progress);
  if (only) withhold_quotations(audit, *only);
  return report_document(object_of({{"now", sources.log.now()},
                                    {"is_of_one_fleet", only.has_value()},
                                    {"has_older_fleets", std::ssize(page.fleets) < fleet_count},
                                    {"audit", std::move(audit)},
                                    {"chapters", std::move(chapters)}}));
}

}  // namespace meshledger::web
