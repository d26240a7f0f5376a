#include "cli/approvals/keys/enrolment.hpp"

#include "approvals/policy/policy.hpp"
#include "approvals/signers/key_file.hpp"
#include "cli/approvals/keys/passphrase.hpp"
#include "cli/workspace.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/pins.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/names.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::cli {
namespace {

/// An enrolment outranks a pin, so it would take the key's ballots from the name that has it now.
void require_own_key(const Environment& environment, const mesh::History& history,
                     const ApproverEnrolled& approver) {
  auto holders = approvers_of_policy(environment);
  if (const auto pin = mesh::last_pin_of(history, approver.key)) holders.push_back(*pin);
  for (const auto& holder : holders) {
    if (holder.key != approver.key || mesh::actor_of(holder) == mesh::actor_of(approver)) continue;
    throw CommandRefused{
        fmt::format("the policy or a council has that key for {}; enrol it under that name, or "
                    "give {} another key",
                    mesh::approver_label(holder.name, holder.is_machine),
                    mesh::approver_label(approver.name, approver.is_machine))};
  }
}

}  // namespace

std::vector<ApproverEnrolled> approvers_of_policy(const Environment& environment) try {
  const auto here = std::filesystem::current_path();
  const auto target = workers::find_target(here, environment);
  if (!target) return {};
  const auto file =
      git::Commits{here, environment}.file_at(target->tip, approvals::ApprovalPolicy::path);
  if (!file) return {};
  return approvals::ApprovalPolicy::parse(*file).approvers;
} catch (const std::exception&) {
  return {};
}

void require_plain_name(const AgentId& name) {
  if (!is_plain_line(name.str()))
    throw std::invalid_argument{
        "the name must be UTF-8, without control characters or characters that change the text's "
        "direction"};
  if (const auto refusal = check_name(name.str())) throw std::invalid_argument{refusal->message};
}

ApproverEnrolled enrol(const CliArguments& args, const AgentId& name, bool is_machine) {
  require_plain_name(name);
  const approvals::KeyFile file{args.settings.keys(), name, is_machine};
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  if (mesh::approver_named(mesh::History{workspace.log().read()}, name))
    throw CommandRefused{fmt::format(
        "{} is enrolled already; `meshledger approver list` prints the entry for a policy", name)};
  const auto key = value_or_throw([&] {
    if (exists(file.path())) return file.open([&] { return read_passphrase(args, name); });
    if (is_machine && !args.has("--passphrase-file")) return file.create(std::nullopt);
    return file.create(read_new_passphrase(args, name));
  }());
  const mesh::Enrol command{{.name = name, .key = key.public_key(), .is_machine = is_machine}};
  value_or_throw(workspace.execute(mesh::rule_for(command)));
  return command.approver;
}

bool enrol_if_new(const CliArguments& args, const ApproverEnrolled& approver) {
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  require_own_key(args.settings.environment, mesh::History{workspace.log().read()}, approver);
  const auto enrolled = mesh::approver_named(mesh::History{workspace.log().read()}, approver.name);
  if (!enrolled) {
    value_or_throw(workspace.execute(mesh::rule_for(mesh::Enrol{approver})));
    return true;
  }
  if (enrolled->is_machine != approver.is_machine) {
    throw CommandRefused{fmt::format("{} is enrolled as a {}; choose another name", approver.name,
                                     enrolled->is_machine ? "machine" : "person")};
  }
  if (const auto refusal = mesh::check_pin(mesh::History{workspace.log().read()}, approver))
    throw CommandRefused{refusal->message};
  return false;
}

}  // namespace meshledger::cli
