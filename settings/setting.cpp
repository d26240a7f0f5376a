#include "settings/setting.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <system_error>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::settings {
namespace {

constexpr std::int64_t largest_count = 1'000'000;

template <class T>
T bounded_number(const Assigned& value, const std::string& digits, std::int64_t least,
                 std::int64_t most) {
  const auto number = from_decimal<std::int64_t>(boost::trim_copy(digits));
  if (!number || *number < least || *number > most)
    value.reject(fmt::format("a whole number from {} to {}", least, most));
  return static_cast<T>(*number);
}

std::vector<std::string> items_of(const Assigned& value, char separator) {
  return value.environment.list(value.variable.name_in(value.environment), separator);
}

/// The parts of NAME=VALUE, or of a bare NAME.
std::pair<std::string, std::string> sides_of(const std::string& item) {
  const auto equals = std::min(item.find('='), item.size());
  return {boost::trim_copy(item.substr(0, equals)),
          boost::trim_copy(item.substr(std::min(equals + 1, item.size())))};
}

Path absolute_in(const Assigned& value, const std::string& path, std::string_view wanted) {
  auto expanded = value.environment.expand_home(path);
  if (!expanded.is_absolute()) value.reject(wanted);
  return expanded;
}

bool is_label(std::string_view label) {
  constexpr std::size_t longest = 64;
  const auto is_plain = [](unsigned char character) { return std::isalnum(character) != 0; };
  const auto is_allowed = [&](char character) {
    return is_plain(static_cast<unsigned char>(character)) || character == '.' ||
           character == '+' || character == '-';
  };
  return !label.empty() && label.size() <= longest &&
         is_plain(static_cast<unsigned char>(label.front())) &&
         std::ranges::all_of(label, is_allowed);
}

/// Empty unless it is an array of strings.
std::vector<std::string> command_line_in(const Json& array) {
  std::vector<std::string> command;
  for (const auto& item : items_in(array)) {
    if (!item.is_string() || as_string(item).find('\0') != std::string::npos) return {};
    command.emplace_back(as_string(item));
  }
  return command;
}

/// Throws std::invalid_argument if it is no tree of that form.
Taxonomy taxonomy_in(std::string_view text) {
  const auto tree = parse_json(text);
  if (!tree) throw std::invalid_argument{tree.error()};
  const auto expect = [](bool is_met, std::string_view name, std::string_view kind) {
    if (!is_met) throw std::invalid_argument{fmt::format("{} is not {}", name, kind)};
  };
  expect(tree->is_object(), "it", "an object");
  Taxonomy taxonomy;
  for (const auto& [top, middles] : as_object(*tree)) {
    expect(middles.is_object(), top, "an object");
    auto& branches = taxonomy[folded(top)];
    for (const auto& [middle, leaves] : as_object(middles)) {
      expect(leaves.is_array() && std::ranges::all_of(as_array(leaves), &Json::is_string), middle,
             "an array of strings");
      auto& names = branches[folded(middle)];
      for (const auto& leaf : as_array(leaves)) names.push_back(folded(text_in(leaf)));
    }
  }
  return taxonomy;
}

}  // namespace

std::string Variable::older_name() const {
  const std::string own = name;
  return "AGENT_MESH" + own.substr(own.find('_'));
}

std::string Variable::name_in(const Environment& environment) const {
  const bool is_older = has_older_name && !environment.find(name) && environment.find(older_name());
  return is_older ? older_name() : name;
}

void Variable::reject(const Environment& environment, std::string_view wanted) const {
  const auto its_name = name_in(environment);
  throw std::invalid_argument{
      fmt::format("{} must be {}, not '{}'", its_name, wanted,
                  cut(environment.find(its_name).value_or(""), limits::id_bytes))};
}

namespace forms {

std::string verbatim(const Assigned& value) { return value.text; }
std::string word(const Assigned& value) { return boost::trim_copy(value.text); }
std::vector<std::string> words(const Assigned& value) { return items_of(value, ','); }

std::string version_label(const Assigned& value) {
  if (!is_label(word(value))) value.reject("a label such as 1.2.0");
  return word(value);
}

FailureMode failure_mode(const Assigned& value) {
  const auto mode = state_named<FailureMode>(word(value));
  if (!mode || mode == FailureMode::quorum) value.reject("collect_all or fail_fast");
  return *mode;
}

std::uint32_t positive_count_to(const Assigned& value, std::uint32_t most) {
  return bounded_number<std::uint32_t>(value, value.text, 1, most);
}

bool flag(const Assigned& value) {
  const auto answer = boost::to_lower_copy(word(value));
  if (answer == "1" || answer == "true" || answer == "on" || answer == "yes") return true;
  if (answer == "0" || answer == "false" || answer == "off" || answer == "no") return false;
  value.reject("1 or 0");
}

bool audit_profile(const Assigned& value) {
  if (word(value) != "audit") value.reject("audit, or unset");
  return true;
}

std::string bearer_token(const Assigned& value) {
  if (is_visible_ascii(word(value))) return word(value);
  throw std::invalid_argument{fmt::format("{} must be ASCII, without spaces or control characters",
                                          value.variable.name_in(value.environment))};
}

std::uint16_t port(const Assigned& value) {
  return bounded_number<std::uint16_t>(value, value.text, 0, UINT16_MAX);
}

std::uint32_t count(const Assigned& value) {
  return bounded_number<std::uint32_t>(value, value.text, 0, largest_count);
}

std::uint32_t positive_count(const Assigned& value) {
  return positive_count_to(value, largest_count);
}

std::map<std::string, std::uint32_t> counts(const Assigned& value) {
  std::map<std::string, std::uint32_t> by_name;
  for (const auto& item : words(value)) {
    const auto [name, digits] = sides_of(item);
    if (digits.empty()) value.reject("a list such as claude-cli=2,codex-cli=4");
    by_name[name] = bounded_number<std::uint32_t>(value, digits, 1, largest_count);
  }
  return by_name;
}

Duration delay(const Assigned& value) {
  return bounded_number<Duration>(value, value.text, 0, limits::longest_timeout.count());
}

Duration timeout(const Assigned& value) {
  return bounded_number<Duration>(value, value.text, 1, limits::longest_timeout.count());
}

Path path(const Assigned& value) { return value.environment.expand_home(value.text); }

Path path_from_here(const Assigned& value) {
  return value.environment.find("PWD").value_or("") / value.environment.expand_home(word(value));
}

Path existing_folder(const Assigned& value) {
  std::error_code unreachable;
  if (!is_directory(path(value), unreachable)) value.reject("a folder that exists");
  return path(value);
}

std::vector<Path> roots(const Assigned& value) {
  std::vector<Path> paths;
  for (const auto& root : items_of(value, ':'))
    paths.push_back(absolute_in(value, root, "absolute paths with : between them"));
  return paths;
}

std::map<std::string, Path> places(const Assigned& value) {
  std::map<std::string, Path> by_name;
  for (const auto& item : words(value)) {
    const auto [name, place] = sides_of(item);
    by_name[name] = place.empty()
                        ? Path{}
                        : absolute_in(value, place, "a list such as web=/srv/web,api=/srv/api");
  }
  return by_name;
}

Address address(const Assigned& value) {
  auto parsed = Address::parse(word(value));
  if (!parsed) value.reject("a fleet and a name, such as team/alice");
  return *std::move(parsed);
}

std::vector<std::string> command_line(const Assigned& value) {
  constexpr std::string_view wanted =
      R"(a JSON array of a program and its arguments, such as ["python3", "/opt/worker.py"])";
  const auto array = parse_json(value.text);
  auto command = array ? command_line_in(*array) : std::vector<std::string>{};
  if (command.empty()) value.reject(wanted);
  return command;
}

std::map<std::string, AcpAgent> acp_agents(const Assigned& value) {
  constexpr std::string_view wanted =
      R"(JSON such as {"goose": ["goose", "acp"]} or {"goose": {"command": ["goose", "acp"], "reports_cost": true}})";
  const auto named = parse_json(value.text);
  if (!named || !named->is_object()) value.reject(wanted);
  std::map<std::string, AcpAgent> agents;
  for (const auto& [name, entry] : as_object(*named)) {
    const auto& reports_cost = member_of(entry, "reports_cost");
    AcpAgent agent{
        .command = command_line_in(entry.is_array() ? entry : member_of(entry, "command")),
        .reports_cost = reports_cost == true};
    if (agent.command.empty() || (!reports_cost.is_null() && !reports_cost.is_boolean()) ||
        stray_key_of(members_in(entry), {"command", "reports_cost"}))
      value.reject(wanted);
    if (!is_label(boost::replace_all_copy(name, "_", "-")))
      value.reject("JSON whose names have only letters, digits, - and _");
    agents.emplace(name, std::move(agent));
  }
  return agents;
}

std::optional<Path> file_of_json(const Assigned& value) {
  if (trimmed(value.text).starts_with('{')) return std::nullopt;
  return path_from_here(value);
}

Taxonomy taxonomy(const Assigned& value) {
  try {
    const auto file = file_of_json(value);
    return taxonomy_in(file ? read_whole_file(*file, limits::taxonomy_bytes) : value.text);
  } catch (const std::exception& fault) {
    value.reject(fmt::format(
        R"(JSON such as {{"top": {{"middle": ["leaf"]}}}}, or a file of it ({}))", fault.what()));
  }
}

}  // namespace forms
}  // namespace meshledger::settings
