#include "workers/runtimes/refusals.hpp"

#include <algorithm>
#include <string>

#include "platform/formats/unicode.hpp"

namespace meshledger::workers {

namespace {

// Codex gives its refusals only as the sentences of `codex-rs/protocol/src/error.rs`. Any worker's
// standard error is searched, so each phrase is long enough that "Disk quota exceeded" is none.

bool is_lasting_refusal(std::string_view text) {
  return mentions(text, {"providermodelnotfounderror", "providerautherror", "authenticationerror",
                         "invalid authentication credentials", "insufficient balance",
                         "claude code credentials", "invalid api key", "not logged in"}) ||
         mentions(text, {"quota exceeded. check your plan", "workspace is out of credits",
                         "hit your spend cap", "to use codex with your chatgpt plan",
                         "access token could not be refreshed", "missing environment variable: `"});
}

bool is_usage_limit(std::string_view text) {
  return mentions(text, {"usage limit", "hit your limit", "hit your session limit",
                         "hit your weekly limit", "out of extra usage", "ratelimiterror",
                         "api 429 for", "rate limit exceeded: "}) &&
         !mentions(text, {"disk usage limit", "memory usage limit", "cpu usage limit"});
}

bool is_passing_refusal(std::string_view text) {
  return mentions(text, {"apierror"}) ||
         mentions(text,
                  {"model is at capacity", "capacity is unavailable", "flex capacity unavailable",
                   "experiencing high demand", "exceeded retry limit, last status",
                   "stream disconnected before completion", "connection failed: error sending",
                   "error while reading the server response"});
}

}  // namespace

ProviderRefusal refusal_in(std::string_view text) {
  if (is_lasting_refusal(text)) return ProviderRefusal::for_good;
  if (is_usage_limit(text)) return ProviderRefusal::usage_limit;
  return is_passing_refusal(text) ? ProviderRefusal::for_now : ProviderRefusal::none;
}

ProviderRefusal refusal_by(int http_status, std::string_view text) {
  // An empty account has the status of a limit, and some limits have that of a bad request.
  if (is_lasting_refusal(text) && http_status == 429) return ProviderRefusal::for_good;
  if (is_usage_limit(text) || http_status == 429) return ProviderRefusal::usage_limit;
  const bool may_pass = http_status == 408 || http_status >= 500;
  return may_pass ? ProviderRefusal::for_now : ProviderRefusal::for_good;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  const auto lower = folded(text);
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return lower.find(phrase) != std::string::npos; });
}

}  // namespace meshledger::workers
