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

template <class T>
concept FixedBytes = requires(const T& bytes) { bytes.octets; };

}  // namespace meshledger
