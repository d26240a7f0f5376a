#include "mesh/core/key.hpp"

#include <cstdio>
#include <cstdlib>
#include <set>

namespace meshledger::mesh {

void UniqueTag::reserve() const noexcept {
  static std::set<std::string> reserved;
  if (reserved.insert(letters()).second) return;
  const auto message = "two index keys have the tag " + letters() + '\n';
  static_cast<void>(std::fputs(message.c_str(), stderr));
  std::abort();
}

}  // namespace meshledger::mesh
