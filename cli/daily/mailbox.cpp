#include "cli/daily/mailbox.hpp"

#include <map>

#include "cli/approvals/voter_options.hpp"
#include "cli/daily/wording.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/messages/people.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {

Mailbox::Mailbox(Workspace& workspace, const CliArguments& args)
    : workspace_{workspace}, owners_{workspace.caller().actor.id} {
  const auto log = workspace.log().read();
  const mesh::History history{log};
  if (owners_.front() != Actor::the_operator().id || mesh::approvers_in(history).empty()) return;
  for (const auto& approver : approvers_here(args, history)) {
    if (!approver.is_machine) owners_.push_back(approver.name);
  }
}

JsonArray Mailbox::read() const {
  std::map<std::pair<Time, std::string>, Json> by_time;
  for (const auto& owner : owners_) {
    auto inbox = workspace_.call("get_inbox", object_of({{"agent_id", owner}}));
    for (const auto& message : items_in(inbox.at("messages")))
      by_time.try_emplace({time_at(message, "timestamp"), text_at(message, "id")}, message);
  }
  JsonArray messages;
  for (auto& [key, message] : by_time) messages.push_back(std::move(message));
  return messages;
}

std::size_t Mailbox::count_others() const {
  const auto log = workspace_.log().read();
  const mesh::Present present{log};
  std::size_t count = 0;
  for (const auto& owner : owners_) {
    const auto inbox = mesh::inbox_of(present, owner);
    const auto skimmed = std::min<std::size_t>(inbox.size(), limits::skimmed_for_view);
    count += inbox.size();
    for (const auto position : std::span{inbox}.last(skimmed)) {
      const auto sent = present.fact<MessageSent>(position, Reading::typed_fields);
      if (sent.audience == Audience::voters ||
          (mesh::is_question(sent) && mesh::is_to_person(present, sent)))
        --count;
    }
  }
  return count;
}

void Mailbox::acknowledge(const MessageId& id) const {
  const auto recipients =
      mesh::History{workspace_.log().read()}.known(mesh::keys::message(id)).recipients;
  for (const auto& owner : owners_) {
    if (std::ranges::count(recipients, owner) > 0)
      workspace_.call("ack_message", object_of({{"agent_id", owner}, {"message_id", id}}));
  }
}

}  // namespace meshledger::cli
