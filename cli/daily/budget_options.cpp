#include "cli/daily/budget_options.hpp"

#include "mcp/tools/budget_argument.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/usage.hpp"

namespace meshledger::cli {
namespace {

std::optional<std::uint64_t> figure_in(const CliArguments& args, const std::string& option,
                                       std::optional<std::uint64_t> (*parse)(std::string_view),
                                       std::string_view form) {
  const auto text = args.find(option);
  if (!text) return std::nullopt;
  if (const auto figure = parse(trimmed(*text))) return figure;
  throw std::invalid_argument{fmt::format("{} should be {}, not '{}'", option, form, *text)};
}

}  // namespace

std::vector<Parameter> budget_parameters() {
  return {{.name = "--budget",
           .placeholder = "DOLLARS",
           .help = "The most that the work may cost in all, such as 5"},
          {.name = "--token-budget",
           .placeholder = "N",
           .help = "The most tokens that it may use in all, such as 500k"}};
}

Budget budget_in(const CliArguments& args) {
  return {.cost = figure_in(args, "--budget", parse_budget_cost, budget_cost_form),
          .tokens = figure_in(args, "--token-budget", parse_budget_tokens, budget_tokens_form)};
}

JsonObject with_budget_options(const CliArguments& args, JsonObject arguments) {
  if (auto budget = mcp::as_argument(budget_in(args))) {
    add_missing_members(*budget, members_in(member_of(arguments, "budget")));
    set_member(arguments, "budget", *std::move(budget));
  }
  return arguments;
}

}  // namespace meshledger::cli
