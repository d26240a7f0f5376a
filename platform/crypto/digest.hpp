#pragma once

#include <initializer_list>
#include <string_view>

#include "platform/formats/bytes.hpp"
#include "platform/handle.hpp"

struct evp_md_ctx_st;

namespace meshledger {

using Digest = Bytes<32, struct DigestTag>;

/// SHA-256 of bytes that come a piece at a time.
class Hasher {
 public:
  Hasher();

  void add(std::string_view bytes);
  /// Then starts afresh.
  Digest finish();

 private:
  static void release(evp_md_ctx_st* context);
  void restart();

  Handle<evp_md_ctx_st, release> context_;
};

/// SHA-256 of the parts, end to end.
Digest sha256(std::initializer_list<std::string_view> parts);

}  // namespace meshledger
