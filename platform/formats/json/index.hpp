#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "platform/formats/json/json_fwd.hpp"

namespace meshledger {

/// Finds the members of a large object in logarithmic time, whatever its keys are. The object must
/// outlive the index, and must not gain or lose a member meanwhile.
class JsonIndex {
 public:
  JsonIndex() = default;
  explicit JsonIndex(const JsonObject& object);

  /// The first member with the key, or a null pointer.
  const JsonMember* find(std::string_view key) const;
  /// Null if the object lacks the key.
  const Json& value_of(std::string_view key) const;
  bool has_repeated_keys() const;

 private:
  /// Sorted by hash first, which spares most comparisons of long keys that start alike.
  struct Entry {
    std::size_t hash;
    std::string_view key;
    const JsonMember* member;
  };

  static bool precedes(const Entry& one, const Entry& other);

  std::vector<Entry> entries_;
};

}  // namespace meshledger
