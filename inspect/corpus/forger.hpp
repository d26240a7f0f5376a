#pragma once

#include "inspect/corpus/script.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect::corpus {

/// What verifying found, and the labels of the events that it was given.
struct CaseResult {
  Report report;
  std::vector<std::string> labels{};
};

/// Makes a real ledger of the baseline, carries out the case's change on it, and verifies it.
CaseResult verify_ledger_case(const Script& baseline, const Json& change);

/// The same for a ledger in MeshFleet's shape. Null `edits` leave it as it is.
CaseResult verify_records_case(Json baseline, const Json& edits);

}  // namespace meshledger::inspect::corpus
