#pragma once

#include <cstdint>
#include <optional>

#include "inspect/meshfleet/document.hpp"
#include "platform/os/file.hpp"
#include "platform/os/reporting.hpp"

namespace meshledger::inspect {

/// A file that holds a ledger, known by its content and not by its name. It is never changed.
/// What cannot be read throws std::invalid_argument, with the file's name and the cause.
class Source {
 public:
  /// It may be a pipe.
  explicit Source(const Path& file);

  const Path& name() const { return name_; }
  /// Otherwise it is one of MeshFleet's: its database, its export or its legacy file.
  bool is_event_lines() const { return format_ == Format::event_lines; }

  Document read_document() const;
  /// Makes the log that it lists in `folder`.
  void read_events(const Path& folder, const Progress& progress) const;

 private:
  enum class Format : std::uint8_t { database, json, event_lines };

  Format recognise() const;
  auto naming_faults(const auto& read) const;

  Path name_;
  std::optional<TemporaryFolder> spool_;
  Path file_;
  Format format_{};
};

}  // namespace meshledger::inspect
