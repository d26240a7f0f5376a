#pragma once

#include <csetjmp>

/// LMDB trusts its pages. On a damaged file it follows wild pointers, divides by zero or fails an
/// assertion, and each of those is a signal. These turn the signal into an error.
namespace meshledger::lmdb {

/// Says for its lifetime that this thread is inside LMDB.
class Peril {
 public:
  /// A fault jumps to `landing`. Without one it ends the process, with a message and status 2.
  explicit Peril(sigjmp_buf* landing);
  Peril(const Peril&) = delete;
  Peril& operator=(const Peril&) = delete;
  ~Peril();

  sigjmp_buf* landing() const { return landing_; }

 private:
  sigjmp_buf* landing_;
};

[[noreturn]] void throw_faulted();

/// Returns the status of `read`, or throws DamagedLedger if it faults. No destructor of its locals
/// would run then, so it may have none.
int survive(const auto& read) {
  sigjmp_buf landing;
  const Peril peril{&landing};
  if (sigsetjmp(landing, 0) != 0) throw_faulted();
  return read();
}

/// For a call that changes pages. If it faults, LMDB is left pointing into the abandoned stack, so
/// the process ends; the transaction then takes no effect.
int risk(const auto& write) {
  const Peril peril{nullptr};
  return write();
}

}  // namespace meshledger::lmdb
