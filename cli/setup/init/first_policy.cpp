#include "cli/setup/init/first_policy.hpp"

#include <fmt/ranges.h>

#include "approvals/policy/policy.hpp"
#include "approvals/signers/key_file.hpp"
#include "cli/approvals/keys/enrolment.hpp"
#include "cli/approvals/voter_options.hpp"
#include "cli/current_log.hpp"
#include "cli/output/prompt.hpp"
#include "platform/formats/terminal.hpp"
#include "settings/project.hpp"

namespace meshledger::cli::init {
namespace {

using approvals::ApprovalPolicy;

/// Those who are enrolled, and whose keys are on this machine.
std::vector<ApproverEnrolled> people_here(const CliArguments& args) {
  const auto& settings = args.settings;
  if (!eventlog::Log::exists_in(settings.ledger())) return {};
  const auto log = log_to_read(settings.ledger());
  auto people = approvers_here(args, mesh::History{log.read()});
  std::erase_if(people, [](const ApproverEnrolled& each) { return each.is_machine; });
  return people;
}

std::optional<std::string> ask_for_name(const CliArguments& args) {
  if (!ask_yes_or_no("Enrol you, and write a policy by which changes need your approval?"))
    return std::nullopt;
  const auto people = people_here(args);
  const auto usual = people.empty() ? args.settings.environment.find("USER").value_or("me")
                                    : people.front().name.str();
  const auto name = ask(fmt::format("Your name as an approver [{}]:", printable(usual)));
  return name && name->empty() ? usual : name;
}

ApproverEnrolled person_named(const AgentId& name, const CliArguments& args, Summary& summary) {
  for (const auto& person : people_here(args)) {
    if (person.name == name) return person;
  }
  auto person = enrol(args, name, false);
  summary.note(fmt::format("Enrolled {}. Keep a copy of the key:\n  {}", name,
                           approvals::KeyFile{args.settings.keys(), person}.path().string()));
  return person;
}

/// In YAML, of which JSON's strings are a part.
std::vector<std::string> test_names_in(const Path& file) {
  if (!exists(file)) return {};
  try {
    std::vector<std::string> names;
    for (const auto& test :
         settings::Project::parse(read_whole_file(file, limits::project_file_bytes)).tests)
      names.push_back(to_text(to_json(test.name)));
    return names;
  } catch (const std::invalid_argument& fault) {
    throw CommandRefused{fmt::format("{}: {}", settings::Project::path, fault.what())};
  }
}

std::string policy_for(const ApproverEnrolled& person, const std::vector<std::string>& tests) {
  return fmt::format(
      "# What a change needs before it lands.\napprovers:\n{}needed: 1\n{}"
      "allow_rebase_and_squash: true\n",
      ApprovalPolicy::entry_for(person),
      tests.empty() ? "" : fmt::format("tests: [{}]\n", fmt::join(tests, ", ")));
}

bool is_listed_in(const Path& policy, const ApproverEnrolled& person) {
  return read_whole_file(policy, limits::project_file_bytes).find(person.key.text()) !=
         std::string::npos;
}

}  // namespace

void set_up_approvals(const CliArguments& args, const Checkout& checkout,
                      Installation& installation, Summary& summary) {
  const auto& settings = args.settings;
  const auto file = checkout.top() / ApprovalPolicy::path;
  const bool has_policy = exists(symlink_status(file));
  if (has_policy) summary.add(file, Summary::Action::unchanged);

  auto name = args.find("--enrol");
  const bool is_operator = !settings.why_an_agent();
  if (!name && !has_policy && is_operator && can_ask() && !args.has("--json"))
    name = ask_for_name(args);
  if (!name) {
    if (!has_policy)
      summary.note(
          "There is no policy, so changes land without anyone's approval. To require yours:\n"
          "  meshledger init --write --enrol NAME");
    return;
  }

  const auto tests = test_names_in(checkout.top() / settings::Project::path);
  const auto person = person_named(AgentId{*name}, args, summary);
  if (!has_policy) {
    installation.add(
        {.name = "policy", .edits = {hosts::whole_file(file, policy_for(person, tests))}});
  } else if (!is_listed_in(file, person)) {
    summary.note(fmt::format(
        "The policy does not list {} yet. Propose a change that adds this under `approvers:`\n{}",
        *name, ApprovalPolicy::entry_for(person)));
  }
}

}  // namespace meshledger::cli::init
