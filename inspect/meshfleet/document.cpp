#include "inspect/meshfleet/document.hpp"

#include <stdexcept>

namespace meshledger::inspect {
namespace {

/// Legacy ledgers have none, which stands for 0.
std::int64_t schema_of(Field ledger) {
  const auto stated = ledger["schema_version"];
  const auto is_there = [&](std::string_view name) { return ledger[name].is_present(); };
  if (std::ranges::none_of(exported_collections, is_there) && stated.json() != current_schema) {
    throw std::invalid_argument{
        "it is JSON, but no MeshFleet ledger: it has no fleets, agents or messages"};
  }
  if (stated.json().is_null()) return 0;
  if (const auto version = stated.integer(0, current_schema)) return *version;
  throw std::invalid_argument{
      fmt::format("its schema_version is {}, and only 0, 1 and 2 can be read", stated)};
}

JsonObject collection_in(JsonObject& ledger, std::string_view name) {
  auto& records = ledger[name];
  if (records.is_null()) return {};
  if (records.is_object()) return std::move(records.get_object());
  throw std::invalid_argument{
      fmt::format("it is no MeshFleet ledger: its {} are not an object of records by key", name)};
}

}  // namespace

Document::Document(Json json) {
  const auto schema = schema_of(Field{json});
  for (const auto name : exported_collections)
    collections_[name] = collection_in(json.as_object(), name);
  for (const auto name : further_collections)
    collections_[name] = collection_in(json.as_object(), name);
  if (schema < current_schema) backfill_acknowledgements();
  index();
}

const JsonObject& Document::collection(std::string_view name) const {
  return collections_.at(name).as_object();
}

bool Document::is_empty() const {
  return std::ranges::all_of(collections_,
                             [](const auto& each) { return each.value().as_object().empty(); });
}

void Document::for_each(std::string_view name, const Visit& visit) const {
  for (const auto& entry : collection(name)) visit(entry.key(), entry.value());
}

void Document::for_each_thread(const std::function<void(const Thread&)>& visit) const {
  const auto& messages = collection("messages");
  for (const auto& message : messages) visit(thread(message.key()));
  for (const auto& [key, references] : references_) {
    if (!messages.contains(key)) visit(thread(key));
  }
}

Thread Document::thread(std::string_view key) const {
  Thread thread{.key = std::string{key}};
  if (const auto* message = collection("messages").if_contains(key)) thread.record = *message;
  const auto found = references_.find(key);
  if (found == references_.end()) return thread;

  for (const auto* receipt : found->second.receipts) {
    thread.receipts.push_back({.key = receipt->key(),
                               .record = receipt->value(),
                               .order = receipt - collection("receipts").begin()});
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
    if (!items_in(inbox.value()).empty()) owners.emplace_back(inbox.key());
  }
  return owners;
}

void Document::backfill_acknowledgements() {
  auto& receipts = collections_["receipts"].as_object();
  for_each("messages", [&receipts](std::string_view key, const Json& record) {
    const Field message{record};
    if (!message["acknowledged"].is_truthy()) return;
    const auto id = own_name(message["id"], key);
    receipts.emplace(fmt::format("{}:{}:ack", id, message["to_agent_id"].text()),
                     object_of({{"message_id", id},
                                {"agent_id", message["to_agent_id"].json()},
                                {"action", "ack"},
                                {"timestamp", message["timestamp"].json()},
                                {"note", "backfilled_from_v1_acknowledged_flag"}}));
  });
}

void Document::index() {
  for (const auto& receipt : collection("receipts")) {
    references_[text_in(member_of(receipt.value(), "message_id"))].receipts.push_back(&receipt);
  }
  for_each("inboxes", [this](std::string_view owner, const Json& inbox) {
    if (!inbox.is_array() || !std::ranges::all_of(inbox.get_array(), &Json::is_string)) {
      throw std::invalid_argument{
          fmt::format("the inbox of {} is not a list of message ids", owner)};
    }
    for (const auto& message : inbox.get_array())
      references_[text_in(message)].holders.push_back(owner);
  });
  for_each("messages", [this](std::string_view key, const Json& message) {
    if (const auto correlation = string_in(member_of(message, "correlation_id"))) {
      messages_by_correlation_.emplace(*correlation, key);
    }
  });
}

}  // namespace meshledger::inspect
