#pragma once

#include <optional>
#include <string_view>

#include "platform/formats/json/json_fwd.hpp"

/// JSON as models write it: in a Markdown fence, with comments, with a comma too many, or with line
/// breaks inside its strings.
namespace meshledger {

/// For a text that is meant to be one object. Lines before it are passed over, as are words after
/// its fence, unless they hold a brace and so might be another.
ParsedJson parse_only_object(std::string_view text);

/// The object that starts a line and ends `text`, but for a closing fence. If that cannot be read,
/// the last line, provided that it starts as an object does. Only the last `most_bytes` are
/// searched.
std::optional<std::string_view> last_object_in(std::string_view text, std::size_t most_bytes);

}  // namespace meshledger
