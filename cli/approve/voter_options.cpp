#include "cli/approve/voter_options.hpp"

#include "cli/command_refused.hpp"
#include "mesh/approvers/rules.hpp"

namespace meshledger::cli {

Parameter person_parameter() {
  return {.name = "--as", .help = "The person or machine, where several have their keys here"};
}

std::vector<ApproverEnrolled> approvers_here(const CliArguments& args,
                                             const mesh::History& history) {
  if (const auto name = args.find("--as")) {
    if (const auto approver = mesh::approver_named(history, AgentId{*name})) return {*approver};
    throw CommandRefused{
        fmt::format("{} is not enrolled; `meshledger approver list` shows who is", *name)};
  }
  std::vector<ApproverEnrolled> here;
  for (const auto& approver : mesh::approvers_in(history)) {
    if (exists(key_file_of(args.settings, approver).path())) here.push_back(approver);
  }
  if (here.empty())
    throw CommandRefused{
        "nobody who is enrolled has a key here; run `meshledger approver add NAME`"};
  return here;
}

KeyFile key_file_of(const Settings& settings, const ApproverEnrolled& approver) {
  return {settings, approver.name, approver.is_machine};
}

}  // namespace meshledger::cli
