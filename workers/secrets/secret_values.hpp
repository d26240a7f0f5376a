#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "platform/os/environment.hpp"

/// Which values are secret, and how they may be spelled in a worker's output.
namespace meshledger::workers {

struct Secret {
  std::string text;
  /// So many bytes at its start only say where it stands, as in `PASSWORD=`, and are kept.
  std::size_t label_bytes = 0;
};

/// `value` as it is, and as JSON, Bash and Python escape it, each also within JSON.
std::vector<std::string> spellings_of(std::string_view value);

/// False for a short word or number, which ordinary text could hold by chance.
bool is_distinctive(std::string_view value);

/// The values of variables whose names look secret, and the passwords in URLs. One that is not
/// distinctive counts only behind its name.
std::vector<Secret> secrets_in(const Environment& environment);

}  // namespace meshledger::workers
