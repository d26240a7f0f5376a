#pragma once

#include "cli/hosts/hook/hook_input.hpp"
#include "eventlog/log.hpp"
#include "settings/project.hpp"
#include "workers/sessions/edits.hpp"
#include "workers/sessions/session_folder.hpp"

namespace meshledger::cli::hooks {

/// Turns one moment of an open session into events. All of its members must outlive it.
struct Recorder {
  eventlog::Log& log;
  const Environment& environment;
  const workers::SessionFolder& folder;
  const mesh::Caller& caller;
  const HookInput& input;
  settings::Recording recording;

  void record() const;

 private:
  using Record = std::vector<mesh::RecordActivity>;

  Record record_of_moment() const;
  Record record_of_tool() const;
  Record record_of_usage() const;

  /// The checkout that the tool works in, if that is one of the agent's own repository.
  struct Place {
    Repository repository;
    Path top;
    /// Those of an edit tool, from the top.
    std::vector<std::string> paths{};
  };
  std::optional<Place> place_of_tool() const;
  void look_before_tool() const;
  Record record_of_edits(const Place& place) const;
  workers::MeansOfLine means_of_lines() const;
};

}  // namespace meshledger::cli::hooks
