#include "approvals/policy/policy.hpp"

#include <algorithm>
#include <utility>

#include "platform/crypto/ssh/public_key.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::approvals {
namespace {

std::optional<PathMatch> match_of(const PathRule& rule, std::span<const std::string> files) {
  for (const auto& pattern : rule.match) {
    if (auto file = pattern.first_among(files))
      return PathMatch{.pattern = pattern.text(), .file = *std::move(file)};
  }
  if (std::ranges::count(files, ApprovalPolicy::path) == 0) return std::nullopt;
  return PathMatch{.pattern = rule.match.front().text(),
                   .file = std::string{ApprovalPolicy::path},
                   .edits_policy = true};
}

void raise_to(ApprovalPolicy& policy, const PathRule& rule) {
  policy.needed = std::max(policy.needed, rule.needed);
  policy.required.insert(rule.required.begin(), rule.required.end());
  policy.agent_reviews = std::max(policy.agent_reviews, rule.agent_reviews);
  policy.needs_presence = policy.needs_presence || rule.needs_presence;
  for (const auto& test : rule.tests) {
    if (std::ranges::count(policy.tests, test) == 0) policy.tests.push_back(test);
  }
}

}  // namespace

std::string describe(const PathMatch& match) {
  return match.edits_policy
             ? "the change edits the policy, so all its 'paths' rules apply"
             : fmt::format("the policy's rule for {} covers {}", match.pattern, match.file);
}

ApprovalPolicy ApprovalPolicy::for_files(std::span<const std::string> files) const {
  auto policy = *this;
  for (const auto& rule : std::exchange(policy.paths, {})) {
    if (auto match = match_of(rule, files)) {
      raise_to(policy, rule);
      policy.matches.push_back(*std::move(match));
    }
  }
  return policy;
}

bool ApprovalPolicy::may_need_council() const {
  return needs_council() || std::ranges::any_of(paths, &PathRule::needs_council);
}

std::string ApprovalPolicy::entry_for(const ApproverEnrolled& approver) {
  // A JSON string is valid YAML too.
  return fmt::format("  - name: {}\n    {}: {}\n", printable(to_text(to_json(approver.name))),
                     approver.key.kind().field, approver.key.text());
}

bool ApprovalPolicy::can_count(const ApproverEnrolled& approver) const {
  const auto& key = approver.key;
  if (!needs_presence || approver.is_machine) return true;
  return ssh::is_key(key.view()) ? ssh::is_security_key(key.view())
                                 : key.kind().shows_presence != nullptr;
}

std::optional<ApproverEnrolled> ApprovalPolicy::holder_of(const Signer& key) const {
  const auto found = std::ranges::find(approvers, key, &ApproverEnrolled::key);
  return found == approvers.end() ? std::nullopt : std::optional{*found};
}

}  // namespace meshledger::approvals
