#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "platform/formats/json/json_fwd.hpp"

/// Changes to the settings files of other programs, which keep all else that the files say.
namespace meshledger::cli::hosts {

struct Edit {
  /// From the top of the project.
  std::string file;
  /// Gives the new content for the old, which is empty if there is no file. It returns the same if
  /// nothing need change, and throws std::invalid_argument if it would lose anything.
  std::function<std::string(const std::string&)> apply;
};

Edit json_edit(std::string file, std::function<void(JsonObject&)> change);

/// For a `change`. These make the member if it is missing, and throw if it is of another type.
JsonObject& object_in(JsonObject& parent, std::string_view key);
JsonArray& array_in(JsonObject& parent, std::string_view key);

/// Gives the table at the dotted `path` these keys, whose values are strings or lists of them.
Edit toml_edit(std::string file, std::string path, JsonObject keys);

/// For a file that is ours alone, as its first line shows.
Edit whole_file(std::string file, std::string content);

}  // namespace meshledger::cli::hosts
