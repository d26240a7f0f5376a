#include "runtime/adapters.hpp"

namespace meshledger::runtime {

/// The operator's own program.
Runtime adapters::command(const Environment& environment, const Path& /*program*/) {
  const std::string variable = "MESHLEDGER_COMMAND";
  const std::string_view form =
      R"(a JSON array of a program and its arguments, such as ["python3", "/opt/worker.py"])";
  Runtime runtime{.id = "command", .remedy = fmt::format("set {} to {}", variable, form)};
  const auto setting = environment.find(variable);
  if (!setting) return runtime;

  const auto words = parse_json(*setting);
  if (!words || items_in(*words).empty()) environment.reject(variable, form);
  for (const auto& word : items_in(*words)) {
    if (!word.is_string() || word.get_string().find('\0') != std::string::npos)
      environment.reject(variable, form);
    runtime.command.emplace_back(word.get_string());
  }
  return runtime;
}

}  // namespace meshledger::runtime
