#include "inspect/meshfleet/work_receipts.hpp"

#include "inspect/meshfleet/audit.hpp"
#include "mesh/work_receipts/rules.hpp"

namespace meshledger::inspect::audit {

void check_work_receipt(const Context& context, std::string_view key, Field row) {
  std::optional<std::string> flaw;
  try {
    RecordReader reader{row.json()};
    flaw = mesh::inconsistency_in(take_work_receipt(key, reader).receipt);
  } catch (const std::invalid_argument& fault) {
    flaw = fault.what();
  }
  if (!flaw) return;
  context.anomalies.add("work_receipt.inconsistent",
                        fmt::format("{}:{}", row["task_id"].text(), row["run_id"]), "{}", *flaw);
}

}  // namespace meshledger::inspect::audit
