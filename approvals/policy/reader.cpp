// Reads a policy's file. docs/guides/approvals.md specifies it.

#include <algorithm>
#include <stdexcept>

#include "approvals/policy/policy.hpp"
#include "platform/formats/yaml.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

bool is_given(const YAML::Node& node) { return node && !node.IsNull(); }

/// The key of an approver's entry, which gives it under the field of its kind.
Signer signer_in(const YAML::Node& entry) {
  std::vector<std::string_view> fields{"name"};
  for (const auto& kind : signer_kinds()) fields.push_back(kind.field);
  require_yaml_keys(entry, fields);
  if (!entry["name"] || entry["name"].Scalar().empty() || entry.size() != 2)
    reject_yaml(entry.Mark(), "an approver needs a 'name' and a 'key'");

  const auto is_given_as = [&](const SignerKind& kind) {
    return entry[std::string{kind.field}].IsDefined();
  };
  const auto& kind = *std::ranges::find_if(signer_kinds(), is_given_as);
  const auto text = entry[std::string{kind.field}];
  const auto signer = Signer::parse(kind, text.Scalar());
  if (!signer)
    reject_yaml(text.Mark(), fmt::format("'{}' should be {}", kind.field, kind.text_form));
  return *signer;
}

void add_approver(std::vector<ApproverEnrolled>& approvers, const YAML::Node& entry,
                  bool is_machine) {
  const auto key = signer_in(entry);
  const AgentId name{entry["name"].Scalar()};
  for (const auto& other : approvers) {
    if (other.key == key)
      reject_yaml(entry[std::string{key.kind().field}].Mark(), "this key is listed twice");
    if (other.name == name && other.is_machine != is_machine)
      reject_yaml(entry.Mark(), fmt::format("'{}' is listed as a person and as a machine", name));
  }
  approvers.push_back({.name = name, .key = key, .is_machine = is_machine});
}

/// A list, or one item that is written without brackets.
std::vector<YAML::Node> items_of(const YAML::Node& node) {
  return node.IsSequence() ? node.as<std::vector<YAML::Node>>() : std::vector{node};
}

bool flag_in(const YAML::Node& map, const char* name) {
  bool is_set = false;
  if (const auto flag = map[name]; flag && !YAML::convert<bool>::decode(flag, is_set))
    reject_yaml(flag.Mark(), fmt::format("'{}' should be true or false", name));
  return is_set;
}

std::vector<std::string> tests_in(const YAML::Node& file) {
  std::vector<std::string> names;
  if (!file["tests"]) return names;
  for (const auto& name : items_of(file["tests"])) {
    if (!name.IsScalar() || name.Scalar().empty())
      reject_yaml(name.Mark(),
                  "'tests' should list names from .meshledger/project.yaml, as in [unit, lint]");
    if (std::ranges::count(names, name.Scalar()) > 0)
      reject_yaml(name.Mark(), fmt::format("'tests' names '{}' twice", name.Scalar()));
    names.push_back(name.Scalar());
  }
  return names;
}

std::size_t agent_reviews_in(const YAML::Node& file) {
  const auto reviews = file["agent_reviews"];
  if (!reviews) return 0;
  const auto count = from_decimal<std::size_t>(reviews.Scalar()).value_or(SIZE_MAX);
  if (count > limits::most_reviewers)
    reject_yaml(reviews.Mark(), fmt::format("'agent_reviews' should be a number from 0 to {}",
                                            limits::most_reviewers));
  return count;
}

std::vector<ApproverEnrolled> approvers_in(const YAML::Node& file, bool may_be_nobody) {
  std::vector<ApproverEnrolled> approvers;
  const auto people = file["approvers"];
  if (people && people.IsSequence()) {
    for (const auto& entry : people) add_approver(approvers, entry, false);
  } else if (people) {
    reject_yaml(people.Mark(),
                "'approvers' should list at least one entry from `meshledger approver add`");
  }
  if (approvers.empty() && !may_be_nobody) {
    throw std::invalid_argument{
        "'approvers' should list at least one person, unless the policy asks for 'tests' or "
        "'agent_reviews'; `meshledger approver add` prints an entry"};
  }
  if (const auto machines = file["machines"]) {
    if (!machines.IsSequence())
      reject_yaml(machines.Mark(),
                  "'machines' should list entries from `meshledger approver add --machine`");
    for (const auto& entry : machines) add_approver(approvers, entry, true);
  }
  return approvers;
}

/// `file` is the whole policy, or one of its rules.
std::size_t needed_in(const YAML::Node& file, const ApprovalPolicy& policy, std::size_t least,
                      std::string_view why_not_less) {
  std::set<AgentId> people;
  bool has_machines = false;
  for (const auto& approver : policy.approvers) {
    has_machines = has_machines || approver.is_machine;
    if (!approver.is_machine) people.insert(approver.name);
  }
  const auto needed = file["needed"];
  const auto count = from_decimal<std::size_t>(needed.Scalar()).value_or(SIZE_MAX);
  if (count < least || count > people.size()) {
    reject_yaml(needed.Mark(),
                fmt::format("'needed' should be from {} to the number of approvers, {}{}{}", least,
                            people.size(), has_machines ? "; machines do not count" : "",
                            count < least ? why_not_less : ""));
  }
  return count;
}

std::set<AgentId> required_in(const YAML::Node& file, const ApprovalPolicy& policy) {
  std::set<AgentId> names;
  const auto required = file["required"];
  if (!is_given(required)) return names;
  for (const auto& item : items_of(required)) {
    const AgentId name{item.Scalar()};
    if (std::ranges::count(policy.approvers, name, &ApproverEnrolled::name) == 0)
      reject_yaml(
          required.Mark(),
          fmt::format("'required' names '{}', who is not under 'approvers' or 'machines'", name));
    names.insert(name);
  }
  return names;
}

PathPattern pattern_in(const YAML::Node& item) {
  if (!item.IsScalar() || item.Scalar().empty())
    reject_yaml(item.Mark(),
                R"('match' should be a pattern in quotes, as in "auth/**", or a list of them)");
  try {
    return PathPattern{item.Scalar()};
  } catch (const std::invalid_argument& fault) {
    reject_yaml(item.Mark(), fault.what());
  }
}

/// `patterns` counts those of all rules so far.
PathRule path_rule_in(const YAML::Node& entry, const ApprovalPolicy& policy,
                      std::size_t& patterns) {
  require_yaml_keys(entry, {"match", "needed", "required", "tests", "agent_reviews", "presence"},
                    {"required"});
  PathRule rule{.required = required_in(entry, policy),
                .tests = tests_in(entry),
                .agent_reviews = agent_reviews_in(entry),
                .needs_presence = flag_in(entry, "presence")};
  if (policy.needs_presence && entry["presence"] && !rule.needs_presence)
    reject_yaml(entry["presence"].Mark(),
                "a rule can only ask for more, so it cannot waive 'presence'");
  if (entry["needed"])
    rule.needed = needed_in(entry, policy, policy.needed, "; a rule can only ask for more");
  if (!entry["match"] || items_of(entry["match"]).empty())
    reject_yaml(entry.Mark(), R"(a rule needs a 'match', such as "auth/**")");
  for (const auto& item : items_of(entry["match"])) {
    patterns += rule.match.emplace_back(pattern_in(item)).size();
    if (patterns > limits::patterns_per_policy)
      reject_yaml(item.Mark(),
                  fmt::format("'paths' has more than {} patterns", limits::patterns_per_policy));
  }
  const bool asks_people = rule.needs_council() || (rule.needs_presence && policy.needs_council());
  if (!asks_people && rule.tests.empty() && rule.agent_reviews == 0)
    reject_yaml(entry.Mark(), "this rule asks for nothing; give it 'needed' or 'required'");
  return rule;
}

std::vector<PathRule> path_rules_in(const YAML::Node& file, const ApprovalPolicy& policy) {
  std::vector<PathRule> rules;
  if (!file["paths"]) return rules;
  std::size_t patterns = 0;
  for (const auto& entry : items_of(file["paths"]))
    rules.push_back(path_rule_in(entry, policy, patterns));
  if (rules.empty() && !policy.needs_council() && !policy.has_checks())
    reject_yaml(file["paths"].Mark(), "'paths' has no rule, so the policy asks for nothing");
  return rules;
}

/// Refuses a policy whose `presence` nobody could satisfy. An edit of the policy comes under every
/// rule at once, so that is what must be possible.
void check_presence(const YAML::Node& file, const ApprovalPolicy& policy) {
  const auto strictest = policy.for_files(std::array{std::string{ApprovalPolicy::path}});
  if (!strictest.needs_presence) return;
  const auto place = file[policy.needs_presence ? "presence" : "paths"].Mark();
  std::set<AgentId> able;
  std::set<AgentId> able_people;
  for (const auto& approver : policy.approvers) {
    if (!strictest.can_count(approver)) continue;
    able.insert(approver.name);
    if (!approver.is_machine) able_people.insert(approver.name);
  }
  constexpr auto* demand = "'presence' needs a security key (sk-) or a passkey";
  for (const auto& name : strictest.required) {
    if (!able.contains(name))
      reject_yaml(place, fmt::format("{}, and '{}', who is required, has none", demand, name));
  }
  if (able_people.size() < strictest.needed) {
    reject_yaml(place, fmt::format("{} for {} of the approvers, but the policy lists one for {}",
                                   demand, strictest.needed, able_people.size()));
  }
}

ApprovalPolicy policy_in(const YAML::Node& file) {
  require_yaml_keys(file,
                    {"approvers", "machines", "needed", "required", "tests", "agent_reviews",
                     "allow_rebase_and_squash", "ledger_key", "paths", "presence"},
                    {"required"});
  ApprovalPolicy policy{.tests = tests_in(file), .agent_reviews = agent_reviews_in(file)};
  const bool may_ask_nobody = policy.has_checks() || file["paths"].IsDefined();
  policy.approvers = approvers_in(file, may_ask_nobody);
  if (file["needed"]) {
    policy.needed = needed_in(file, policy, may_ask_nobody ? 0 : 1,
                              "; it may be 0 only with 'tests', 'agent_reviews' or 'paths'");
  } else if (std::ranges::all_of(policy.approvers, &ApproverEnrolled::is_machine)) {
    policy.needed = 0;
  }
  policy.required = required_in(file, policy);
  policy.needs_presence = flag_in(file, "presence");
  policy.paths = path_rules_in(file, policy);
  check_presence(file, policy);
  policy.allows_rebase_and_squash = flag_in(file, "allow_rebase_and_squash");
  if (const auto key = file["ledger_key"]) {
    try {
      policy.ledger_key = VerifierKey::parse(key.Scalar());
    } catch (const std::invalid_argument& fault) {
      reject_yaml(key.Mark(), fault.what());
    }
  }
  return policy;
}

}  // namespace

ApprovalPolicy ApprovalPolicy::parse(const std::string& yaml) {
  try {
    const auto file = load_yaml(yaml);
    if (file.IsNull())
      throw std::invalid_argument{
          "the file is empty; `meshledger approver list` prints a policy to start from"};
    return policy_in(file);
  } catch (const YAML::Exception& fault) {
    reject_yaml(fault.mark, "this is not YAML: " + fault.msg);
  }
}

}  // namespace meshledger::approvals
