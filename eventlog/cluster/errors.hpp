#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace meshledger::eventlog {

/// The stream cannot be had for now. Like a full disk, that may pass.
class ClusterFailure : public std::system_error {
 public:
  explicit ClusterFailure(const std::string& message)
      : std::system_error{std::make_error_code(std::errc::network_unreachable)},
        message_{message} {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  /// Held so, it is copied without throwing.
  std::runtime_error message_;
};

/// Nothing was written.
struct Unreachable : ClusterFailure {
  using ClusterFailure::ClusterFailure;
};

/// The commit was sent, and is or may yet be in the stream, but this replica does not have it.
struct InDoubt : ClusterFailure {
  using ClusterFailure::ClusterFailure;
};

/// The stream does not continue this replica's history, so the replica goes no further.
struct Diverged : std::runtime_error {
  explicit Diverged(const std::string& how)
      : std::runtime_error{"this replica has stopped, because " + how +
                           "; `meshledger backup DIR` saves its events as a separate ledger"} {}
};

}  // namespace meshledger::eventlog
