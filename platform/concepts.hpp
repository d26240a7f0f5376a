#pragma once

#include <concepts>
#include <optional>
#include <vector>

namespace meshledger {

/// For the codecs that map a struct's fields to FlatBuffers, SQL and JSON by their types.
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

/// Bytes that are stored as they are, and shown in hex. `from` refuses bytes of the wrong form.
template <class T>
concept ByteString = requires(const T& bytes) {
  T::from(bytes.view());
  T::of_hex(bytes.hex());
};

}  // namespace meshledger
