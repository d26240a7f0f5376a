#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

/// The forms by which a credential can be known without being told its value.
namespace meshledger::workers {

/// What is to be masked at the start of a text: the bytes from `start` to `end`, if any.
struct SecretMatch {
  std::size_t start = 0;
  std::size_t end = 0;
  /// More text could change the answer.
  bool may_grow = false;
};

/// Every credential starts with one of these, which have at least two bytes.
std::vector<std::string_view> credential_prefixes();

/// The credential with which `text` starts. Its prefix is kept, and shows what kind it was.
/// `before` is the two bytes that precede `text`. The cost is bounded where there is none.
SecretMatch credential_at(std::string_view before, std::string_view text);

}  // namespace meshledger::workers
