#include "runtime/refusals.hpp"

#include <algorithm>
#include <string>

#include "schema/unicode.hpp"

namespace meshledger::runtime {

ProviderRefusal refusal_in(std::string_view text) {
  if (mentions(text,
               {"providermodelnotfounderror", "providerautherror", "authenticationerror",
                "invalid authentication credentials", "insufficient balance",
                "claude code credentials", "invalid api key", "not logged in", "usage limit"})) {
    return ProviderRefusal::for_good;
  }
  return mentions(text, {"ratelimiterror", "apierror", "api 429 for"}) ? ProviderRefusal::for_now
                                                                       : ProviderRefusal::none;
}

ProviderRefusal refusal_by(int http_status) {
  const bool may_pass = http_status == 408 || http_status == 429 || http_status >= 500;
  return may_pass ? ProviderRefusal::for_now : ProviderRefusal::for_good;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  const auto lower = folded(text);
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return lower.find(phrase) != std::string::npos; });
}

}  // namespace meshledger::runtime
