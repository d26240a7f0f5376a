#include "cli/daily/changes/worker_options.hpp"

#include <sstream>

#include <boost/algorithm/string.hpp>

#include "cli/daily/budget_options.hpp"
#include "mcp/tools/fleets/agent_arguments.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {

std::vector<Parameter> worker_parameters() {
  std::vector<Parameter> parameters{
      {.name = "--runtime",
       .placeholder = "ID",
       .help = "The worker's runtime, such as claude-cli. By default MESHLEDGER_DEFAULT_RUNTIME"},
      {.name = "--model",
       .placeholder = "MODEL",
       .help = "The worker's model. By default its host's"},
      {.name = "--reviewers", .placeholder = "N", .help = "Have so many agents review the work"},
      {.name = "--review-runtimes",
       .placeholder = "LIST",
       .help = "The reviewers' runtimes, with commas between them. By default the worker's"}};
  std::ranges::move(budget_parameters(), std::back_inserter(parameters));
  return parameters;
}

std::string role_for(std::string_view prompt) {
  constexpr std::size_t longest = 20;
  const auto text = trimmed(start_of(prompt, limits::status_characters));
  auto start = folded(text.substr(0, text.find('\n')));
  std::ranges::replace_if(
      start, [](char each) { return (each < 'a' || each > 'z') && (each < '0' || each > '9'); },
      ' ');
  std::istringstream words{start};
  std::string role;
  for (std::string word; words >> word && role.size() + word.size() < longest;)
    role += (role.empty() ? "" : "-") + word;
  return role.empty() ? "worker" : role;
}

JsonObject worker_options_in(const CliArguments& args) {
  std::optional<std::vector<std::string>> review_runtimes;
  if (const auto list = args.find("--review-runtimes"))
    boost::split(review_runtimes.emplace(), *list, boost::is_any_of(", "),
                 boost::token_compress_on);
  return object_of({{"runtime", args.find("--runtime")},
                    {"model", args.find("--model")},
                    {"review", args.find_number("--reviewers", 0, limits::most_reviewers)},
                    {"review_runtimes", review_runtimes}});
}

void require_runtime(const Workspace& workspace, const CliArguments& args) {
  const auto& worker_settings = workspace.worker_settings();
  const auto runtime = worker_settings.enabled_runtime(
      args.find("--runtime").value_or(worker_settings.default_runtime));
  if (const auto refusal =
          runtime ? mcp::check_installed(**runtime, worker_settings) : runtime.refusal())
    throw std::invalid_argument{refusal->message + ". Or choose another with --runtime"};
}

}  // namespace meshledger::cli
