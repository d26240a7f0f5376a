#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/os/environment.hpp"
#include "schema/names.hpp"
#include "schema/states.hpp"
#include "schema/taxonomy.hpp"

namespace meshledger::settings {

/// What is said of a setting in the manual, which is also what the program goes by.
struct Variable {
  const char* name;
  std::string_view meaning;
  /// As one would write it. Empty if there is no default.
  std::string_view usual{};
  /// MeshFleet also reads it with the prefix AGENT_MESH_, which then counts for less.
  bool has_older_name = false;

  std::string older_name() const;
  /// The one of its names that counts here.
  std::string name_in(const Environment& environment) const;
  /// Throws a std::invalid_argument that names the variable, its value and what it must be.
  [[noreturn]] void reject(const Environment& environment, std::string_view wanted) const;
};

/// The text of a variable that is set, or its default.
struct Assigned {
  const Variable& variable;
  const Environment& environment;
  std::string text;

  [[noreturn]] void reject(std::string_view wanted) const { variable.reject(environment, wanted); }
};

template <class T>
struct Setting : Variable {
  constexpr Setting(const Variable& variable, T (*its_form)(const Assigned&))
      : Variable{variable}, form{its_form} {}

  /// Nothing if it is unset or blank, and has no default. Throws for a bad value.
  std::optional<T> find(const Environment& environment) const {
    auto text = environment.find(name_in(environment)).value_or(std::string{usual});
    if (text.empty()) return std::nullopt;
    return form({.variable = *this, .environment = environment, .text = std::move(text)});
  }

  T in(const Environment& environment) const { return find(environment).value_or(T{}); }

  T (*form)(const Assigned&);
};

/// An agent that the operator has named in MESHLEDGER_ACP_AGENTS.
struct AcpAgent {
  std::vector<std::string> command;
  /// The protocol gives no way to ask this before the agent has spent something.
  bool reports_cost = false;
};

/// How the text of a setting is read.
namespace forms {

/// As it is written, as the name of a file must be.
std::string verbatim(const Assigned& value);
std::string word(const Assigned& value);
/// With commas between them.
std::vector<std::string> words(const Assigned& value);
std::string version_label(const Assigned& value);
bool flag(const Assigned& value);
/// Whether it is `audit`, as it must be.
bool audit_profile(const Assigned& value);
/// One that needs no number.
FailureMode failure_mode(const Assigned& value);

/// What a header can carry. The complaint about a bad one does not repeat it.
std::string bearer_token(const Assigned& value);

std::uint16_t port(const Assigned& value);
std::uint32_t count(const Assigned& value);
std::uint32_t positive_count(const Assigned& value);
std::uint32_t positive_count_to(const Assigned& value, std::uint32_t most);

template <std::uint32_t Most>
std::uint32_t count_up_to(const Assigned& value) {
  return positive_count_to(value, Most);
}

/// NAME=COUNT with commas between them.
std::map<std::string, std::uint32_t> counts(const Assigned& value);
Duration delay(const Assigned& value);
Duration timeout(const Assigned& value);

Path path(const Assigned& value);
/// Absolute, by PWD.
Path path_from_here(const Assigned& value);
Path existing_folder(const Assigned& value);
/// Absolute, with colons between them.
std::vector<Path> roots(const Assigned& value);
/// NAME=PATH with commas between them. A bare name has an empty path.
std::map<std::string, Path> places(const Assigned& value);

Address address(const Assigned& value);
/// A JSON array of strings.
std::vector<std::string> command_line(const Assigned& value);
/// A JSON object of names, each with such an array, or with an object of `AcpAgent`'s members.
std::map<std::string, AcpAgent> acp_agents(const Assigned& value);
/// Nothing if it is inline JSON.
std::optional<Path> file_of_json(const Assigned& value);
Taxonomy taxonomy(const Assigned& value);

}  // namespace forms
}  // namespace meshledger::settings
