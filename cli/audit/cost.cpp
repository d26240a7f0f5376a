#include <fmt/ranges.h>

#include "cli/command_line.hpp"
#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "cli/repository_scope.hpp"
#include "inspect/costs/cost_report.hpp"
#include "mcp/changes/attributed_checkout.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

using inspect::CostGrouping;

constexpr auto cost_formats = std::to_array<std::string_view>({"text", "csv", "json"});

std::string choice_in(const CliArguments& args, const std::string& option,
                      std::span<const std::string_view> choices) {
  auto word = args.find(option).value_or(std::string{choices.front()});
  if (std::ranges::count(choices, word) > 0) return word;
  throw std::invalid_argument{
      fmt::format("{} should be one of {}, not '{}'", option, fmt::join(choices, ", "), word)};
}

std::string shown_key_of(const inspect::CostLine& line, CostGrouping grouping) {
  constexpr std::size_t commit_digits = 12;
  if (grouping == CostGrouping::fleet || grouping == CostGrouping::agent)
    return short_form(line.key);
  if (grouping != CostGrouping::commit) return line.key;
  auto words = line.key;
  std::ranges::replace(words, '_', ' ');
  return words == line.key ? words.substr(0, commit_digits) : words;
}

Row row_for(const inspect::CostLine& line, const Span& key) {
  const auto count = [](std::int64_t tokens) {
    return tokens > 0 ? fmt::to_string(fmt::group_digits(tokens)) : "-";
  };
  return {key,
          {line.cost_in_words(), line.is_known() ? Tone::plain : Tone::warning},
          count(line.input_tokens),
          count(line.output_tokens),
          line.title};
}

std::string text_of(const inspect::CostReport& report, const std::string& by, const Style& style,
                    const Path& prices) {
  if (report.lines.empty()) return "No usage has been reported.\n";
  std::vector<Row> rows{{{by, Tone::heading},
                         {"cost", Tone::heading},
                         {"tokens in", Tone::heading},
                         {"tokens out", Tone::heading},
                         {}}};
  for (const auto& line : report.lines)
    rows.push_back(row_for(line, shown_key_of(line, report.grouping)));
  rows.push_back(row_for(report.total, {"total", Tone::heading}));
  auto text = style.table(rows);
  if (report.grouping == CostGrouping::commit)
    text += fmt::format("Landed: {}. Not landed: {}.\n", report.landed.cost_in_words(),
                        report.unlanded.cost_in_words());
  if (!report.unpriced_models.empty()) {
    text += style.wrapped(fmt::format("No price is known for {}. Prices go into {}.",
                                      fmt::join(report.unpriced_models, ", "), prices.string()));
  }
  if (const auto silent = report.total.unreported_attempts; silent > 0)
    text += fmt::format("{} reported no usage.\n", counted(silent, "attempt"));
  return text;
}

int run_cost(const CliArguments& args) {
  const auto& environment = args.settings.environment;
  const auto by = choice_in(args, "--by", inspect::cost_grouping_names);
  const auto format = args.has("--json") ? "json" : choice_in(args, "--format", cost_formats);
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  inspect::CostQuery query{
      .grouping = inspect::cost_grouping_named(by).value_or(CostGrouping{}),
      .scope = scope_of(workspace),
      .from = args.find_time("--from").value_or(Time{}),
      .prices = settings::PriceTable::load(environment),
      .landed_history_of = mcp::landed_history_finder(workspace.log(), environment)};
  const auto here = workspace.repository();
  if (query.scope.is_whole() && here && query.grouping != CostGrouping::repo && !args.has("--all"))
    query.scope.repositories = {here};

  const auto report = inspect::cost_report(workspace.log(), query,
                                           inspect::cost_rows_for(query, workspace.store()));
  if (format == "json") {
    print_json(inspect::json_of(report));
  } else if (format == "csv") {
    print(inspect::csv_of(report));
  } else {
    print(text_of(report, by, {environment, workspace.log().now()},
                  settings::PriceTable::file_in(environment)));
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::cost() {
  const auto& groupings = inspect::cost_grouping_names;
  return {.name = "cost",
          .summary = "Show what workers and recorded sessions have spent",
          .details =
              "In a repository it shows that repository's. Days are by UTC. With --by commit it "
              "shows what each landed change cost, and what went on work that did not land.",
          .examples = {"meshledger cost --from 7d", "meshledger cost --by commit --format csv"},
          .parameters = {{.name = "--by",
                          .placeholder = "WHAT",
                          .help = "day (the default), repo, fleet, agent, model or commit",
                          .words = {groupings.begin(), groupings.end()}},
                         {.name = "--from",
                          .placeholder = "TIME",
                          .help = "Only from then on, such as 2027-01-31 or 7d"},
                         {.name = "--all",
                          .help = "Of every repository",
                          .takes = Parameter::Takes::nothing},
                         {.name = "--format",
                          .placeholder = "FORMAT",
                          .help = "text (the default), csv or json",
                          .words = {cost_formats.begin(), cost_formats.end()}},
                         json_flag()},
          .run = run_cost};
}

}  // namespace meshledger::cli
