#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/pfr/core.hpp>
#include <wire/events_generated.h>

#include "platform/concepts.hpp"
#include "schema/errors.hpp"
#include "schema/events.hpp"

namespace meshledger::wire {
using BodyTables = std::tuple<MESHLEDGER_EVENT_KINDS>;
}

/// Maps the structs of events.hpp to the tables of events.fbs and back, field by field. A struct
/// that drifts from its table in the number or the types of its fields does not compile.
namespace meshledger::codec {

/// The table of each alternative of Body, in the same order.
using Tables = wire::BodyTables;

template <class Struct, class Table>
constexpr auto field_indexes() {
  static_assert(boost::pfr::tuple_size_v<Struct> == Table::Traits::fields_number);
  return std::make_index_sequence<Table::Traits::fields_number>{};
}

/// What a table's accessor returns for a field, such as `const wire::Vote*` or `bool`.
template <class Table, std::size_t Index>
using FieldOf = decltype(std::declval<const Table&>().template get_field<Index>());

template <class Pointer>
using Pointee = std::remove_cvref_t<std::remove_pointer_t<Pointer>>;

inline std::string_view view_of(const flatbuffers::Vector<std::uint8_t>& bytes) {
  return as_chars({bytes.data(), bytes.size()});
}

template <class Table>
const Table& verified(std::string_view bytes, std::string_view what) {
  const auto octets = as_octets(bytes);
  if (octets.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !flatbuffers::Verifier{octets.data(), octets.size()}.VerifyBuffer<Table>(nullptr)) {
    throw DamagedLedger{fmt::format("the bytes are not a valid FlatBuffers {}", what)};
  }
  return *flatbuffers::GetRoot<Table>(octets.data());
}

inline std::string_view finished(const flatbuffers::FlatBufferBuilder& builder) {
  return as_chars({builder.GetBufferPointer(), builder.GetSize()});
}

class Writer {
 public:
  explicit Writer(flatbuffers::FlatBufferBuilder& builder) : builder_{builder} {}

  /// The texts met so far, by slot. They point into the values that were written.
  const std::vector<const Text*>& texts() const { return texts_; }

  /// Writes `value` for a field that will be read as `Field`.
  template <class Field, class T>
  auto write(const T& value) {
    if constexpr (Optional<T>) {
      return write_optional<Field>(value);
    } else if constexpr (std::is_scalar_v<T>) {
      return value;
    } else if constexpr (std::same_as<T, Time>) {
      return to_milliseconds(value);
    } else if constexpr (std::same_as<T, Duration>) {
      return value.count();
    } else if constexpr (std::same_as<T, Position>) {
      return value.index;
    } else if constexpr (std::same_as<T, std::string>) {
      return builder_.CreateString(value);
    } else if constexpr (Identifier<T>) {
      return builder_.CreateString(value.str());
    } else if constexpr (ByteString<T>) {
      const auto octets = as_octets(value.view());
      return builder_.CreateVector(octets.data(), octets.size());
    } else if constexpr (std::same_as<T, Text>) {
      return write_text(value);
    } else if constexpr (List<T>) {
      return write_list<typename Pointee<Field>::return_type>(value);
    } else {
      return write_table<Pointee<Field>>(value, field_indexes<T, Pointee<Field>>());
    }
  }

 private:
  template <class Field, class T>
  auto write_optional(const std::optional<T>& value) {
    using Written = decltype(write<Field>(*value));
    using Result = std::conditional_t<std::is_pointer_v<Field>, Written, Field>;
    return value ? Result{write<Field>(*value)} : Result{};
  }

  flatbuffers::Offset<wire::Text> write_text(const Text& text) {
    const auto slot = static_cast<std::uint32_t>(texts_.size());
    texts_.push_back(&text);
    return wire::CreateText(builder_,
                            builder_.CreateVector(text.digest().octets.data(), Digest::size), slot);
  }

  template <class Element, class T>
  auto write_list(const std::vector<T>& values) {
    std::vector<decltype(write<Element>(values.front()))> offsets;
    offsets.reserve(values.size());
    for (const auto& value : values) offsets.push_back(write<Element>(value));
    return builder_.CreateVector(offsets);
  }

  template <class Table, class T, std::size_t... Index>
  flatbuffers::Offset<Table> write_table(const T& value, std::index_sequence<Index...> /*fields*/) {
    // Braces fix the order of evaluation, and with it the texts' slots.
    const std::tuple fields{write<FieldOf<Table, Index>>(boost::pfr::get<Index>(value))...};
    return Table::Traits::Create(builder_, std::get<Index>(fields)...);
  }

  flatbuffers::FlatBufferBuilder& builder_;
  std::vector<const Text*> texts_;
};

class Reader {
 public:
  using Texts = flatbuffers::Vector<flatbuffers::Offset<wire::DetachedText>>;

  /// With null `texts`, each Text is read as its digest alone.
  explicit Reader(const Texts* texts) : texts_{texts} {}

  /// Reads a field of a verified buffer. Only one that is read as an optional may be absent.
  template <class T, class Field>
  T read(const Field& field) const {
    if constexpr (std::is_pointer_v<Field> && !Optional<T>) {
      if (field == nullptr) throw DamagedLedger{"a field that must be there is absent"};
    }
    if constexpr (Optional<T>) {
      return read_optional<typename T::value_type>(field);
    } else if constexpr (State<T>) {
      if (static_cast<std::size_t>(field) < names_of<T>().size()) return field;
      throw NewerLedger{"an event holds an unknown state"};
    } else if constexpr (std::is_scalar_v<T>) {
      return field;
    } else if constexpr (std::same_as<T, Time> || std::same_as<T, Duration>) {
      if (const Duration span{field}; is_storable(span)) return T{span};
      throw DamagedLedger{fmt::format("{} ms is beyond any time or duration", field)};
    } else if constexpr (std::same_as<T, Position>) {
      return T{field};
    } else if constexpr (std::same_as<T, std::string> || Identifier<T>) {
      return T{field->str()};
    } else if constexpr (ByteString<T>) {
      if (const auto bytes = T::from(view_of(*field))) return *bytes;
      throw DamagedLedger{"a digest, salt, key or signature has the wrong length"};
    } else if constexpr (std::same_as<T, Text>) {
      return Text{read<Digest>(field->digest()), read_detached(field->slot())};
    } else if constexpr (List<T>) {
      T list;
      list.reserve(field->size());
      for (const auto element : *field) list.push_back(read<typename T::value_type>(element));
      return list;
    } else {
      return read_table<T>(*field, field_indexes<T, Pointee<Field>>());
    }
  }

 private:
  template <class T, class Field>
  std::optional<T> read_optional(const Field& field) const {
    if (!field) return std::nullopt;
    if constexpr (std::is_pointer_v<Field>) {
      return read<T>(field);
    } else {
      return read<T>(*field);
    }
  }

  std::optional<Text::Detached> read_detached(std::uint32_t slot) const {
    if (texts_ == nullptr || slot >= texts_->size()) return std::nullopt;
    const auto* text = texts_->Get(slot);
    if (text->salt() == nullptr || text->content() == nullptr) return std::nullopt;
    return Text::Detached{.salt = read<Salt>(text->salt()), .content = text->content()->str()};
  }

  template <class T, class Table, std::size_t... Index>
  T read_table(const Table& table, std::index_sequence<Index...> /*fields*/) const {
    return T{read<boost::pfr::tuple_element_t<Index, T>>(table.template get_field<Index>())...};
  }

  const Texts* texts_;
};

}  // namespace meshledger::codec
