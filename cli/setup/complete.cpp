// What the scripts in packaging/completion ask, so that each shell offers the same words.

#include <algorithm>
#include <sstream>

#include "cli/command_line.hpp"
#include "cli/output/console.hpp"
#include "mcp/tools/catalog.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

/// Where the words so far have led.
class Place {
 public:
  explicit Place(const Subcommand& root) : subcommand_{&root}, options_{root.parameters} {}

  void take(const std::string& word) {
    if (std::exchange(awaits_value_, false)) return;
    const auto option = std::ranges::find_if(options_, [&word](const Parameter& each) {
      return word.starts_with('-') && (each.name == word || each.short_name == word);
    });
    const auto choice = std::ranges::find(subcommand_->choices, word, &Subcommand::name);
    if (option != options_.end()) {
      awaits_value_ = option->takes != Parameter::Takes::nothing;
    } else if (choice != subcommand_->choices.end()) {
      subcommand_ = &*choice;
      options_.insert(options_.end(), choice->parameters.begin(), choice->parameters.end());
    } else if (!word.starts_with('-')) {
      has_argument_ = true;
    }
  }

  /// Each with its meaning after a tab. With none, a shell offers files.
  void offer_for(const std::string& start) const {
    const auto offer = [&start](std::string_view word, std::string_view meaning) {
      if (word.starts_with(start))
        print(fmt::format("{}\t{}\n", word, meaning.substr(0, meaning.find(". "))));
    };
    if (awaits_value_) return;
    if (start.starts_with('-')) {
      for (const auto& option : options_) offer(option.name, option.help);
      offer("--help", "Describe this command");
      return;
    }
    for (const auto& choice : subcommand_->choices) {
      if (!choice.summary.empty()) offer(choice.name, choice.summary);
    }
    if (subcommand_->name != "call" || has_argument_) return;
    for (const auto& tool : mcp::catalog()) offer(tool.name, tool.description);
  }

 private:
  const Subcommand* subcommand_;
  std::vector<Parameter> options_;
  bool awaits_value_ = false;
  bool has_argument_ = false;
};

/// Standard input has a line for each word after the program's name, the unfinished one last.
int run_complete(const CliArguments& /*args*/) {
  const auto root = whole_program();
  Place place{root};
  std::istringstream lines{read_standard_input(limits::prompt_bytes)};
  std::string last;
  std::getline(lines, last);
  for (std::string word; std::getline(lines, word); last = word) place.take(last);
  place.offer_for(last);
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::complete() { return {.name = "complete", .run = run_complete}; }

}  // namespace meshledger::cli
