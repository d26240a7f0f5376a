#pragma once

#include <functional>
#include <ios>
#include <string_view>

#include "platform/formats/json/json.hpp"
#include "platform/os/file.hpp"

namespace meshledger::workers {

/// Passes on each JSON line that a host has added to its file after `offset`, and moves that on.
/// Most of such a file is tools' results, so only the lines that hold `word` are parsed.
void read_new_records(const Path& file, std::streamoff& offset, std::string_view word,
                      const std::function<void(const Json&)>& take);

}  // namespace meshledger::workers
