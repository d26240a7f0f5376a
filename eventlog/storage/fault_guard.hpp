#pragma once

#include <csetjmp>

/// LMDB trusts its pages. On a damaged file it follows wild pointers, divides by zero or fails an
/// assertion, and each of those is a signal. These turn the signal into an error.
namespace meshledger::lmdb {

/// Says for its lifetime that this thread is inside LMDB.
class FaultGuard {
 public:
  /// A fault jumps to `jump_target`. Without one it ends the process, with a message and status 2.
  explicit FaultGuard(sigjmp_buf* jump_target);
  FaultGuard(const FaultGuard&) = delete;
  FaultGuard& operator=(const FaultGuard&) = delete;
  ~FaultGuard();

  sigjmp_buf* jump_target() const { return jump_target_; }

 private:
  sigjmp_buf* jump_target_;
};

[[noreturn]] void throw_faulted();

/// Returns the status of `read`, or throws DamagedLedger if it faults. No destructor of its locals
/// would run then, so it may have none.
int guarded_read(const auto& read) {
  sigjmp_buf jump_target;
  const FaultGuard guard{&jump_target};
  if (sigsetjmp(jump_target, 0) != 0) throw_faulted();
  return read();
}

/// For a call that changes pages. If it faults, LMDB is left pointing into the abandoned stack, so
/// the process ends; the transaction then takes no effect.
int guarded_write(const auto& write) {
  const FaultGuard guard{nullptr};
  return write();
}

}  // namespace meshledger::lmdb
