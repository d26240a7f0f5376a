#include "inspect/meshfleet/document.hpp"

#include <set>
#include <stdexcept>

namespace meshledger::inspect {
namespace {

/// Legacy ledgers have none, which stands for 0.
std::int64_t schema_of(Field ledger) {
  const auto stated = ledger["schema_version"];
  const auto is_there = [&](std::string_view name) { return ledger[name].is_present(); };
  if (std::ranges::none_of(exported_collections, is_there) && stated.json() != current_schema) {
    throw std::invalid_argument{
        "it is JSON, but not a MeshFleet ledger: it has no fleets, agents or messages"};
  }
  if (stated.json().is_null()) return 0;
  if (const auto version = stated.integer(0, current_schema)) return *version;
  throw std::invalid_argument{
      fmt::format("its schema_version is {}, and only 0, 1 and 2 can be read", stated)};
}

JsonObject collection_in(JsonObject& ledger, std::string_view name) {
  auto& records = ensure_member(ledger, name);
  if (records.is_null()) return {};
  if (records.is_object()) return std::move(as_object(records));
  throw std::invalid_argument{fmt::format(
      "it is not a MeshFleet ledger: its {} are not an object of records by key", name)};
}

}  // namespace

Document::Document(Json json) {
  const auto schema = schema_of(Field{json});
  for (const auto name : exported_collections)
    set_member(collections_, name, collection_in(as_object(json), name));
  for (const auto name : further_collections)
    set_member(collections_, name, collection_in(as_object(json), name));
  if (schema < current_schema) backfill_acknowledgements();
  index();
}

const JsonObject& Document::collection(std::string_view name) const {
  return as_object(collections_.at(name));
}

const Json& Document::receipt(std::string_view key) const { return receipts_.value_of(key); }

bool Document::is_empty() const {
  return std::ranges::all_of(collections_,
                             [](const auto& each) { return as_object(each.second).empty(); });
}

void Document::for_each(std::string_view name, const Visit& visit) const {
  for (const auto& entry : collection(name)) visit(entry.first, entry.second);
}

void Document::for_each_thread(const std::function<void(const Thread&)>& visit) const {
  for (const auto& message : collection("messages")) visit(thread(message.first));
  for (const auto& [key, references] : references_) {
    if (messages_.find(key) == nullptr) visit(thread(key));
  }
}

Thread Document::thread(std::string_view key) const {
  Thread thread{.key = std::string{key}};
  if (const auto* message = messages_.find(key)) thread.record = message->second;
  const auto found = references_.find(key);
  if (found == references_.end()) return thread;

  for (const auto* receipt : found->second.receipts) {
    thread.receipts.push_back({.key = receipt->first,
                               .record = receipt->second,
                               .order = receipt - collection("receipts").data()});
  }
  thread.holders.assign(found->second.holders.begin(), found->second.holders.end());
  return thread;
}

std::vector<Thread> Document::correlated(std::string_view correlation) const {
  std::vector<Thread> threads;
  for (auto [each, end] = messages_by_correlation_.equal_range(correlation); each != end; ++each) {
    threads.push_back(thread(each->second));
  }
  return threads;
}

std::vector<std::string> Document::inbox_owners() const {
  std::vector<std::string> owners;
  for (const auto& inbox : collection("inboxes")) {
    if (!items_in(inbox.second).empty()) owners.emplace_back(inbox.first);
  }
  return owners;
}

void Document::backfill_acknowledgements() {
  JsonObject receipts;
  std::set<std::string> keys;
  for_each("messages", [&](std::string_view key, const Json& record) {
    const Field message{record};
    if (!message["acknowledged"].is_truthy()) return;
    const auto id = own_name(message["id"], key);
    const auto [receipt_key, is_new] =
        keys.insert(fmt::format("{}:{}:ack", id, message["to_agent_id"].text()));
    if (!is_new) return;
    append_member(receipts, *receipt_key,
                  object_of({{"message_id", id},
                             {"agent_id", message["to_agent_id"].json()},
                             {"action", "ack"},
                             {"timestamp", message["timestamp"].json()},
                             {"note", "backfilled_from_v1_acknowledged_flag"}}));
  });
  add_missing_members(as_object(collections_.at("receipts")), receipts);
}

void Document::index() {
  messages_ = JsonIndex{collection("messages")};
  receipts_ = JsonIndex{collection("receipts")};
  for (const auto& receipt : collection("receipts")) {
    references_[text_in(member_of(receipt.second, "message_id"))].receipts.push_back(&receipt);
  }
  for_each("inboxes", [this](std::string_view owner, const Json& inbox) {
    if (!inbox.is_array() || !std::ranges::all_of(as_array(inbox), &Json::is_string)) {
      throw std::invalid_argument{
          fmt::format("the inbox of {} is not a list of message ids", owner)};
    }
    for (const auto& message : as_array(inbox))
      references_[text_in(message)].holders.push_back(owner);
  });
  for_each("messages", [this](std::string_view key, const Json& message) {
    if (const auto correlation = string_in(member_of(message, "correlation_id"))) {
      messages_by_correlation_.emplace(*correlation, key);
    }
  });
}

}  // namespace meshledger::inspect
