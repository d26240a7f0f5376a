#pragma once

#include <string>

#include "platform/formats/unicode.hpp"
#include "schema/events/landing.hpp"
#include "schema/limits.hpp"
#include "schema/refusal.hpp"

namespace meshledger::landing {

/// The move that ends a landing, in this state, for this reason.
inline LandingMoved refused(LandingMoved state, const Refusal& reason) {
  state.stage = LandingStage::refused;
  state.code = reason.code.name;
  state.note = Text::salted(start_of(reason.message, limits::payload_bytes));
  return state;
}

/// What is to land, as a person would name it. In a command, use `source_word`.
inline std::string name_of_source(const LandingQueued& terms) {
  if (terms.agent) return short_form(terms.agent->str());
  if (terms.run) return short_form(terms.run->str());
  return terms.branch.value_or(terms.commit.value_or("").substr(0, 12));
}

}  // namespace meshledger::landing
