#include "cli/approvals/voter_dialog.hpp"

#include <iostream>

#include "approvals/proofs/evidence_views.hpp"
#include "cli/daily/changes/change_text.hpp"
#include "cli/output/console.hpp"
#include "cli/output/prompt.hpp"
#include "mesh/approvers/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {

std::optional<Text> note_in(const CliArguments& args) {
  const auto typed = args.find("--note");
  if (!typed) return std::nullopt;
  auto note = as_utf8(*typed);
  if (note.size() > limits::payload_bytes)
    throw std::invalid_argument{"--note is longer than 64 KiB; shorten it"};
  return Text::salted(std::move(note));
}

void tell(const CliArguments& args, const std::string& text) {
  if (args.has("--json")) {
    std::cerr << text;
  } else {
    print(text);
  }
}

void confirm_vote(const CliArguments& args, const ApproverEnrolled& voter, bool approves) {
  if (args.has("--yes") || !can_ask()) return;
  if (!ask_yes_or_no(fmt::format("{} this as {}?", approves ? "Approve" : "Decline",
                                 mesh::approver_label(voter.name, voter.is_machine))))
    throw CommandRefused{"no ballot was cast"};
}

void VoteReport::print(const CliArguments& args) const {
  const Style style{args.settings.environment, system_time()};
  const auto say = [&](const std::string& text) {
    tell(args, fitted(style, printable_lines(text)));
  };
  say(fmt::format("{} {} it, with a signed ballot. The council is {}.",
                  mesh::approver_label(voter.name, voter.is_machine),
                  approves ? "approved" : "declined", name_of(status)));
  if (!sequel.empty()) say(sequel);
  if (!args.has("--json")) return;
  const auto& change = terms.change;
  print_json(
      object_of({{"message_id", terms.council},
                 {"voter", voter.name},
                 {"approve", approves},
                 {"status", status},
                 {"change", change ? std::optional{approvals::json_of(*change)} : std::nullopt},
                 {"landing_id", landing}}));
}

}  // namespace meshledger::cli
