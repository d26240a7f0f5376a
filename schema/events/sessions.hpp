#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/events/fleets.hpp"

// The events of hosts' sessions as values. sessions.fbs documents their fields.
namespace meshledger {

struct SessionStarted {
  AgentId agent;
  SessionId session;
  std::string host;
  std::optional<Repository> repository{};
  std::optional<std::string> model{};
  std::optional<FleetId> returns_to{};
  bool operator==(const SessionStarted&) const = default;
};

struct SessionEnded {
  AgentId agent;
  SessionId session;
  std::string reason;
  std::optional<FleetId> away_from{};
  std::vector<AgentId> staying{};
  bool operator==(const SessionEnded&) const = default;
};

struct PromptGiven {
  AgentId agent;
  SessionId session;
  Text prompt;
  bool operator==(const PromptGiven&) const = default;
};

struct CommandRan {
  AgentId agent;
  SessionId session;
  Text command;
  bool operator==(const CommandRan&) const = default;
};

using Fingerprint = std::uint32_t;
using Fingerprints = std::vector<Fingerprint>;

struct Hunk {
  Fingerprints before;
  Fingerprints added;
  Fingerprints after;
  bool operator==(const Hunk&) const = default;
};

struct FileEdited {
  AgentId agent;
  SessionId session;
  Repository repository;
  std::string checkout{};
  std::string path{};
  EditMeans means{};
  Time began_at{};
  std::optional<std::string> model{};
  std::optional<std::string> source{};
  std::vector<Hunk> hunks{};
  Fingerprints anchors{};
  bool operator==(const FileEdited&) const = default;
};

struct EditsMissed {
  AgentId agent;
  SessionId session;
  Repository repository;
  bool operator==(const EditsMissed&) const = default;
};

struct UsageReported {
  AgentId agent;
  SessionId session;
  std::optional<std::string> model{};
  Usage usage{};
  bool operator==(const UsageReported&) const = default;
};

}  // namespace meshledger
