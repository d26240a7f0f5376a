#include "workers/secrets/secret_masker.hpp"

#include <algorithm>
#include <utility>

namespace meshledger::workers {
namespace {

/// How much of what precedes a credential is looked at.
constexpr std::size_t context_bytes = 2;

std::size_t opening_of(std::string_view text) {
  return (std::size_t{static_cast<unsigned char>(text[0])} << 8U) |
         static_cast<unsigned char>(text[1]);
}

}  // namespace

SecretMasker::SecretMasker(std::vector<Secret> secrets) : secrets_{std::move(secrets)} {
  std::erase_if(secrets_, [](const Secret& secret) { return secret.text.size() < 2; });
  for (const auto& secret : secrets_) openings_.set(opening_of(secret.text));
  for (const auto prefix : credential_prefixes()) openings_.set(opening_of(prefix));
}

std::string SecretMasker::pass(std::string_view bytes) {
  std::string clean;
  const auto settled = scan(held_.append(bytes), unsettled_, false, clean);
  unsettled_ = std::min(settled, context_bytes);
  held_.erase(0, settled - unsettled_);
  return clean;
}

std::string SecretMasker::finish() {
  std::string clean;
  scan(std::exchange(held_, {}), std::exchange(unsettled_, 0), true, clean);
  return clean;
}

std::string SecretMasker::operator()(std::string_view text) const {
  std::string clean;
  scan(text, 0, true, clean);
  return clean;
}

bool SecretMasker::mask_within(Json& json) const {
  bool has_changed = false;
  if (const auto text = string_in(json)) {
    const auto clean = (*this)(*text);
    has_changed = clean != *text;
    if (has_changed) json = clean;
  } else if (json.is_array()) {
    for (auto& item : as_array(json)) has_changed |= mask_within(item);
  } else if (json.is_object()) {
    for (auto& member : as_object(json)) has_changed |= mask_within(member.second);
    has_changed |= mask_keys(as_object(json));
  }
  return has_changed;
}

bool SecretMasker::mask_keys(JsonObject& object) const {
  const auto is_clean = [this](const JsonMember& member) {
    return (*this)(member.first) == member.first;
  };
  if (std::ranges::all_of(object, is_clean)) return false;
  JsonObject clean;
  for (auto& [key, value] : object) append_member(clean, (*this)(key), std::move(value));
  merge_repeated_keys(clean);
  object = std::move(clean);
  return true;
}

std::size_t SecretMasker::scan(std::string_view text, std::size_t start, bool is_whole,
                               std::string& clean) const {
  auto place = start;
  while (place < text.size()) {
    const bool may_open = place + 1 == text.size() || openings_[opening_of(text.substr(place))];
    const auto found = may_open ? secret_at(text, place) : SecretMatch{};
    if (found.may_grow && !is_whole) break;
    if (found.end == 0) {
      ++place;
      continue;
    }
    clean.append(text.substr(start, place + found.start - start)).append(secret_mask);
    start = place += found.end;
  }
  clean.append(text.substr(start, place - start));
  return place;
}

/// The longest, since one secret may be the start of another.
SecretMatch SecretMasker::secret_at(std::string_view text, std::size_t place) const {
  const auto context = std::min(place, context_bytes);
  const auto rest = text.substr(place);
  auto found = credential_at(text.substr(place - context, context), rest);
  for (const auto& [secret, label_bytes] : secrets_) {
    if (rest.size() < secret.size()) {
      found.may_grow |= secret.starts_with(rest);
    } else if (secret.size() >= found.end && rest.starts_with(secret)) {
      found.start = label_bytes;
      found.end = secret.size();
    }
  }
  return found;
}

}  // namespace meshledger::workers
