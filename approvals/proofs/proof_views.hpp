#pragma once

#include <string>

#include "approvals/proofs/proof.hpp"
#include "platform/formats/json/json.hpp"

/// What a valid proof says, and then what the signatures in it prove, what rests on the ledger's
/// key, and what the proof cannot show. All text is safe to print.
namespace meshledger::approvals {

std::string text_of(const Proven& proven);
JsonObject json_of(const Proven& proven);

}  // namespace meshledger::approvals
