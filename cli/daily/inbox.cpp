#include "cli/command_line.hpp"
#include "cli/daily/mailbox.hpp"
#include "cli/daily/wording.hpp"
#include "cli/output/console.hpp"
#include "eventlog/follower.hpp"
#include "mesh/messages/people.hpp"
#include "platform/formats/json/writer.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

bool asks(const Json& message) {
  const auto type = text_at(message, "type");
  return type == name_of(MessageType::question) || type == name_of(MessageType::request_help);
}

/// A proposal stays in its voters' inboxes after the vote, and `pending` has those that still wait.
JsonArray without_proposals(const eventlog::Log& log, JsonArray messages) {
  const auto snapshot = log.read();
  std::erase_if(messages, [history = mesh::History{snapshot}](const Json& message) {
    return history.has(mesh::keys::council(MessageId{text_at(message, "id")}));
  });
  return messages;
}

/// Empty if the wait was interrupted.
JsonArray mail_in(Workspace& workspace, const Mailbox& mailbox, bool waits) {
  const auto read = [&] {
    const bool is_person = !workspace.caller().actor.is_authenticated();
    return is_person ? without_proposals(workspace.log(), mailbox.read()) : mailbox.read();
  };
  if (!waits) return read();
  const eventlog::Follower follower{workspace.log()};
  for (;;) {
    follower.clear();
    if (auto messages = read(); !messages.empty()) return messages;
    if (!wait_while_wanted(interruption(), limits::longest_wait, follower.descriptor())) return {};
  }
}

std::string mail_text(const Style& style, const mesh::History& history, const JsonArray& messages) {
  std::string text;
  for (const auto& message : messages) {
    const auto sender = mesh::name_or_role_of(history, AgentId{text_at(message, "from_agent_id")});
    const bool is_unproven = member_of(message, "assurance") != name_of(Assurance::authenticated);
    text +=
        style.table({{id_span(message, "id"),
                      {fmt::format("{} from {}", text_at(message, "type"), sender), Tone::heading},
                      {is_unproven ? "(asserted)" : "", Tone::faint},
                      {style.time(time_at(message, "timestamp")), Tone::faint}}});
    text += style.wrapped(text_at(message, "payload"), quotation_margin);
    if (asks(message))
      text += style.command(fmt::format("send {} TEXT", short_form(text_at(message, "id"))), "  ");
    text += &message == &messages.back() ? "" : "\n";
  }
  return text.empty() ? "No messages.\n" : text;
}

int run_inbox(const CliArguments& args) {
  using enum Workspace::IfAbsent;
  const bool waits = args.has("--wait");
  Workspace workspace{args.settings, waits ? create : use_an_empty_one};
  workspace.join_as_named();
  const Mailbox mailbox{workspace, args};
  const auto messages = mail_in(workspace, mailbox, waits);
  if (waits && messages.empty()) return exit_status::negative;

  const Style style{args.settings.environment, workspace.log().now()};
  const auto text = args.has("--json")
                        ? to_indented_text(object_of({{"messages", messages}}))
                        : mail_text(style, mesh::History{workspace.log().read()}, messages);
  if (!args.has("--ack")) {
    print(text);
    return exit_status::success;
  }
  hand_over(text);
  for (const auto& message : messages) mailbox.acknowledge(MessageId{text_at(message, "id")});
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::inbox() {
  constexpr auto flag = Parameter::Takes::nothing;
  return {
      .name = "inbox",
      .summary = "Show your mail",
      .details =
          "Yours is the mail to `operator`, and to the people whose keys are on this machine. In "
          "an "
          "agent's shell it is that agent's. A message stays until you answer or acknowledge it.",
      .examples = {"meshledger inbox", "meshledger inbox --wait --ack"},
      .parameters =
          {{.name = "--ack", .help = "Take what is shown out of the inbox", .takes = flag},
           {.name = "--wait", .help = "If there is no mail, wait for some", .takes = flag},
           json_flag()},
      .run = run_inbox};
}

}  // namespace meshledger::cli
