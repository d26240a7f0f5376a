#include "approvals/policy/policy.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/ranges.h>

#include "platform/formats/json/json.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/yaml.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

bool is_given(const YAML::Node& node) { return node && !node.IsNull(); }

void require_settings(const YAML::Node& map, const std::vector<std::string_view>& known) {
  if (!map.IsMap())
    reject_yaml(map.Mark(), fmt::format("this should be a YAML mapping, with keys from {}",
                                        fmt::join(known, ", ")));
  std::set<std::string> met;
  for (const auto& setting : map) {
    const auto& name = setting.first.Scalar();
    if (std::ranges::count(known, name) == 0)
      reject_yaml(setting.first.Mark(), fmt::format("'{}' is not a known key; use one of {}", name,
                                                    fmt::join(known, ", ")));
    if (!met.insert(name).second)
      reject_yaml(setting.first.Mark(), fmt::format("'{}' is given twice", name));
    if (setting.second.IsNull() && name != "required")
      reject_yaml(setting.first.Mark(), fmt::format("'{}' has no value", name));
  }
}

/// The key of an approver's entry, which gives it under the field of its kind.
Signer signer_in(const YAML::Node& entry) {
  std::vector<std::string_view> fields{"name"};
  for (const auto& kind : signer_kinds()) fields.push_back(kind.field);
  require_settings(entry, fields);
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

std::size_t needed_in(const YAML::Node& file, const ApprovalPolicy& policy) {
  std::set<AgentId> people;
  bool has_machines = false;
  for (const auto& approver : policy.approvers) {
    has_machines = has_machines || approver.is_machine;
    if (!approver.is_machine) people.insert(approver.name);
  }
  const auto needed = file["needed"];
  if (!needed) return people.empty() ? 0 : 1;
  const std::size_t least = policy.has_checks() ? 0 : 1;
  const auto count = from_decimal<std::size_t>(needed.Scalar()).value_or(SIZE_MAX);
  if (count < least || count > people.size()) {
    reject_yaml(
        needed.Mark(),
        fmt::format("'needed' should be from {} to the number of approvers, {}{}{}", least,
                    people.size(), has_machines ? "; machines do not count" : "",
                    count == 0 ? "; it may be 0 only with 'tests' or 'agent_reviews'" : ""));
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

ApprovalPolicy policy_in(const YAML::Node& file) {
  require_settings(file, {"approvers", "machines", "needed", "required", "tests", "agent_reviews",
                          "allow_rebase_and_squash", "ledger_key"});
  ApprovalPolicy policy{.tests = tests_in(file), .agent_reviews = agent_reviews_in(file)};
  policy.approvers = approvers_in(file, policy.has_checks());
  policy.needed = needed_in(file, policy);
  policy.required = required_in(file, policy);
  if (const auto allows = file["allow_rebase_and_squash"];
      allows && !YAML::convert<bool>::decode(allows, policy.allows_rebase_and_squash)) {
    reject_yaml(allows.Mark(), "'allow_rebase_and_squash' should be true or false");
  }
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

std::string ApprovalPolicy::entry_for(const ApproverEnrolled& approver) {
  // A JSON string is valid YAML too.
  return fmt::format("  - name: {}\n    {}: {}\n", printable(to_text(to_json(approver.name))),
                     approver.key.kind().field, approver.key.text());
}

std::optional<ApproverEnrolled> ApprovalPolicy::holder_of(const Signer& key) const {
  const auto found = std::ranges::find(approvers, key, &ApproverEnrolled::key);
  return found == approvers.end() ? std::nullopt : std::optional{*found};
}

}  // namespace meshledger::approvals
