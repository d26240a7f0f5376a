#include "cli/approve/people.hpp"

#include "cli/denial.hpp"
#include "mesh/approvers/rules.hpp"

namespace meshledger::cli {

Parameter person_parameter() {
  return {.name = "--as", .help = "The person or machine, where several have their keys here"};
}

std::vector<ApproverEnrolled> approvers_here(const Given& given, const mesh::History& history) {
  if (const auto name = given.find("--as")) {
    if (const auto approver = mesh::approver_named(history, AgentId{*name})) return {*approver};
    throw Denial{fmt::format("{} is not enrolled; `meshledger approver list` shows who is", *name)};
  }
  std::vector<ApproverEnrolled> here;
  for (const auto& approver : mesh::approvers_in(history)) {
    if (exists(key_file_of(given.settings, approver).path())) here.push_back(approver);
  }
  if (here.empty())
    throw Denial{"nobody who is enrolled has a key here; run `meshledger approver add NAME`"};
  return here;
}

KeyFile key_file_of(const Settings& settings, const ApproverEnrolled& approver) {
  return {settings, approver.name, approver.is_machine};
}

}  // namespace meshledger::cli
