#include "inspect/costs/cost_report.hpp"

#include <map>
#include <set>

#include "platform/formats/csv.hpp"
#include "platform/formats/time_text.hpp"
#include "schema/usage.hpp"

namespace meshledger::inspect {
namespace {

using projections::CostRow;

std::string_view name_of_grouping(CostGrouping grouping) {
  return cost_grouping_names.at(static_cast<std::size_t>(grouping));
}

void add_price(CostRow& row, const settings::PriceTable& prices) {
  const auto price = row.cost || row.unreported > 0 ? std::nullopt : prices.price_of(row.model);
  if (!price) return;
  const auto count = [](std::int64_t tokens) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(tokens, 0));
  };
  row.cost = price->cost_of({.input_tokens = count(row.input_tokens),
                             .output_tokens = count(row.output_tokens),
                             .cache_read_tokens = count(row.cache_read_tokens),
                             .cache_write_tokens = count(row.cache_write_tokens)});
}

void add_to(CostLine& line, const CostRow& row) {
  line.input_tokens += row.input_tokens;
  line.output_tokens += row.output_tokens;
  line.known_cost += row.cost.value_or(0);
  if (!row.cost) line.unpriced_tokens += row.input_tokens + row.output_tokens;
  line.unreported_attempts += row.unreported;
}

/// Reads each repository's commits once, and only if it is asked about that repository.
class Destinations {
 public:
  Destinations(const mesh::History& history, const LandedHistoryFinder& find, Time since)
      : history_{history}, find_{find}, since_{since} {}

  Destination of(const CostRow& row) {
    const auto& repository = row.repository;
    if (!finders_.contains(repository))
      finders_.try_emplace(repository, history_, repository ? find_(*repository) : std::nullopt,
                           since_);
    return finders_.at(repository).destination_of(row);
  }

 private:
  mesh::History history_;
  const LandedHistoryFinder& find_;
  Time since_;
  std::map<std::optional<Repository>, DestinationFinder> finders_;
};

Destination group_of(const CostRow& row, CostGrouping grouping, Destinations& destinations) {
  constexpr std::size_t date_length = 10;
  switch (grouping) {
    case CostGrouping::day:
      return {.key = format_time(row.day).substr(0, date_length), .title = ""};
    case CostGrouping::repo:
      return {.key = row.repository ? row.repository->str() : "none", .title = ""};
    case CostGrouping::fleet:
      return {.key = row.fleet.str(), .title = row.fleet_name};
    case CostGrouping::agent:
      return {.key = row.agent.str(), .title = row.agent_name};
    case CostGrouping::model:
      return {.key = row.model.empty() ? "unknown" : row.model, .title = ""};
    case CostGrouping::commit:
      break;
  }
  return destinations.of(row);
}

JsonObject json_of(const CostLine& line) {
  return object_of({{"key", line.key},
                    {"title", line.title},
                    {"cost_usd", line.is_known() ? Json(in_dollars(line.known_cost)) : Json()},
                    {"known_cost_usd", in_dollars(line.known_cost)},
                    {"input_tokens", line.input_tokens},
                    {"output_tokens", line.output_tokens},
                    {"unpriced_tokens", line.unpriced_tokens},
                    {"unreported_attempts", line.unreported_attempts}});
}

}  // namespace

std::optional<CostGrouping> cost_grouping_named(std::string_view name) {
  const auto* found = std::ranges::find(cost_grouping_names, name);
  if (found == cost_grouping_names.end()) return std::nullopt;
  return static_cast<CostGrouping>(found - cost_grouping_names.begin());
}

std::string CostLine::cost_in_words() const {
  return CostSum{.known = known_cost, .is_partial = !is_known()}.in_words();
}

std::vector<CostRow> cost_rows_for(const CostQuery& query, projections::Store& store) {
  return store.ask(projections::cost_rows, query.scope, query.from,
                   query.grouping == CostGrouping::commit);
}

CostReport cost_report(const eventlog::Log& log, const CostQuery& query,
                       std::vector<CostRow> rows) {
  CostReport report{.grouping = query.grouping};
  if (rows.empty()) return report;
  const auto snapshot = log.read();
  // A session commits during a turn, and its usage may be told only after midnight.
  const auto earliest = std::ranges::min(rows, {}, &CostRow::day).day - std::chrono::days{1};
  Destinations destinations{mesh::History{snapshot}, query.landed_history_of, earliest};

  using Kind = Destination::Kind;
  std::map<Kind, std::map<std::string, CostLine>> groups;
  std::set<std::string> unpriced;
  for (auto& row : rows) {
    add_price(row, query.prices);
    if (!row.cost && row.unreported == 0 && !row.model.empty()) unpriced.insert(row.model);
    const auto [key, title, kind] = group_of(row, query.grouping, destinations);
    add_to(groups[kind].try_emplace(key, CostLine{.key = key, .title = title}).first->second, row);
    if (kind != Kind::unknown) add_to(kind == Kind::commit ? report.landed : report.unlanded, row);
    add_to(report.total, row);
  }
  for (auto& [kind, lines] : groups) {
    const auto first = std::ssize(report.lines);
    for (auto& [key, line] : lines) report.lines.push_back(std::move(line));
    if (query.grouping == CostGrouping::day) continue;
    std::ranges::stable_sort(
        report.lines.begin() + first, report.lines.end(), std::greater{},
        [](const CostLine& line) { return std::pair{line.known_cost, line.unpriced_tokens}; });
  }
  report.unpriced_models.assign(unpriced.begin(), unpriced.end());
  return report;
}

JsonObject json_of(const CostReport& report) {
  JsonArray lines;
  for (const auto& line : report.lines) lines.emplace_back(json_of(line));
  auto json = object_of({{"by", name_of_grouping(report.grouping)},
                         {"rows", std::move(lines)},
                         {"total", json_of(report.total)},
                         {"unpriced_models", report.unpriced_models}});
  if (report.grouping != CostGrouping::commit) return json;
  return object_of({{"landed", json_of(report.landed)}, {"not_landed", json_of(report.unlanded)}},
                   std::move(json));
}

std::string csv_of(const CostReport& report) {
  auto text =
      csv_header(fmt::format("{},title,cost_usd,known_cost_usd,input_tokens,output_tokens,unpriced_"
                             "tokens,unreported_attempts",
                             name_of_grouping(report.grouping)));
  for (const auto& line : report.lines) {
    const auto known = fmt::format("{:.6f}", in_dollars(line.known_cost));
    text += fmt::format("{},{},{},{},{},{},{},{}\r\n", csv_cell(line.key), csv_cell(line.title),
                        line.is_known() ? known : "unknown", known, line.input_tokens,
                        line.output_tokens, line.unpriced_tokens, line.unreported_attempts);
  }
  return text;
}

}  // namespace meshledger::inspect
