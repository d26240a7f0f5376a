#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// What the brackets, commas and quotes of a JSON text show, without the cost of parsing it.
namespace meshledger {

/// The place of the quote that closes the string at `opening`, or the end of `text`.
std::size_t end_of_string(std::string_view text, std::size_t opening);

struct Outline {
  bool is_balanced = false;
  bool has_comments = false;
  /// The last key met, with its quotes.
  std::string_view last_key;
  /// The text of the outermost object's "id".
  std::string_view id;
};

/// The text need not be valid.
Outline outline_of(std::string_view text);

/// An empty array or object counts as two. The text need not be valid.
bool has_more_values(std::string_view text, std::size_t most);

/// A member of an object, or an item of an array, as it is written.
struct WrittenPart {
  /// Empty for an item.
  std::string key;
  std::string_view value;
};

// For a valid text, which may have trailing commas but no comments. The values are views into it.

/// The first value, without the space around it.
std::string_view first_value_in(std::string_view text);
/// Nothing unless `value` is an object or an array.
std::vector<WrittenPart> parts_of(std::string_view value);

}  // namespace meshledger
