#pragma once

#include "platform/formats/json/json.hpp"
#include "schema/events.hpp"

/// An event as readable JSON, with the names that events.fbs gives its fields.
/// docs/reference/log-format.md specifies it.
namespace meshledger {

JsonObject readable_form_of(const Event& event);

/// A field that is left out has its default, and a plain string stands for a text with a fresh
/// salt. Throws std::invalid_argument, naming the field, for an unknown one or a wrong value.
Event event_from(const Json& readable);

}  // namespace meshledger
