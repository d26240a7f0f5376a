#include "schema/codec/record.hpp"

#include "schema/codec/codec.hpp"

namespace meshledger {
namespace {

using codec::finished;
using codec::Tables;
using codec::verified;

constexpr std::size_t kind_count = std::variant_size_v<Kinds>;
constexpr std::size_t alignment = 8;

/// The union's tags start at 1, after NONE.
constexpr wire::Body tag_of(std::size_t kind) { return static_cast<wire::Body>(kind + 1); }

static_assert(tag_of(kind_count - 1) == wire::Body::MAX);

template <std::size_t Kind = 0>
flatbuffers::Offset<void> write_body(codec::Writer& writer, const Body& body) {
  using Table = std::tuple_element_t<Kind, Tables>;
  static_assert(wire::BodyTraits<Table>::enum_value == tag_of(Kind));
  if constexpr (Kind + 1 < kind_count) {
    if (body.index() != Kind) return write_body<Kind + 1>(writer, body);
  }
  return writer.write<const Table*>(std::get<Kind>(body)).Union();
}

template <std::size_t Kind = 0>
Body read_body(const codec::Reader& reader, const wire::Event& event) {
  if constexpr (Kind == kind_count) {
    throw NewerLedger{fmt::format("event {} is of the unknown kind {}", event.position(),
                                  static_cast<int>(event.body_type()))};
  } else {
    if (event.body_type() != tag_of(Kind)) return read_body<Kind + 1>(reader, event);
    const auto* table = static_cast<const std::tuple_element_t<Kind, Tables>*>(event.body());
    return reader.read<std::variant_alternative_t<Kind, Kinds>>(table);
  }
}

/// In the order of the fields, which is that of the slots.
template <class T>
void collect_texts(const T& value, std::vector<const Text*>& texts) {
  if constexpr (std::same_as<T, Text>) {
    texts.push_back(&value);
  } else if constexpr (Optional<T>) {
    if (value) collect_texts(*value, texts);
  } else if constexpr (List<T>) {
    for (const auto& element : value) collect_texts(element, texts);
  } else if constexpr (std::is_aggregate_v<T> && !ByteString<T>) {
    boost::pfr::for_each_field(value, [&texts](const auto& field) { collect_texts(field, texts); });
  }
}

}  // namespace

std::string encode_record(std::string_view event_bytes, const std::vector<const Text*>& texts) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<wire::DetachedText>> slots;
  for (const auto* text : texts) {
    const auto& detached = text->detached();
    slots.push_back(detached ? wire::CreateDetachedText(
                                   builder,
                                   builder.CreateVector(detached->salt.octets.data(), Salt::size),
                                   builder.CreateString(detached->content))
                             : wire::CreateDetachedText(builder));
  }
  const auto slot_list = builder.CreateVector(slots);
  builder.ForceVectorAlignment(event_bytes.size(), 1, alignment);
  const auto event = builder.CreateVector(as_octets(event_bytes).data(), event_bytes.size());
  builder.Finish(wire::CreateRecord(builder, event, slot_list));

  std::string record{finished(builder)};
  record.resize((record.size() + alignment - 1) / alignment * alignment);
  return record;
}

std::string encode_record(const Event& event) {
  flatbuffers::FlatBufferBuilder builder;
  codec::Writer writer{builder};
  const auto body = write_body(writer, event.body);
  const auto actor = builder.CreateString(event.actor.id.str());
  const auto original_time = writer.write<flatbuffers::Optional<std::int64_t>>(event.original_time);
  const auto salt = writer.write<const flatbuffers::Vector<std::uint8_t>*>(event.salt);
  builder.Finish(wire::CreateEvent(builder, event.position.index, to_milliseconds(event.time),
                                   event.version, event.ends_command, actor, event.actor.kind,
                                   event.actor.assurance, original_time, tag_of(event.body.index()),
                                   body, salt));
  return encode_record(finished(builder), writer.texts());
}

Record::Record(std::string_view bytes) : stored_{&verified<wire::Record>(bytes, "record")} {}

std::string_view Record::event_bytes() const { return codec::view_of(*stored_->event()); }

std::size_t Record::text_count() const { return stored_->texts()->size(); }

Event Record::event(Reading reading) const {
  const auto& event = verified<wire::Event>(event_bytes(), "event");
  if (event.version() > format_version) {
    throw NewerLedger{fmt::format("event {} has format version {}, and this program reads {}",
                                  event.position(), event.version(), format_version)};
  }
  if (event.body_type() == wire::Body::NONE || event.body() == nullptr) {
    throw DamagedLedger{"the event has no body"};
  }
  const codec::Reader reader{reading == Reading::with_text ? stored_->texts() : nullptr};
  return {
      .position = {event.position()},
      .time = reader.read<Time>(event.time()),
      .version = event.version(),
      .ends_command = event.ends_command(),
      .actor = {.id = reader.read<AgentId>(event.actor()),
                .kind = reader.read<ActorKind>(event.actor_kind()),
                .assurance = reader.read<Assurance>(event.assurance())},
      .original_time = reader.read<std::optional<Time>>(event.original_time()),
      .body = read_body(reader, event),
      .salt = reader.read<std::optional<Salt>>(event.salt()),
  };
}

std::string_view kind_of(const Body& body) { return wire::EnumNameBody(tag_of(body.index())); }

std::vector<const Text*> texts_in(const Body& body) {
  std::vector<const Text*> texts;
  std::visit([&texts](const auto& kind) { collect_texts(kind, texts); }, body);
  return texts;
}

std::optional<Salt> salt_for(const Body& body) {
  // These are the most frequent kinds, and name nothing but a message and its reader.
  const bool is_about_mail = std::holds_alternative<MessageSeen>(body) ||
                             std::holds_alternative<MessageAcknowledged>(body) ||
                             std::holds_alternative<MailSigned>(body);
  if (is_about_mail || !texts_in(body).empty()) return std::nullopt;
  return Salt::random();
}

}  // namespace meshledger
