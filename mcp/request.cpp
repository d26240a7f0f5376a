#include "mcp/request.hpp"

#include "schema/errors.hpp"

namespace meshledger::mcp {

void guarded(const std::function<void()>& work, const std::function<void(const Refusal&)>& report) {
  try {
    work();
  } catch (const NewerLedger& newer) {
    report(Refusal{.code = Refusal::machine_failure, .message = newer.what()});
    throw;
  } catch (const std::exception& failure) {
    report(Refusal{.code = Refusal::machine_failure, .message = failure.what()});
  }
}

void attempt(const std::function<void()>& work, const Warn& warn) {
  guarded(work, [&warn](const Refusal& failure) { warn(failure.message); });
}

JsonObject json_of(const Tool& tool, const Refusal& refusal) {
  const auto words = fmt::format("{}: {}", tool.name, refusal.message);
  if (!refusal.details) return object_of({{"error", words}, {"code", refusal.code.name}});

  // MeshFleet's discussions put the code where its other tools put the words.
  JsonObject details;
  for (const auto& [name, value] : *refusal.details) {
    details[name] = std::visit([](const auto& held) { return to_json(held); }, value);
  }
  return object_of({{"error", refusal.code.name},
                    {"detail_fields", std::move(details)},
                    {"code", refusal.code.name},
                    {"message", words}});
}

}  // namespace meshledger::mcp
