#pragma once

#include <string>
#include <vector>

#include "platform/formats/json/json.hpp"
#include "schema/events.hpp"

namespace meshledger::inspect::corpus {

/// A signer's. Anyone can derive it, so it is no secret outside a corpus. The ledger's own key is
/// that of "machine".
SecretKey key_of(std::string_view name);

/// A log as the corpus writes one: events by label, in the readable form with some shorthands.
/// Making it fixes its salts, signatures and times, so that an edited copy differs only where it
/// was edited.
class Script {
 public:
  explicit Script(const Json& written);

  /// With a case's edits, or its `shift` of every time, or a list of those in turn.
  Script edited(const Json& edits) const;

  const std::vector<Event>& events() const { return events_; }
  const std::vector<std::string>& labels() const { return labels_; }
  /// Throws if there is no such label.
  Position position_of(std::string_view label) const;

 private:
  void add(const std::string& label, JsonObject entry);
  Event expand(JsonObject entry) const;
  void sign(Event& event, std::string_view signer) const;

  Json fixed_ = JsonObject{};
  std::vector<std::string> labels_;
  std::vector<Event> events_;
};

}  // namespace meshledger::inspect::corpus
