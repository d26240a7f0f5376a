#include "settings/project.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/formats/yaml.hpp"
#include "schema/usage.hpp"
#include "settings/settings.hpp"

namespace meshledger::settings {
namespace {

/// In the order of the enumeration.
constexpr std::array<std::string_view, 3> strategy_names{"squash", "rebase", "merge"};

/// As in 90s, 5m or 1h30m.
std::optional<Duration> duration_in(std::string_view text) {
  using namespace std::chrono_literals;
  constexpr std::array<std::pair<std::string_view, Duration>, 4> units{
      {{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}}};
  Duration sum{};
  while (!text.empty() && sum <= limits::longest_test_timeout) {
    const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    const auto number = from_decimal<std::uint32_t>(digits);
    const auto* unit =
        std::ranges::find_if(units, [&](const auto& each) { return text.starts_with(each.first); });
    if (!number || unit == units.end()) return std::nullopt;
    text.remove_prefix(unit->first.size());
    sum += *number * unit->second;
  }
  return sum;
}

/// One value of the file, which knows its key and its line.
class ProjectValue {
 public:
  ProjectValue(const YAML::Node& node, std::string key, std::string_view source)
      : node_{node}, key_{std::move(key)}, source_{source} {}

  const YAML::Node& node() const { return node_; }

  std::optional<ProjectValue> find(const std::string& key) const {
    const auto value = node_[key];
    return value ? std::optional{ProjectValue{value, key, source_}} : std::nullopt;
  }

  /// A single value counts as a list of one.
  std::vector<ProjectValue> items() const {
    if (!node_.IsSequence()) return {*this};
    std::vector<ProjectValue> items;
    for (const auto& item : node_) items.emplace_back(item, key_, source_);
    return items;
  }

  [[noreturn]] void reject(std::string_view wanted) const {
    reject_yaml(node_.Mark(), fmt::format("'{}' should be {}", key_, wanted));
  }

  std::string line(std::string_view wanted) const {
    if (is_blank(node_.Scalar()) || !is_plain_line(node_.Scalar())) reject(wanted);
    return node_.Scalar();
  }

  std::string command() const {
    // YAML takes the `!` of `! grep TODO` for a tag, and would leave the opposite command.
    const auto start = std::min(static_cast<std::size_t>(node_.Mark().pos), source_.size());
    if (source_.substr(start).starts_with('!') || !node_.IsScalar())
      reject("a shell command; put it in quotes if it begins with [, { or !, or holds ': '");
    auto text = trimmed(node_.Scalar());
    if (text.empty() || text.find('\0') != std::string::npos) reject("a shell command");
    return text;
  }

  bool flag() const {
    bool value = false;
    if (!YAML::convert<bool>::decode(node_, value)) reject("true or false");
    return value;
  }

  std::uint32_t count(std::uint32_t most) const {
    const auto number = from_decimal<std::uint32_t>(node_.Scalar());
    if (!number || *number > most) reject(fmt::format("a number from 0 to {}", most));
    return *number;
  }

  Duration timeout() const {
    const auto duration = duration_in(node_.Scalar()).value_or(Duration{});
    if (duration <= Duration{} || duration > limits::longest_test_timeout) {
      reject(fmt::format("a time such as 90s, 5m or 1h, of at most {}h",
                         limits::longest_test_timeout / std::chrono::hours{1}));
    }
    return duration;
  }

 private:
  YAML::Node node_;
  std::string key_;
  std::string_view source_;
};

bool is_own_token(const std::string& name) {
  return name == token.name || name == http_token.name || name == older_http_token.name ||
         name == older_http_token.older_name();
}

std::vector<std::string> variables_in(const ProjectValue& list) {
  constexpr std::string_view wanted =
      "a list of variables' names, such as [API_URL]; to set a value, write it in the command";
  std::vector<std::string> names;
  for (const auto& item : list.items()) {
    auto name = item.line(wanted);
    if (!boost::all(name, boost::is_alnum() || boost::is_any_of("_"))) item.reject(wanted);
    if (is_own_token(name))
      reject_yaml(item.node().Mark(), name + " is meshledger's own secret, which no test may have");
    names.push_back(std::move(name));
  }
  return names;
}

std::vector<std::string> paths_in(const ProjectValue& list) {
  constexpr std::string_view wanted =
      "a list of paths that begin with / or ~/, other than / itself";
  std::vector<std::string> paths;
  for (const auto& item : list.items()) {
    auto path = item.line(wanted);
    const bool is_absolute =
        path.starts_with('/') && Path{path}.lexically_normal().has_relative_path();
    if (!is_absolute && !path.starts_with("~/")) item.reject(wanted);
    paths.push_back(std::move(path));
  }
  return paths;
}

/// `command` comes with its name and its defaults.
ProjectCommand command_in(const ProjectValue& value, ProjectCommand command) {
  if (!value.node().IsMap()) {
    command.run = value.command();
    return command;
  }
  require_yaml_keys(value.node(), {"run", "timeout", "network", "retries", "env"});
  const auto run = value.find("run");
  if (!run) reject_yaml(value.node().Mark(), fmt::format("'{}' needs 'run'", command.name));
  command.run = run->command();
  if (const auto time = value.find("timeout")) command.timeout = time->timeout();
  if (const auto network = value.find("network")) command.has_network = network->flag();
  if (const auto retries = value.find("retries"))
    command.retries = retries->count(limits::most_test_retries);
  if (const auto env = value.find("env")) command.env = variables_in(*env);
  return command;
}

std::vector<ProjectCommand> tests_in(const ProjectValue& value) {
  if (!value.node().IsMap()) value.reject("a mapping of names to commands, as in `unit: npm test`");
  std::vector<std::string_view> names;
  for (const auto& entry : value.node()) {
    const auto& name = entry.first.Scalar();
    if (is_blank(name) || !is_plain_line(name) || name.size() > limits::id_bytes || name == "setup")
      reject_yaml(entry.first.Mark(), "a test needs a short name of one line, other than 'setup'");
    if (names.size() == limits::tests_per_project) {
      reject_yaml(entry.first.Mark(),
                  fmt::format("a project may have at most {} tests", limits::tests_per_project));
    }
    names.emplace_back(name);
  }
  require_yaml_keys(value.node(), names);

  std::vector<ProjectCommand> tests;
  for (const auto each : names) {
    const std::string name{each};
    if (const auto test = value.find(name))
      tests.push_back(command_in(*test, {.name = name, .run = ""}));
  }
  return tests;
}

std::string branch_in(const ProjectValue& value) {
  constexpr std::string_view wanted = "the name of a branch, such as main";
  auto name = value.line(wanted);
  if (name.find_first_of(" ~^:?*[\\") != std::string::npos || name.starts_with('-') ||
      name.starts_with("refs/") || name == "HEAD" || boost::contains(name, "..") ||
      boost::contains(name, "@{"))
    value.reject(wanted);
  return name;
}

Strategy strategy_in(const ProjectValue& value) {
  const auto* name = std::ranges::find(strategy_names, value.node().Scalar());
  if (name == strategy_names.end()) value.reject("squash, rebase or merge");
  return static_cast<Strategy>(name - strategy_names.begin());
}

Recording recording_in(const ProjectValue& value) {
  if (!value.node().IsMap()) return value.flag() ? Recording{} : Recording::none();
  require_yaml_keys(value.node(), {"sessions", "prompts", "commands", "edits", "usage"});
  const auto is_on = [&value](const std::string& key) {
    const auto part = value.find(key);
    return !part || part->flag();
  };
  const Recording recording{.sessions = is_on("sessions"),
                            .prompts = is_on("prompts"),
                            .commands = is_on("commands"),
                            .edits = is_on("edits"),
                            .usage = is_on("usage")};
  return recording.sessions ? recording : Recording::none();
}

/// A bare number is dollars.
Budget budget_in(const ProjectValue& value) {
  const bool has_parts = value.node().IsMap();
  if (has_parts) require_yaml_keys(value.node(), {"usd", "tokens"});
  Budget budget;
  if (const auto dollars = has_parts ? value.find("usd") : std::optional{value}) {
    budget.cost = parse_budget_cost(dollars->node().Scalar());
    if (!budget.cost) dollars->reject(budget_cost_form);
  }
  if (const auto tokens = has_parts ? value.find("tokens") : std::nullopt) {
    budget.tokens = parse_budget_tokens(tokens->node().Scalar());
    if (!budget.tokens) tokens->reject(budget_tokens_form);
  }
  if (!budget.has_limit()) value.reject("dollars, or a mapping with 'usd', 'tokens' or both");
  return budget;
}

Project project_in(const ProjectValue& file) {
  require_yaml_keys(file.node(), {"target", "setup", "tests", "env", "read", "max_revisions",
                                  "strategy", "sign_off", "record", "max_wakes", "daily_budget"});
  Project project;
  if (const auto target = file.find("target")) project.target = branch_in(*target);
  if (const auto setup = file.find("setup"))
    project.setup = command_in(*setup, {.name = "setup", .run = "", .has_network = true});
  if (const auto tests = file.find("tests")) project.tests = tests_in(*tests);
  if (const auto env = file.find("env")) project.env = variables_in(*env);
  if (const auto read = file.find("read")) project.read = paths_in(*read);
  if (const auto most = file.find("max_revisions"))
    project.max_revisions = most->count(limits::most_revisions);
  if (const auto strategy = file.find("strategy")) project.strategy = strategy_in(*strategy);
  if (const auto signs_off = file.find("sign_off")) project.signs_off = signs_off->flag();
  if (const auto record = file.find("record")) project.recording = recording_in(*record);
  if (const auto most = file.find("max_wakes")) project.max_wakes = most->count(limits::most_wakes);
  if (const auto budget = file.find("daily_budget")) project.daily_budget = budget_in(*budget);
  return project;
}

/// Each line has a label and a value in hex, so that no two projects give the same text.
std::string terms_of(std::string_view label, const std::vector<std::string>& values) {
  std::string lines;
  for (const auto& value : std::set(values.begin(), values.end()))
    lines += fmt::format("{} {}\n", label, to_hex(value));
  return lines;
}

std::string terms_of(std::string_view label, const ProjectCommand& command) {
  return fmt::format("{} {} {} {} {}\n{}", label, to_hex(command.run), command.timeout.count(),
                     command.has_network ? "network" : "loopback", command.retries,
                     terms_of("env", command.env));
}

}  // namespace

Project Project::parse(const std::string& yaml) {
  if (yaml.size() > limits::project_file_bytes) {
    throw std::invalid_argument{
        fmt::format("it is larger than {} KiB", limits::project_file_bytes / limits::kibibyte)};
  }
  const auto text = boost::replace_all_copy(yaml_as_utf8(yaml), "\r\n", "\n");
  try {
    const auto file = load_yaml(text);
    return file.IsNull() ? Project{} : project_in({file, "", text});
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{printable(fault.what())};
  }
}

Digest Project::digest_of(const ProjectCommand& command) const {
  return sha256({"meshledger command v1\n", terms_of("env", env), terms_of("read", read),
                 setup ? terms_of("setup", *setup) : "", terms_of("run", command)});
}

}  // namespace meshledger::settings
