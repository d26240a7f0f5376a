#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command_refused.hpp"
#include "cli/settings.hpp"

namespace meshledger::cli {

namespace exit_status {
inline constexpr int success = 0;
/// The command worked, and its answer is no: a refusal, a false ledger, an unknown fleet.
inline constexpr int negative = 1;
/// Wrong usage, or a ledger that cannot be read. Any exception ends the program with this.
inline constexpr int unusable = 2;
}  // namespace exit_status

/// What a word on the command line may name. A run is a fleet.
enum class NameKind : std::uint8_t { agent, fleet, task, council, message, approver, branch };

struct Parameter {
  enum class Takes : std::uint8_t { nothing, one, exactly_one, several };

  /// `--name` for an option, and `NAME` for a positional argument.
  std::string name;
  /// What stands for an option's value in the help, such as `FILE`.
  std::string placeholder{};
  std::string help;
  Takes takes = Takes::one;
  std::string short_name{};
  /// The live names that complete its value.
  std::vector<NameKind> offers{};
  /// The fixed words that do.
  std::vector<std::string_view> words{};

  bool is_option() const { return name.starts_with('-'); }
};

inline Parameter json_flag() {
  return {.name = "--json", .help = "Print JSON", .takes = Parameter::Takes::nothing};
}

/// What `word` says, or standard input if it is `-`. Throws, about `name`, if that is blank.
std::string typed_text(const std::string& word, std::string_view name);

/// What the command line and the environment gave to a subcommand.
struct CliArguments {
  Settings settings;
  std::map<std::string, std::vector<std::string>> values;

  bool has(const std::string& name) const { return values.contains(name); }

  std::optional<std::string> find(const std::string& name) const {
    return has(name) ? std::optional{values.at(name).front()} : std::nullopt;
  }

  /// Throws if the value is not a time.
  std::optional<Time> find_time(const std::string& name) const;

  /// Throws unless it is a whole number within these bounds.
  std::optional<std::int64_t> find_number(const std::string& name, std::int64_t least,
                                          std::int64_t most) const;

  std::string text(const std::string& name) const {
    return typed_text(find(name).value_or(""), name);
  }

  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values.at(name) : std::vector<std::string>{};
  }
};

/// Subcommands are declared as data, which keeps CLI11, slow to compile, in one file.
struct Subcommand {
  std::string name;
  /// One line. It is empty for an internal subcommand, which the help leaves out.
  std::string summary{};
  /// Sentences that only the subcommand's own help and the man page show.
  std::string details{};
  /// Whole command lines, each beginning with `meshledger`.
  std::vector<std::string> examples{};
  /// The heading under which the parent's help lists this subcommand.
  std::string group = "Commands";
  std::vector<Parameter> parameters{};
  int (*run)(const CliArguments&) = nullptr;
  /// In place of `run`: nested subcommands, of which the next word names one.
  std::vector<Subcommand> choices{};
  /// Overrides how wrong usage is reported. Returns the exit status.
  int (*report_misuse)(const std::string& fault) = nullptr;
};

namespace subcommands {
/// All of them, in the order of the help. Each of its groups is a folder of cli/.
std::vector<Subcommand> in_order();

Subcommand status();
Subcommand send();
Subcommand inbox();
Subcommand spawn();
Subcommand cancel();
Subcommand retry();
Subcommand resume();
Subcommand cost();
Subcommand show();
Subcommand mcp();
Subcommand serve();
Subcommand call();
Subcommand mail();
Subcommand run_goal();
Subcommand test();
Subcommand do_request();
Subcommand revise();
Subcommand land();
Subcommand discard();
Subcommand diff();
Subcommand tools();
Subcommand settings();
Subcommand advise();
Subcommand init();
Subcommand doctor();
Subcommand hook();
Subcommand check_claims();
Subcommand check_push();
Subcommand sql();
Subcommand inspect();
Subcommand dashboard();
Subcommand logs();
Subcommand verify();
Subcommand checks();
Subcommand checkpoint();
Subcommand key();
Subcommand approver();
Subcommand pending();
Subcommand propose();
Subcommand sync();
Subcommand approve();
Subcommand decline();
Subcommand prove();
Subcommand check_proof();
Subcommand gate();
Subcommand audit();
Subcommand why();
Subcommand blame();
Subcommand attest();
Subcommand export_ledger();
Subcommand import_ledger();
Subcommand replay();
Subcommand backup();
Subcommand restore();
Subcommand cluster();
Subcommand redact();
Subcommand compact();
Subcommand rebuild();
Subcommand repository();
Subcommand clean();
Subcommand corpus();
Subcommand demo();
Subcommand demo_worker();
Subcommand local_demo();
Subcommand supervise();
Subcommand delegate();
Subcommand lander();
Subcommand ballot_fetcher();
Subcommand steward();
Subcommand notifier();
Subcommand complete();
Subcommand man_page();
}  // namespace subcommands

/// The root of the tree of subcommands.
Subcommand whole_program();

/// "did you mean X? Or ", which goes before other advice. Empty if no choice is near to `word`.
std::string suggestion_for(std::string_view word, const std::vector<std::string_view>& choices);

/// Returns the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace meshledger::cli
