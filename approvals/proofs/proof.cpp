#include "approvals/proofs/proof.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/ranges.h>

#include "mesh/messages/signatures.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/json/writer.hpp"
#include "schema/errors.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view message_format = "meshledger.proof/v1";
/// It adds a change's tests, reviews and landings.
constexpr std::string_view change_format = "meshledger.proof/v2";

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

JsonArray entries_of(const eventlog::Snapshot& log, const auto& positions, Reading reading) {
  JsonArray entries;
  for (const auto position : positions) entries.emplace_back(entry_of(log, position, reading));
  return entries;
}

JsonArray review_entries_of(const eventlog::Snapshot& log, const ProofContents& contents,
                            Reading reading) {
  JsonArray reviews;
  for (const auto position : contents.reviews) {
    const auto id = mesh::History{log}.fact<CouncilOpened>(position, Reading::typed_fields).council;
    reviews.emplace_back(entries_of(log, positions_about(log, id), reading));
  }
  return reviews;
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

std::vector<Digest> inclusion_of(const Json& entry) {
  std::vector<Digest> hashes;
  for (const auto& hash : items_in(member_of(entry, "inclusion")))
    hashes.push_back(bytes_in<Digest>(hash, "a hash is malformed"));
  return hashes;
}

Event event_in(const Json& entry, const Checkpoint& checkpoint) {
  require_keys(entry, {"index", "kind", "bytes", "texts", "inclusion"});
  const auto bytes = from_base64(text_in(member_of(entry, "bytes"))).value_or("");
  const Position position{index_of(entry)};
  require(eventlog::root_by(inclusion_of(entry), eventlog::hash_leaf(bytes), position.index,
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
  if (const auto* signature = std::get_if<MailSigned>(&event.body)) {
    // Each earlier event of the proof is under this root, since its path leads to the checkpoint's.
    const auto root =
        eventlog::root_before(inclusion_of(entry), position.index, checkpoint.end.index);
    require(mesh::has_valid_seals(checkpoint.ledger(), *signature, position, root),
            "the agent's signature does not fit the events before it");
  }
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

std::vector<Event> events_in(const Json& entries, const Checkpoint& checkpoint) {
  require(entries.is_array(), "a list of events is malformed");
  std::vector<Event> events;
  for (const auto& entry : items_in(entries)) {
    const auto index = index_of(entry);
    try {
      events.push_back(event_in(entry, checkpoint));
    } catch (const InvalidProof& fault) {
      throw InvalidProof{fmt::format("event {}: {}", index, fault.what())};
    }
  }
  return events;
}

/// Takes them out of `events`.
MailSignatures take_signatures(std::vector<Event>& events) {
  MailSignatures signatures;
  for (std::size_t index = 0; index < events.size(); ++index) {
    const auto& event = events[index];
    require(index == 0 || events[index - 1].position < event.position,
            fmt::format("event {} ({}): the event is out of order", event.position.index,
                        kind_of(event.body)));
    const auto* signature = std::get_if<MailSigned>(&event.body);
    if (signature == nullptr) continue;
    const auto is_covered = [&](const Event& mail) {
      return mesh::covers(*signature, event.position, mail);
    };
    require(
        std::ranges::any_of(events, is_covered),
        fmt::format("event {}: the signature covers no event of the proof", event.position.index));
    signatures.push_back({*signature, event.position, event.time});
  }
  std::erase_if(events,
                [](const Event& event) { return std::holds_alternative<MailSigned>(event.body); });
  return signatures;
}

CouncilEvidence evidence_of(std::vector<Event> events, const Checkpoint& checkpoint) {
  auto evidence = CouncilEvidence::of(checkpoint.ledger(), std::move(events));
  if (!evidence) throw InvalidProof{evidence.refusal().message};
  return std::move(*evidence);
}

/// Events that only meshledger itself records, all of one kind.
template <class Kind>
std::vector<mesh::Fact<Kind>> facts_in(const Json& entries, const Checkpoint& checkpoint) {
  std::vector<mesh::Fact<Kind>> facts;
  for (auto& event : events_in(entries, checkpoint)) {
    const auto require_of_it = [&](bool holds, std::string_view fault) {
      require(holds,
              fmt::format("event {} ({}): {}", event.position.index, kind_of(event.body), fault));
    };
    require_of_it(std::holds_alternative<Kind>(event.body),
                  "its kind does not belong in this list");
    require_of_it(event.actor == Actor::system(), "meshledger itself did not record it");
    require_of_it(has_true_texts(event), "its text does not match the recorded digest");
    require_of_it(facts.empty() || facts.back().position < event.position, "it is out of order");
    facts.push_back({std::get<Kind>(std::move(event.body)), event.position, event.time});
  }
  return facts;
}

void read_checks(const Json& proof, Proven& proven) {
  const auto& checkpoint = proven.checkpoint;
  proven.test_runs = facts_in<TestsRan>(member_of(proof, "tests"), checkpoint);
  for (const auto& run : proven.test_runs) {
    require(mesh::has_valid_seal(checkpoint.ledger(), run),
            fmt::format("event {}: the test run is not what its key signed", run.position.index));
  }
  require(member_of(proof, "reviews").is_array(), "the list of reviews is malformed");
  for (const auto& entries : items_in(member_of(proof, "reviews"))) {
    proven.reviews.push_back(evidence_of(events_in(entries, checkpoint), checkpoint));
    require(proven.reviews.back().is_review(), "a council under 'reviews' is not a reviewer's");
  }
  proven.landings = facts_in<LandingMoved>(member_of(proof, "landings"), checkpoint);
  for (const auto& move : proven.landings) {
    require(move.stage == LandingStage::moving || move.stage == LandingStage::landed,
            fmt::format("event {}: the landing did not move its target", move.position.index));
  }
  require(!proven.test_runs.empty() || !proven.reviews.empty() || !proven.landings.empty(),
          "it has no test run, review or landing");
}

Proven proven_by(const Json& proof, const VerifierKey& key, bool has_checks) {
  if (has_checks) {
    require_keys(proof, {"format", "checkpoint", "events", "tests", "reviews", "landings"});
  } else {
    require_keys(proof, {"format", "checkpoint", "events"});
  }
  Proven proven{.checkpoint = checkpoint_in(proof, key), .key = key.key};
  auto events = events_in(member_of(proof, "events"), proven.checkpoint);
  proven.mail_signatures = take_signatures(events);
  if (!has_checks || !events.empty())
    proven.evidence = evidence_of(std::move(events), proven.checkpoint);
  if (has_checks) read_checks(proof, proven);
  return proven;
}

}  // namespace

std::string make_proof(CheckpointSigner& checkpoint_signer, const ProofContents& contents,
                       Reading reading) {
  const auto& log = checkpoint_signer.log();
  const auto& id = contents.message;
  const auto events =
      id ? with_mail_signatures(log, positions_about(log, *id)) : std::vector<Position>{};
  auto proof = object_of({{"format", contents.has_checks() ? change_format : message_format},
                          {"checkpoint", checkpoint_signer.sign()},
                          {"events", entries_of(log, events, reading)}});
  if (contents.has_checks()) {
    proof = object_of({{"tests", entries_of(log, contents.test_runs, reading)},
                       {"reviews", review_entries_of(log, contents, reading)},
                       {"landings", entries_of(log, contents.landings, reading)}},
                      std::move(proof));
  }
  auto text = to_indented_text(proof);
  if (const auto proven = check_proof(text, checkpoint_signer.verifier_key()); !proven) {
    throw DamagedLedger{fmt::format("a proof of {} would not be valid: {}; run `meshledger verify`",
                                    id ? id->str() : "the change", proven.refusal().message)};
  }
  return text;
}

std::string make_proof(CheckpointSigner& checkpoint_signer, const MessageId& id, Reading reading) {
  return make_proof(checkpoint_signer,
                    ProofContents::of(mesh::History{checkpoint_signer.log()}, id), reading);
}

Outcome<Proven> check_proof(std::string_view text, const VerifierKey& key) {
  const auto json = parse_json(text);
  if (!json) throw std::invalid_argument{json.error()};
  const auto format = text_in(member_of(*json, "format"));
  if (format != message_format && format != change_format) {
    throw std::invalid_argument{
        fmt::format("its 'format' should be {} or {}", message_format, change_format)};
  }
  try {
    return proven_by(*json, key, format == change_format);
  } catch (const InvalidProof& fault) {
    return refuse(Refusal::false_evidence, "{}", fault.what());
  }
}

}  // namespace meshledger::approvals
