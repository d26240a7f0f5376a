#include "cli/command_line.hpp"

#include <span>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/case_conv.hpp>

#include "cli/daily/changes/git_display.hpp"
#include "cli/help.hpp"
#include "cli/output/console.hpp"
#include "mcp/protocol/build.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "schema/names.hpp"
#include "schema/parse_time.hpp"
#include "settings/settings.hpp"

namespace meshledger::cli {
namespace {

using Takes = Parameter::Takes;

void declare(CLI::App& parser, const Parameter& parameter) {
  const auto names =
      parameter.short_name.empty() ? parameter.name : parameter.short_name + ',' + parameter.name;
  if (parameter.takes == Takes::nothing) {
    parser.add_flag(names)->disable_flag_override();
    return;
  }
  auto* option = parser.add_option(names);
  if (parameter.takes == Takes::exactly_one) option->required();
  if (parameter.takes == Takes::several) option->expected(1, -1)->allow_extra_args();
}

void declare(CLI::App& parent, const Subcommand& subcommand) {
  auto* parser = parent.add_subcommand(subcommand.name);
  for (const auto& parameter : subcommand.parameters) declare(*parser, parameter);
  for (const auto& choice : subcommand.choices) declare(*parser, choice);
}

/// As far down as the command line names subcommands.
struct Choice {
  const CLI::App* parser;
  const Subcommand* subcommand;
  std::string words = "meshledger";

  Choice deepest() const {
    const auto chosen = parser->get_subcommands();
    if (chosen.empty()) return *this;
    const auto& name = chosen.front()->get_name();
    const auto next = std::ranges::find(subcommand->choices, name, &Subcommand::name);
    return Choice{.parser = chosen.front(), .subcommand = &*next, .words = words + ' ' + name}
        .deepest();
  }
};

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

/// Throws for a word that stands where a subcommand should, and is none. CLI11 would pass over it,
/// and take a later word for the subcommand.
void reject_unknown(std::span<const std::string> words, const Subcommand& parent,
                    const std::string& parent_words) {
  if (parent.choices.empty() || words.empty()) return;
  const auto& word = words.front();
  if (word == "--ledger" || word.starts_with("--ledger=")) {
    reject_unknown(words.subspan(word == "--ledger" && words.size() > 1 ? 2 : 1), parent,
                   parent_words);
    return;
  }
  if (word.starts_with('-')) return;
  const auto choice = std::ranges::find(parent.choices, word, &Subcommand::name);
  if (choice != parent.choices.end()) {
    reject_unknown(words.subspan(1), *choice, parent_words + ' ' + word);
    return;
  }
  std::vector<std::string_view> names;
  for (const auto& subcommand : parent.choices) {
    if (!subcommand.summary.empty()) names.push_back(subcommand.name);
  }
  throw std::invalid_argument{fmt::format("there is no subcommand {}; {}see `{} --help`", word,
                                          suggestion_for(word, names), parent_words)};
}

/// What is wrong with the words, and where to look. An unknown option may be why others lack.
std::string fault_in(const CLI::ParseError& error, const std::vector<std::string>& left_over,
                     const Choice& choice) {
  const auto see = fmt::format("see `{} --help`", choice.words);
  const auto option = std::ranges::find_if(
      left_over, [](const auto& word) { return word.starts_with("--") && word.size() > 2; });
  if (option == left_over.end()) return fmt::format("{}; {}", error.what(), see);
  std::vector<std::string_view> names{"--ledger", "--help", "--version"};
  for (const auto& parameter : choice.subcommand->parameters) {
    if (parameter.is_option()) names.insert(names.begin(), parameter.name);
  }
  const auto typed = option->substr(0, option->find('='));
  return fmt::format("there is no option {}; {}{}", typed, suggestion_for(typed, names), see);
}

/// `help COMMAND` is another way to write `COMMAND --help`.
std::vector<std::string> words_in(std::span<const char* const> arguments) {
  std::vector<std::string> words{arguments.begin(), arguments.end()};
  if (words.empty() || words.front() != "help") return words;
  words.erase(words.begin());
  words.emplace_back("--help");
  return words;
}

void show_help(const Choice& choice, const Subcommand& root) {
  const auto environment = Environment::of_this_process();
  const Style style{environment, system_time()};
  if (choice.subcommand != &root) {
    print(help_of(*choice.subcommand, choice.words, style));
  } else if (style.is_terminal() && environment.locate("git")) {
    // Without a pager its first screen would scroll away.
    GitDisplay{environment, style.now()}.page(help_of_program(root, style));
  } else {
    print(help_of_program(root, style));
  }
}

int report_misuse(const Subcommand& subcommand, const std::string& fault) {
  if (subcommand.report_misuse == nullptr) throw std::invalid_argument{fault};
  return subcommand.report_misuse(fault);
}

}  // namespace

std::string suggestion_for(std::string_view word, const std::vector<std::string_view>& choices) {
  const auto typed = boost::to_lower_copy(std::string{word});
  const auto edits = [&](std::string_view choice) {
    return typed.size() > 2 && choice.starts_with(typed) ? 1 : edits_between(typed, choice);
  };
  const auto nearest = std::ranges::min_element(choices, {}, edits);
  if (nearest == choices.end() || edits(*nearest) > std::max<std::size_t>(2, typed.size() / 3))
    return "";
  return fmt::format("did you mean {}? Or ", *nearest);
}

std::string typed_text(const std::string& word, std::string_view name) {
  const auto text = word == "-" ? read_standard_input(limits::prompt_bytes) : word;
  const auto content = without_byte_order_mark(text);
  if (is_blank(content)) throw std::invalid_argument{fmt::format("{} is blank", name)};
  return as_utf8(std::string{content});
}

std::optional<Time> CliArguments::find_time(const std::string& name) const {
  const auto text = find(name);
  if (!text) return std::nullopt;
  const auto time = parse_time(*text);
  if (!time) throw std::invalid_argument{fmt::format("{}: {}", name, time.refusal().message)};
  return *time;
}

std::optional<std::int64_t> CliArguments::find_number(const std::string& name, std::int64_t least,
                                                      std::int64_t most) const {
  const auto digits = find(name);
  const auto number = digits ? from_decimal<std::int64_t>(*digits) : std::nullopt;
  if (!digits || (number && *number >= least && *number <= most)) return number;
  throw std::invalid_argument{
      fmt::format("{} must be a whole number from {} to {}", name, least, most)};
}

std::vector<Subcommand> subcommands::in_order() {
  std::vector all{demo_worker(),    local_demo(), supervise(), delegate(), lander(),
                  ballot_fetcher(), steward(),    notifier(),  complete(), man_page()};
  const auto add = [&all](std::string_view group, std::vector<Subcommand> members) {
    for (auto& member : members) all.emplace_back(std::move(member)).group = group;
  };
  add("Daily work",
      {status(), do_request(), spawn(), run_goal(), show(), diff(), logs(), send(), inbox(),
       cancel(), retry(), resume(), revise(), land(), discard(), test(), dashboard(), serve()});
  add("Approvals", {pending(), approve(), decline(), propose(), sync(), gate(), approver()});
  add("Audit", {why(), blame(), cost(), verify(), audit(), inspect(), sql(), checkpoint(), key(),
                prove(), check_proof(), attest(), export_ledger(), replay(), checks(), corpus()});
  add("Setup", {init(), doctor(), demo(), settings(), repository(), backup(), restore(),
                import_ledger(), rebuild(), redact(), compact(), clean(), cluster()});
  add("For hosts",
      {mcp(), call(), tools(), hook(), check_claims(), check_push(), mail(), advise()});
  return all;
}

Subcommand whole_program() {
  return {
      .name = "meshledger",
      .summary = "Runs fleets of coding agents, and keeps a log that proves what they did.",
      .details =
          "`meshledger --help` lists every command, by job.\n"
          "`meshledger COMMAND --help` describes one, with examples.",
      .parameters =
          {{.name = "--ledger",
            .placeholder = "DIR",
            .help =
                "The ledger's folder. By default MESHLEDGER_DIR, else ~/.local/share/meshledger"}},
      .choices = subcommands::in_order()};
}

int run_command_line(int argc, const char* const* argv) {
  const auto root = whole_program();
  const auto typed = words_in({argv + 1, argv + argc});
  reject_unknown(typed, root, root.name);
  const auto& ledger = root.parameters.front();
  CLI::App program{root.summary, root.name};
  program.set_version_flag("-v,--version", fmt::format("meshledger {}", mcp::release_version()));
  program.require_subcommand(0, 1)->fallthrough();
  declare(program, ledger);
  // Declaring them all would take a tenth of a hook's time.
  for (const auto& subcommand : root.choices) {
    if (std::ranges::count(typed, subcommand.name) > 0) declare(program, subcommand);
  }

  const Choice top{.parser = &program, .subcommand = &root};
  CliArguments args;
  try {
    program.parse(std::vector(typed.rbegin(), typed.rend()));
    args.values = values_in(*top.deepest().parser, top.deepest().subcommand->parameters);
    const auto folder = values_in(program, {ledger})[ledger.name];
    args.settings = read_settings(folder.empty() ? std::nullopt : std::optional{folder.front()});
  } catch (const CLI::CallForHelp&) {
    show_help(top.deepest(), root);
    return exit_status::success;
  } catch (const CLI::Success& version) {
    return program.exit(version);
  } catch (const CLI::ParseError& error) {
    return report_misuse(*top.deepest().subcommand,
                         fault_in(error, program.remaining(true), top.deepest()));
  } catch (const std::invalid_argument& fault) {
    return report_misuse(*top.deepest().subcommand, fault.what());
  }

  const auto* chosen = top.deepest().subcommand;
  if (chosen->run != nullptr) return chosen->run(args);
  if (chosen == &root && settings::serves_unasked.in(args.settings.environment))
    return subcommands::mcp().run(args);
  const Style style{args.settings.environment, system_time()};
  fmt::print(
      stderr, "{}",
      chosen == &root ? first_screen(root, style) : help_of(*chosen, top.deepest().words, style));
  return exit_status::unusable;
}

}  // namespace meshledger::cli
