// The sheets of messages and councils.

#include "cli/daily/show/sheets.hpp"
#include "cli/daily/show/steps.hpp"
#include "cli/daily/wording.hpp"
#include "inspect/views/addressees.hpp"
#include "inspect/views/json_views.hpp"
#include "inspect/views/mail.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/queries/landings.hpp"

namespace meshledger::cli {
namespace {

std::string_view delivery_state(const mesh::History& history, inspect::Addressees& addressees,
                                const MessageSent& sent, const AgentId& recipient) {
  if (history.has(mesh::keys::acknowledgement(sent.message, recipient))) return "acknowledged";
  if (history.has(mesh::keys::sighting(sent.message, recipient))) return "seen";
  const auto absence = addressees.absence_of(recipient, sent.fleet);
  return absence ? inspect::words_for(*absence) : "waiting";
}

std::vector<Row> recipient_rows(Workspace& workspace, const MessageSent& sent) {
  return workspace.store().ask([&](sqlite::Database& database) {
    const auto log = workspace.log().read();
    const mesh::Present present{log};
    inspect::Addressees addressees{present, database};
    std::vector<Row> rows;
    rows.reserve(sent.recipients.size());
    for (const auto& recipient : sent.recipients) {
      rows.push_back({agent_in_words(present, recipient),
                      std::string{delivery_state(present, addressees, sent, recipient)}});
    }
    return rows;
  });
}

Row voter_row(const mesh::History& history, const mesh::Council& council, const AgentId& voter) {
  const auto vote = council.votes.find(voter);
  const bool has_voted = vote != council.votes.end();
  const std::string_view verdict = has_voted && vote->second.approve ? "approved" : "declined";
  return {agent_in_words(history, voter), state_span(has_voted ? verdict : "pending"),
          Span{has_voted && !council.signers.contains(voter) ? "unsigned" : "", Tone::warning},
          Span{std::ranges::count(council.terms.required_signoffs, voter) > 0 ? "required" : ""}};
}

void describe_council(Sheet& sheet, const Style& style, const mesh::History& history,
                      const mesh::Council& council) {
  const auto terms = history.known(mesh::keys::council(council.terms.council), Reading::with_text);
  const auto tally = council.tally(style.now());
  const auto id = short_form(sheet.id);
  sheet.kind = "council";
  sheet.name = terms.subject.content();
  sheet.state = name_of(tally.status);
  sheet.facts.emplace_back(
      "Votes", fmt::format("{} of the {} needed", tally.approving.weight, terms.quorum));
  sheet.facts.emplace_back("Deadline", terms.deadline ? style.time(*terms.deadline) : "");
  if (const auto& change = terms.change) {
    sheet.facts.emplace_back("Change",
                             fmt::format("{}, up to {}", counted(change->commits, "commit"),
                                         projections::abbreviated(change->commit)));
    sheet.commands.push_back("diff " + id);
  }
  auto& rows = sheet.tables.emplace_back("Voters", std::vector<Row>{}).second;
  for (const auto& [voter, weight] : terms.voters)
    rows.push_back(voter_row(history, council, voter));
  if (tally.status == CouncilStatus::open &&
      std::ranges::any_of(tally.pending.voters, [&](const AgentId& voter) {
        return mesh::is_seat_of_person(history, terms, voter);
      }))
    sheet.commands.insert(sheet.commands.end(), {"approve " + id, "decline " + id});
  sheet.details =
      object_of({{"subject", sheet.name},
                 {"quorum", terms.quorum},
                 {"approvals", tally.approving.voters},
                 {"declines", tally.declining.voters},
                 {"pending", tally.pending.voters},
                 {"deadline", terms.deadline},
                 {"commit", terms.change ? std::optional{terms.change->commit} : std::nullopt}},
                std::move(sheet.details));
}

}  // namespace

Sheet message_sheet(Workspace& workspace, const Style& style, const MessageId& message) {
  auto receipts = workspace.call("get_receipts", object_of({{"message_id", message}}));
  const auto log = workspace.log().read();
  const mesh::History history{log};
  const auto sent = history.known(mesh::keys::message(message), Reading::with_text);
  Sheet sheet{.kind = "message",
              .id = message.str(),
              .name = std::string{name_of(sent.type)},
              .details = inspect::json_of(inspect::entry_of(history, sent)),
              .facts = {{"From", fmt::format("{}, {}", agent_in_words(history, sent.sender),
                                             name_of(sent.assurance))},
                        {"Fleet", short_form(sent.fleet.str())},
                        {"Sent", style.time(sent.time)}},
              .quotations = {{"Text", std::string{sent.payload.content()}}}};
  add_missing_members(sheet.details, receipts);
  sheet.add_step(sent, mesh::name_or_role_of(history, sent.sender) + " sent it");
  add_responses(sheet, log, message);
  if (const auto council = mesh::Council::load(history, message)) {
    describe_council(sheet, style, history, *council);
    return sheet;
  }
  sheet.tables.emplace_back("To", recipient_rows(workspace, sent));
  if (sent.sender != Actor::the_operator().id)
    sheet.commands.push_back(fmt::format("send {} TEXT", short_form(sheet.id)));
  return sheet;
}

}  // namespace meshledger::cli
