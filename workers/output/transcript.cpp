#include "workers/output/transcript.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "mesh/core/keys.hpp"
#include "mesh/redaction/rules.hpp"
#include "workers/dispatch/host.hpp"

namespace meshledger::workers {
namespace {

/// One that this release does not know has its output shown as it is.
Runtime runtime_called(const std::string& id, const WorkerSettings& worker_settings) {
  const auto* known = worker_settings.find_runtime(id);
  return known != nullptr ? *known : Runtime{.id = id};
}

}  // namespace

std::optional<std::string> absence_of_files(const eventlog::Log& log, const AgentId& agent,
                                            const AttemptId& attempt) {
  if (mesh::is_redacted(mesh::History{log.read()}, agent, attempt))
    return "Its text was redacted, so its files are not shown.";
  if (const auto host = other_host_of(log, attempt))
    return fmt::format("Its files are on the machine {}.", *host);
  // An attempt that is still queued may have no folder yet.
  if (mesh::History{log.read()}.has(mesh::keys::ending(attempt)) &&
      !exists(AttemptFolder{log.folder(), attempt}.path))
    return "Its files have been removed.";
  return std::nullopt;
}

Transcript::Transcript(const AttemptFolder& folder, const WorkerSettings& worker_settings,
                       const std::string& runtime, std::function<void(std::string_view)> narrate)
    : runtime_{runtime_called(runtime, worker_settings)},
      lookahead_{folder, runtime_},
      narrator_{folder, runtime_} {
  narrator_.worker_output.narrate = std::move(narrate);
}

bool Transcript::keep_to_last(std::size_t bytes) {
  for (auto* tail :
       {&lookahead_.output, &lookahead_.errors, &narrator_.output, &narrator_.errors}) {
    // Seeking to before the start fails, and leaves a short file to be read whole.
    tail->is_within_line =
        tail->open() && lseek(tail->file.number(), -static_cast<off_t>(bytes), SEEK_END) > 0;
  }
  return narrator_.output.is_within_line || narrator_.errors.is_within_line;
}

void Transcript::catch_up() {
  if (runtime_.parse_event != nullptr) lookahead_.catch_up();
  narrator_.worker_output.calls_denied_later.merge(lookahead_.worker_output.denied_calls);
  narrator_.catch_up();
}

Transcript::Reader::Reader(const AttemptFolder& folder, const Runtime& runtime)
    : parser{runtime, worker_output},
      output{.path = folder.output()},
      errors{.path = folder.errors()} {}

void Transcript::Reader::catch_up() {
  for (std::string bytes; errors.read_into(bytes); bytes.clear()) parser.parse_errors(bytes);
  for (std::string bytes; output.read_into(bytes); bytes.clear()) parser.parse_output(bytes);
}

bool Transcript::Tail::open() {
  if (file.number() < 0 && std::filesystem::exists(path)) file = Descriptor::open(path, O_RDONLY);
  return file.number() >= 0;
}

bool Transcript::Tail::read_into(std::string& bytes) {
  if (!open() || file.read_into(bytes) == 0) return false;
  if (is_within_line) {
    const auto end = bytes.find('\n');
    is_within_line = end == std::string::npos;
    bytes.erase(0, is_within_line ? end : end + 1);
  }
  return true;
}

}  // namespace meshledger::workers
