#include "mcp/executor/request.hpp"

#include "eventlog/cluster/errors.hpp"
#include "schema/errors.hpp"

namespace meshledger::mcp {
namespace {

JsonObject with(const Refusal::Details& details, JsonObject json) {
  for (const auto& [name, value] : details)
    set_member(json, name, std::visit([](const auto& held) { return to_json(held); }, value));
  return json;
}

}  // namespace

void guarded(const std::function<void()>& work, const std::function<void(const Refusal&)>& report) {
  try {
    work();
  } catch (const NewerLedger& newer) {
    report(Refusal{.code = Refusal::machine_failure, .message = newer.what()});
    throw;
  } catch (const eventlog::Unreachable& failure) {
    report(Refusal{.code = Refusal::cluster_unreachable, .message = failure.what()});
  } catch (const eventlog::InDoubt& doubt) {
    report(Refusal{.code = Refusal::outcome_unknown, .message = doubt.what()});
  } catch (const eventlog::Diverged& divergence) {
    report(Refusal{.code = Refusal::replica_diverged, .message = divergence.what()});
  } catch (const std::exception& failure) {
    report(Refusal{.code = Refusal::machine_failure, .message = failure.what()});
  }
}

void attempt(const std::function<void()>& work, const Warn& warn) {
  guarded(work, [&warn](const Refusal& failure) { warn(failure.message); });
}

JsonObject json_of(const Tool& tool, const Refusal& refusal) {
  const auto words = fmt::format("{}: {}", tool.name, refusal.message);
  // MeshFleet puts the code where it otherwise puts the words: here, and in its discussions.
  if (refusal.code == Refusal::work_receipt_conflict) {
    return with(
        refusal.facts,
        object_of({{"error", refusal.code.name}, {"detail", words}, {"code", refusal.code.name}}));
  }
  if (!refusal.details)
    return with(refusal.facts, object_of({{"error", words}, {"code", refusal.code.name}}));
  return object_of({{"error", refusal.code.name},
                    {"detail_fields", with(*refusal.details, {})},
                    {"code", refusal.code.name},
                    {"message", words}});
}

}  // namespace meshledger::mcp
