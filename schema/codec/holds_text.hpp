#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <boost/pfr/core.hpp>

#include "platform/concepts.hpp"
#include "schema/text.hpp"

namespace meshledger {

/// Whether a value of this type can hold a Text, at any depth.
template <class T>
constexpr bool holds_text() {
  if constexpr (Optional<T> || List<T>) {
    return holds_text<typename T::value_type>();
  } else if constexpr (std::is_aggregate_v<T> && !ByteString<T>) {
    return []<std::size_t... Field>(std::index_sequence<Field...>) {
      return (holds_text<boost::pfr::tuple_element_t<Field, T>>() || ...);
    }(std::make_index_sequence<boost::pfr::tuple_size_v<T>>{});
  } else {
    return std::same_as<T, Text>;
  }
}

}  // namespace meshledger
