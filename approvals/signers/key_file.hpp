#pragma once

#include <vector>

#include "cli/command_line.hpp"

namespace meshledger::cli {

Parameter passphrase_parameter();

/// Where an approver's private key is kept. Every program of the account can read the file, so a
/// person's key is written only under a passphrase, and is used only if it has one.
///
/// A passphrase comes from `--passphrase-file`, or else is asked for at a terminal.
class KeyFile {
 public:
  /// Throws for a name that could not be enrolled.
  KeyFile(const Settings& settings, AgentId name, bool is_machine);

  const Path& path() const { return path_; }

  SecretKey create(const CliArguments& args) const;
  SecretKey open(const CliArguments& args) const;
  /// Puts an unprotected key under a passphrase. A crash leaves the key whole, in either form.
  void protect(const CliArguments& args) const;

 private:
  std::string new_passphrase(const CliArguments& args) const;

  AgentId name_;
  bool is_machine_;
  Path path_;
};

/// The people at this account whose keys have no passphrase, whichever ledgers enrol them.
std::vector<AgentId> unprotected_people(const Settings& settings);

}  // namespace meshledger::cli
