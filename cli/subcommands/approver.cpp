#include "cli/approvals/people.hpp"
#include "cli/console.hpp"
#include "cli/workspace.hpp"
#include "inspect/approvals/policy.hpp"
#include "inspect/terminal.hpp"
#include "mesh/approvers.hpp"

namespace meshledger::cli {
namespace {

using inspect::ApprovalPolicy;

void record_as_operator(Workspace& workspace, const mesh::Rule& rule) {
  workspace.log().transact([&rule](eventlog::Batch& batch) {
    granted(mesh::execute(batch, {.actor = Actor::the_operator()}, rule));
  });
}

void add(const Given& given, const AgentId& name) {
  const auto file = key_file_of(given.settings, name);
  Workspace workspace{given.settings, Workspace::IfAbsent::create};
  if (mesh::approver_named(mesh::History{workspace.log().read()}, name))
    throw Denial{
        fmt::format("{} is enrolled already; `meshledger approver list` prints the entry", name)};
  const auto key = exists(file) ? open_key(given, name) : make_key(given, name);
  const mesh::Enrol command{{.name = name, .key = key.public_key()}};
  record_as_operator(workspace, mesh::rule_for(command));
  warn(fmt::format("enrolled {}, whose key is {}; this goes under `approvers:` in a policy", name,
                   file.string()));
  print(ApprovalPolicy::entry_for(command.approver));
}

void release(const Given& given, const AgentId& name) {
  Workspace workspace{given.settings, Workspace::IfAbsent::refuse};
  record_as_operator(workspace, mesh::rule_for(mesh::Release{name}));
  warn(fmt::format("released {}; a gate trusts the key for as long as its policy pins it", name));
}

void list(const Given& given) {
  Workspace workspace{given.settings, Workspace::IfAbsent::use_an_empty_one};
  print("approvers:\n");
  for (const auto& approver : mesh::approvers_in(mesh::History{workspace.log().read()}))
    print(ApprovalPolicy::entry_for(approver));
}

int run(const Given& given) {
  const auto action = given.find("ACTION");
  const auto name = given.find("NAME");
  if (action == "list" && !name) {
    list(given);
  } else if (name && (action == "add" || action == "remove")) {
    given.settings.require_operator("enrol or release a person");
    if (inspect::printable(*name) != *name)
      throw std::invalid_argument{"a name is UTF-8, without control characters"};
    (action == "add" ? add : release)(given, AgentId{*name});
  } else {
    throw std::invalid_argument{
        "give `approver add NAME`, `approver remove NAME` or `approver list`"};
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::approver() {
  return {.name = "approver",
          .summary = "Enrol a person who votes with a key of their own, release one, or list them",
          .parameters = {{.name = "ACTION",
                          .help = "add, remove or list",
                          .takes = Parameter::Takes::exactly_one},
                         {.name = "NAME",
                          .help = "The name by which councils and policies know the person"},
                         passphrase_parameter()},
          .run = run};
}

}  // namespace meshledger::cli
