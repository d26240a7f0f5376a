#include "workers/sessions/recording.hpp"

#include "platform/formats/unicode.hpp"
#include "platform/git/repository.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::workers {

settings::Project project_around(const Path& directory) {
  const auto file = git::top_of(directory).value_or(directory) / settings::Project::path;
  if (!exists(file)) return {};
  try {
    return settings::Project::parse(read_file(file, limits::project_file_bytes + 1));
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{fmt::format("{}: {}", file.string(), fault.what())};
  }
}

settings::Recording recording_in(const Path& directory) {
  const auto here = project_around(directory).recording;
  const auto main_worktree = git::main_worktree_of(directory);
  if (main_worktree == git::top_of(directory)) return here;
  const auto there = project_around(main_worktree.value_or(directory)).recording;
  return {.sessions = here.sessions && there.sessions,
          .prompts = here.prompts && there.prompts,
          .commands = here.commands && there.commands,
          .edits = here.edits && there.edits,
          .usage = here.usage && there.usage};
}

settings::Recording recording_in(const Path& directory, const eventlog::Log& log) {
  auto recording = recording_in(directory);
  if (log.binding()) recording.prompts = recording.commands = false;
  return recording;
}

bool records_edits_in(const Path& directory) try {
  return recording_in(directory).edits;
} catch (const std::invalid_argument&) {
  return false;
}

Text recorded_text(std::string_view text, std::size_t most_bytes, const Environment& environment) {
  // The cut comes last, or it could leave the start of a secret that no longer looks like one.
  const SecretMasker masker{secrets_in(environment)};
  const auto masked =
      without_typed_credentials(masker(start_of(text, most_bytes + limits::longest_secret_bytes)));
  return Text::salted(masked.size() > most_bytes ? start_of(masked, most_bytes) + "…" : masked);
}

}  // namespace meshledger::workers
