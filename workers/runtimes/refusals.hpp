#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace meshledger::workers {

/// Whether a model's provider turned a run away. A saved outcome holds the number.
enum class ProviderRefusal : std::uint8_t {
  none,
  /// As when it is busy or down.
  for_now,
  /// As for a bad key, an empty account or an unknown model. Asking it again is hopeless.
  for_good,
  /// The account has used what it may for a time, so every other worker would be refused too.
  usage_limit,
};

ProviderRefusal refusal_in(std::string_view text);
/// `text` is what came with the status.
ProviderRefusal refusal_by(int http_status, std::string_view text);

/// Whether `text` holds any of the lower-case `phrases`, in any case.
bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases);

}  // namespace meshledger::workers
