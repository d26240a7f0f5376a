#include "mcp/tools/messages/inbox_reader.hpp"

#include <algorithm>

#include "inspect/views/json_views.hpp"
#include "inspect/views/mail.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/messages/rules.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::mcp {
namespace {

void record_seen(eventlog::Log& log, mesh::MailSigner& signer, const mesh::Caller& reader,
                 const mesh::MailKey& key, const std::vector<MessageId>& messages) {
  log.transact([&](eventlog::Batch& batch) {
    // The reader may have ended since it was answered, and with it its say in the log.
    if (!mesh::identify(mesh::History{batch}, reader.key)) return;
    for (const auto& message : messages) {
      const mesh::See command{.message = message, .agent = reader.actor.id};
      std::ignore = mesh::execute(batch, reader, mesh::rule_for(command));
    }
    signer.sign(batch, key);
  });
}

/// An event has a hash, but the index that finds it has none. So the tables are its witness: they
/// change no answer, and a failing disk hides no mail in silence.
std::vector<Position> witnessed_inbox(const Services& services, const AgentId& agent) {
  const auto digest = services.store.ask(projections::inbox_digest, agent);
  const auto log = services.log.read();
  auto inbox = mesh::inbox_of(mesh::Present{log}, agent);
  std::uint64_t sum = 0;
  for (const auto position : inbox) sum += position.index;
  if (digest.events == log.end().index && digest.sum_of_positions != sum) {
    services.warn(fmt::format(
        "the log's index and the tables differ on the inbox of {}; run `meshledger verify`",
        agent));
  }
  return inbox;
}

}  // namespace

ReplyMessage ReplyMessage::within(std::size_t bytes, const projections::MessageRow& message,
                                  std::size_t offset) {
  auto json = inspect::json_of(message);
  const auto payload = message.payload.value_or("");
  if (payload.size() <= bytes && weight_of(json) <= bytes)
    return {.message = message, .json = std::move(json)};

  json = object_of({{"payload_truncated", true},
                    {"payload_bytes", payload.size()},
                    {"payload_offset", offset > 0 ? std::optional{offset} : std::nullopt},
                    {"note",
                     "The payload is truncated. For all of it, call search_messages with this id "
                     "as message_id."}},
                   std::move(json));
  // Escapes make text up to six times as long.
  for (auto kept = limits::excerpt_bytes;; kept = kept * 7 / 8) {
    set_member(json, "payload", start_of(std::string_view{payload}.substr(offset), kept));
    if (kept == 0 || weight_of(json) <= limits::excerpt_bytes) break;
  }
  return {.message = message, .json = std::move(json), .is_whole = false};
}

bool InboxQuery::admits(const mesh::History& history,
                        const mesh::Fact<MessageSent>& message) const {
  if (message.time <= since || (asked && !mesh::is_answer_to(history, *asked, message)))
    return false;
  return !is_for_unseen || !history.has(mesh::keys::sighting(message.message, agent));
}

Page InboxReader::deliver(const InboxQuery& question, Page page) const {
  const auto bytes = page.room();
  const auto inbox = question.is_witnessed
                         ? witnessed_inbox(services_, question.agent)
                         : mesh::inbox_of(mesh::Present{services_.log.read()}, question.agent);
  const auto log = services_.log.read();
  const mesh::History history{log};
  for (const auto position : inbox) {
    if (position <= question.after) continue;
    const auto sent = history.fact<MessageSent>(position, Reading::with_text);
    if (!question.admits(history, sent)) continue;
    const auto entry = inspect::entry_of(history, sent);
    auto letter = bytes ? ReplyMessage::within(*bytes, entry.message)
                        : ReplyMessage{.message = entry.message, .json = inspect::json_of(entry)};
    if (!hand_over(std::move(letter), page)) break;
  }
  return page;
}

bool InboxReader::hand_over(ReplyMessage letter, Page& page) const {
  if (!page.add(std::move(letter.json), {letter.message.position})) return false;
  if (letter.is_whole) mark_seen(letter.message.id);
  return true;
}

void InboxReader::mark_seen(const MessageId& message) const {
  if (!key_) return;
  // Cut off from its cluster, the write would only keep the next call waiting.
  if (services_.log.staleness()) return;
  // Asking first spares the write lock when there is nothing to record.
  const auto log = services_.log.read();
  const auto sighting = decide({.history = mesh::History{log}, .caller = caller_, .now = {}},
                               mesh::See{.message = message, .agent = caller_.actor.id});
  if (!sighting || sighting->empty()) return;
  if (seen_->empty()) {
    after_reply_([&log = services_.log, signer = services_.mail_signer, reader = caller_,
                  key = *key_, messages = seen_] {
      record_seen(log, *signer, reader, key, std::exchange(*messages, {}));
    });
  }
  seen_->push_back(message);
}

}  // namespace meshledger::mcp
