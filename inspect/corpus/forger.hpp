#pragma once

#include "inspect/corpus/script.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect::corpus {

/// What verifying found, and the labels of the events that it was given.
struct Examination {
  Report report;
  std::vector<std::string> labels{};
};

/// Makes a real ledger of the baseline, carries out the case's change on it, and verifies it.
Examination examine_ledger(const Script& baseline, const Json& change);

/// The same for a ledger in MeshFleet's shape. Null `edits` leave it as it is.
Examination examine_records(Json baseline, const Json& edits);

}  // namespace meshledger::inspect::corpus
