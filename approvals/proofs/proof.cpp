#include "approvals/proofs/proof.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/ranges.h>

#include "inspect/meshfleet/field.hpp"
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
    texts.push_back(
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

/// Why a proof does not hold.
struct InvalidProof : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require(bool holds, std::string_view fault) {
  if (!holds) throw InvalidProof{std::string{fault}};
}

template <class T>
T bytes_in(inspect::Field field, std::string_view fault) {
  const auto bytes = T::from(from_base64(field.text()).value_or(""));
  if (!bytes) throw InvalidProof{std::string{fault}};
  return *bytes;
}

/// No key is passed over, so no part of the file can claim what is not checked.
void require_keys(inspect::Field object, std::initializer_list<std::string_view> keys) {
  require(object.json().is_object() && as_object(object.json()).size() == keys.size() &&
              std::ranges::all_of(keys, [&](auto key) { return object[key].is_present(); }),
          fmt::format("it should have just the keys {}", fmt::join(keys, ", ")));
}

std::vector<Text> texts_stated(inspect::Field entry) {
  std::vector<Text> texts;
  for (const auto stated : entry["texts"].items()) {
    require_keys(stated, {"salt", "text"});
    Text::Detached detached{.salt = bytes_in<Salt>(stated["salt"], "a salt is malformed"),
                            .content = std::string{stated["text"].text()}};
    texts.emplace_back(Digest{}, std::move(detached));
  }
  return texts;
}

Event event_in(inspect::Field entry, const Checkpoint& checkpoint) {
  require_keys(entry, {"index", "kind", "bytes", "texts", "inclusion"});
  const auto bytes = from_base64(entry["bytes"].text()).value_or("");
  const Position position{static_cast<std::uint64_t>(entry["index"].integer(0).value_or(0))};
  std::vector<Digest> hashes;
  for (const auto hash : entry["inclusion"].items())
    hashes.push_back(bytes_in<Digest>(hash, "a hash is malformed"));
  require(eventlog::root_by(hashes, eventlog::hash_leaf(bytes), position.index,
                            checkpoint.end.index) == checkpoint.root,
          "it is not in the log that the checkpoint is of");

  const auto texts = texts_stated(entry);
  std::vector<const Text*> slots;
  slots.reserve(texts.size());
  for (const auto& text : texts) slots.push_back(&text);
  auto event = Record{encode_record(bytes, slots)}.event(Reading::with_text);
  require(event.position == position && entry["kind"] == kind_of(event.body),
          "it is not the event that it says");
  require(texts.empty() || texts.size() == texts_in(event.body).size(),
          "it has other texts than its own");
  return event;
}

Checkpoint checkpoint_in(inspect::Field proof, const VerifierKey& key) {
  const auto note = proof["checkpoint"].text();
  require(note.ends_with('\n') && note.find('\r') == std::string_view::npos,
          "its checkpoint is malformed");
  try {
    if (const auto checkpoint = key.open(note)) return *checkpoint;
  } catch (const std::invalid_argument& fault) {
    throw InvalidProof{fault.what()};
  }
  throw InvalidProof{fmt::format("its checkpoint is altered, or not signed by {}", key.text())};
}

}  // namespace

std::string make_proof(CheckpointSigner& checkpoint_signer, const MessageId& id, Reading reading) {
  JsonArray events;
  for (const auto position : positions_about(checkpoint_signer.log(), id))
    events.push_back(entry_of(checkpoint_signer.log(), position, reading));
  auto text = to_indented_text(object_of({{"format", format},
                                          {"checkpoint", checkpoint_signer.sign()},
                                          {"events", std::move(events)}}));
  if (const auto proven = check_proof(text, checkpoint_signer.verifier_key()); !proven) {
    throw DamagedLedger{fmt::format("a proof of {} would not hold: {}; run `meshledger verify`", id,
                                    proven.refusal().message)};
  }
  return text;
}

Outcome<Proven> check_proof(std::string_view text, const VerifierKey& key) {
  const auto json = parse_json(text);
  if (!json) throw std::invalid_argument{json.error()};
  const inspect::Field proof{*json};
  if (proof["format"] != format)
    throw std::invalid_argument{
        fmt::format("its 'format' should be {}, and is {}", format, proof["format"])};

  std::string place;
  try {
    require_keys(proof, {"format", "checkpoint", "events"});
    const auto checkpoint = checkpoint_in(proof, key);
    std::vector<Event> events;
    for (const auto entry : proof["events"].items()) {
      place = fmt::format("event {}: ", entry["index"]);
      events.push_back(event_in(entry, checkpoint));
    }
    auto evidence = CouncilEvidence::of(checkpoint.ledger(), std::move(events));
    if (!evidence) return evidence.refusal();
    return Proven{.checkpoint = checkpoint, .evidence = std::move(*evidence)};
  } catch (const InvalidProof& falsehood) {
    return refuse(Refusal::false_evidence, "{}{}", place, falsehood.what());
  }
}

}  // namespace meshledger::approvals
