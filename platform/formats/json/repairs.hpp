#pragma once

#include <string>
#include <string_view>

/// Rewrites of a JSON text into one that the parser accepts. The text need not be valid. Each keeps
/// every byte in its place, so that an error is reported where it is in the original.
namespace meshledger {

/// An escape for half of a surrogate pair, without its other half, becomes that for U+FFFD.
std::string without_lone_surrogates(std::string text);

/// They become spaces.
std::string without_comments_and_trailing_commas(std::string text);

/// The parser stops at a number that no double can hold, which JavaScript reads as infinity. Each
/// such number becomes `1E1` with its sign, and no other number keeps a capital E.
std::string with_overflows_marked(std::string text, bool (*overflows)(std::string_view number));

}  // namespace meshledger
