#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/case_conv.hpp>

#include "cli/console.hpp"
#include "inspect/time_text.hpp"
#include "mcp/catalog.hpp"
#include "mesh/names.hpp"

namespace meshledger::cli {
namespace {

using Takes = Parameter::Takes;

void declare(CLI::App& parser, const Parameter& parameter) {
  const auto names =
      parameter.short_name.empty() ? parameter.name : parameter.short_name + ',' + parameter.name;
  if (parameter.takes == Takes::nothing) {
    parser.add_flag(names)->description(parameter.help)->disable_flag_override();
    return;
  }
  auto* option = parser.add_option(names)
                     ->description(parameter.help)
                     ->type_name(parameter.name.starts_with('-') ? "VALUE" : "");
  if (parameter.takes == Takes::exactly_one) option->required();
  if (parameter.takes == Takes::several) option->expected(1, -1)->allow_extra_args();
}

std::map<std::string, std::vector<std::string>> values_in(
    const CLI::App& parser, const std::vector<Parameter>& parameters) {
  std::map<std::string, std::vector<std::string>> values;
  for (const auto& parameter : parameters) {
    const auto& results = parser.get_option(parameter.name)->results();
    if (results.size() > 1 && parameter.takes != Takes::several) {
      throw std::invalid_argument{fmt::format("{} is given more than once", parameter.name)};
    }
    if (!results.empty()) values[parameter.name] = results;
  }
  return values;
}

std::vector<Subcommand> all_subcommands() {
  using namespace subcommands;
  return {subcommands::mcp(),
          call(),
          tools(),
          init(),
          doctor(),
          hook(),
          check_claims(),
          subcommands::inspect(),
          sql(),
          logs(),
          verify(),
          checks(),
          checkpoint(),
          key(),
          approver(),
          pending(),
          approve(),
          decline(),
          prove(),
          check_proof(),
          gate(),
          audit(),
          export_ledger(),
          import_ledger(),
          replay(),
          backup(),
          redact(),
          compact(),
          rebuild(),
          clean(),
          corpus(),
          demo(),
          demo_worker(),
          local_demo(),
          supervise()};
}

/// Throws if the first of the words that were left over stands where a subcommand should.
void reject_unknown(const std::vector<std::string>& words, const std::vector<Subcommand>& all) {
  if (words.empty() || words.front().starts_with('-')) return;
  std::vector<std::string_view> names;
  for (const auto& subcommand : all) {
    if (!subcommand.summary.empty()) names.push_back(subcommand.name);
  }
  throw std::invalid_argument{fmt::format("there is no subcommand {}; {}see `meshledger --help`",
                                          words.front(), suggestion_for(words.front(), names))};
}

}  // namespace

std::string suggestion_for(std::string_view word, const std::vector<std::string_view>& choices) {
  const auto typed = boost::to_lower_copy(std::string{word});
  const auto edits = [&](std::string_view choice) {
    return typed.size() > 2 && choice.starts_with(typed) ? 1 : mesh::edits_between(typed, choice);
  };
  const auto nearest = std::ranges::min_element(choices, {}, edits);
  if (nearest == choices.end() || edits(*nearest) > std::max<std::size_t>(2, typed.size() / 3))
    return "";
  return fmt::format("did you mean {}? Or ", *nearest);
}

std::optional<Time> Given::find_time(const std::string& name) const {
  const auto text = find(name);
  if (!text) return std::nullopt;
  const auto time = inspect::parse_time(*text);
  if (!time) throw std::invalid_argument{fmt::format("{}: {}", name, time.refusal().message)};
  return *time;
}

int run_command_line(int argc, const char* const* argv) {
  const auto all = all_subcommands();
  const Parameter ledger{
      .name = "--ledger",
      .help = "The ledger's folder. By default MESHLEDGER_DIR, else ~/.local/share/meshledger"};

  CLI::App program{
      "Runs fleets of coding agents over MCP, and keeps a log that proves what they did.",
      "meshledger"};
  program.set_version_flag("-v,--version", fmt::format("meshledger {}", mcp::release_version()));
  program.require_subcommand(0, 1)->fallthrough();
  declare(program, ledger);
  for (const auto& subcommand : all) {
    auto* parser = program.add_subcommand(subcommand.name, subcommand.summary);
    if (subcommand.summary.empty()) parser->group("");
    for (const auto& parameter : subcommand.parameters) declare(*parser, parameter);
  }

  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return program.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    if (program.get_subcommands().empty()) reject_unknown(program.remaining(), all);
    throw std::invalid_argument{fmt::format("{}; see `meshledger --help`", error.what())};
  }
  for (const auto& subcommand : all) {
    if (!program.got_subcommand(subcommand.name)) continue;
    const auto folder = values_in(program, {ledger})[ledger.name];
    return subcommand.run(
        {.settings = read_settings(folder.empty() ? std::nullopt : std::optional{folder.front()}),
         .values = values_in(*program.get_subcommand(subcommand.name), subcommand.parameters)});
  }
  fmt::print(stderr, "{}", program.help());
  return exit_status::unusable;
}

}  // namespace meshledger::cli
