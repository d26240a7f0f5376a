#include "approvals/proofs/proof.hpp"

#include <stdexcept>

#include <fmt/ranges.h>

#include "platform/formats/json/writer.hpp"
#include "schema/errors.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view format = "meshledger.proof/v1";

JsonArray texts_of(const Event& event) {
  JsonArray texts;
  for (const auto* text : texts_in(event.body)) {
    const auto& detached = text->detached();
    if (!detached) return {};
    texts.emplace_back(
        object_of({{"salt", to_base64(detached->salt.view())}, {"text", detached->content}}));
  }
  return texts;
}

JsonObject entry_of(const eventlog::Snapshot& log, Position position, Reading reading) {
  const auto event = log.event(position, reading);
  JsonArray hashes;
  for (const auto& hash :
       eventlog::inclusion_proof(position.index, log.end().index, log.subtrees()))
    hashes.emplace_back(to_base64(hash.view()));
  return object_of({{"index", position.index},
                    {"kind", kind_of(event.body)},
                    {"bytes", to_base64(log.event_bytes(position))},
                    {"texts", texts_of(event)},
                    {"inclusion", std::move(hashes)}});
}

/// Says why a proof is not valid.
struct InvalidProof : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require(bool holds, std::string_view fault) {
  if (!holds) throw InvalidProof{std::string{fault}};
}

template <class T>
T bytes_in(const Json& base64, std::string_view fault) {
  const auto bytes = T::from(from_base64(text_in(base64)).value_or(""));
  if (!bytes) throw InvalidProof{std::string{fault}};
  return *bytes;
}

/// An unknown key is an error, so that no part of the file can make a claim that goes unchecked.
void require_keys(const Json& json, std::initializer_list<std::string_view> keys) {
  const auto& object = members_in(json);
  require(object.size() == keys.size() && !stray_key_of(object, keys),
          fmt::format("an object should have exactly the keys {}", fmt::join(keys, ", ")));
}

std::vector<Text> texts_stated(const Json& entry) {
  std::vector<Text> texts;
  for (const auto& stated : items_in(member_of(entry, "texts"))) {
    require_keys(stated, {"salt", "text"});
    Text::Detached detached{
        .salt = bytes_in<Salt>(member_of(stated, "salt"), "a salt is malformed"),
        .content = std::string{text_in(member_of(stated, "text"))}};
    texts.emplace_back(Digest{}, std::move(detached));
  }
  return texts;
}

std::uint64_t index_of(const Json& entry) {
  const auto index = unsigned_in(member_of(entry, "index"));
  if (!index) throw InvalidProof{"an event's 'index' should be a whole number"};
  return *index;
}

Event event_in(const Json& entry, const Checkpoint& checkpoint) {
  require_keys(entry, {"index", "kind", "bytes", "texts", "inclusion"});
  const auto bytes = from_base64(text_in(member_of(entry, "bytes"))).value_or("");
  const Position position{index_of(entry)};
  std::vector<Digest> hashes;
  for (const auto& hash : items_in(member_of(entry, "inclusion")))
    hashes.push_back(bytes_in<Digest>(hash, "a hash is malformed"));
  require(eventlog::root_by(hashes, eventlog::hash_leaf(bytes), position.index,
                            checkpoint.end.index) == checkpoint.root,
          "the hashes do not lead from the event to the checkpoint's root");

  const auto texts = texts_stated(entry);
  std::vector<const Text*> slots;
  slots.reserve(texts.size());
  for (const auto& text : texts) slots.push_back(&text);
  auto event = Record{encode_record(bytes, slots)}.event(Reading::with_text);
  require(event.position == position && text_in(member_of(entry, "kind")) == kind_of(event.body),
          "the event's bytes have another index or kind than the proof states");
  require(texts.empty() || texts.size() == texts_in(event.body).size(),
          "the proof has the wrong number of texts for the event");
  return event;
}

Checkpoint checkpoint_in(const Json& proof, const VerifierKey& key) {
  const auto note = text_in(member_of(proof, "checkpoint"));
  require(note.ends_with('\n') && note.find('\r') == std::string_view::npos,
          "the checkpoint is malformed");
  try {
    if (const auto checkpoint = key.open(note)) return *checkpoint;
  } catch (const std::invalid_argument& fault) {
    throw InvalidProof{fault.what()};
  }
  throw InvalidProof{
      fmt::format("the checkpoint was altered, or was not signed by {}", key.text())};
}

}  // namespace

std::string make_proof(CheckpointSigner& checkpoint_signer, const MessageId& id, Reading reading) {
  JsonArray events;
  for (const auto position : positions_about(checkpoint_signer.log(), id))
    events.emplace_back(entry_of(checkpoint_signer.log(), position, reading));
  auto text = to_indented_text(object_of({{"format", format},
                                          {"checkpoint", checkpoint_signer.sign()},
                                          {"events", std::move(events)}}));
  if (const auto proven = check_proof(text, checkpoint_signer.verifier_key()); !proven) {
    throw DamagedLedger{fmt::format("a proof of {} would not be valid: {}; run `meshledger verify`",
                                    id, proven.refusal().message)};
  }
  return text;
}

Outcome<Proven> check_proof(std::string_view text, const VerifierKey& key) {
  const auto json = parse_json(text);
  if (!json) throw std::invalid_argument{json.error()};
  const auto& proof = *json;
  if (text_in(member_of(proof, "format")) != format)
    throw std::invalid_argument{fmt::format("its 'format' should be {}", format)};

  std::string place;
  try {
    require_keys(proof, {"format", "checkpoint", "events"});
    const auto checkpoint = checkpoint_in(proof, key);
    std::vector<Event> events;
    for (const auto& entry : items_in(member_of(proof, "events"))) {
      place = fmt::format("event {}: ", index_of(entry));
      events.push_back(event_in(entry, checkpoint));
      place.clear();
    }
    auto evidence = CouncilEvidence::of(checkpoint.ledger(), std::move(events));
    if (!evidence) return evidence.refusal();
    return Proven{.checkpoint = checkpoint, .evidence = std::move(*evidence)};
  } catch (const InvalidProof& fault) {
    return refuse(Refusal::false_evidence, "{}{}", place, fault.what());
  }
}

}  // namespace meshledger::approvals
