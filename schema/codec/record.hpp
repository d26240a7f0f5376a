#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "schema/events.hpp"

namespace meshledger {

namespace wire {
struct Record;
}

/// Rules read only typed fields, and skip the cost of copying text.
enum class Reading : std::uint8_t { typed_fields, with_text };

/// The bytes that the log stores for `event`: a Record of the event and its detached texts.
/// Their length is a multiple of 8, which keeps LMDB's values aligned.
std::string encode_record(const Event& event);
/// The same for an event that has its bytes already, with the text for each of their slots.
std::string encode_record(std::string_view event_bytes, const std::vector<const Text*>& texts);

/// A stored record that has passed the FlatBuffers verifier. It points into the bytes it was
/// made from.
class Record {
 public:
  /// Throws DamagedLedger if `bytes` are no record.
  explicit Record(std::string_view bytes);

  /// The leaf of the Merkle tree. FlatBuffers encoding is not canonical, so these bytes are only
  /// ever copied, never rebuilt from the event.
  std::string_view event_bytes() const;
  std::size_t text_count() const;

  /// Throws DamagedLedger, or NewerLedger for a later version or an unknown kind.
  Event event(Reading reading) const;

 private:
  const wire::Record* stored_;
};

/// The name of the body's table, such as "MessageSent".
std::string_view kind_of(const Body& body);

/// Every text that `body` holds, pointing into it.
std::vector<const Text*> texts_in(const Body& body);

/// A fresh salt for the event, unless its hash can confirm no guess without one.
std::optional<Salt> salt_for(const Body& body);

}  // namespace meshledger
