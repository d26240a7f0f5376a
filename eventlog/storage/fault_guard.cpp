#include "eventlog/storage/fault_guard.hpp"

#include <array>
#include <csignal>
#include <string_view>
#include <tuple>

#include <unistd.h>

#include "schema/errors.hpp"

namespace meshledger::lmdb {
namespace {

constexpr std::string_view last_words =
    "meshledger: part of the ledger cannot be read: a file is damaged or was cut short, or the "
    "disk is failing; run `meshledger verify`\n";
constexpr int unusable = 2;

thread_local const FaultGuard* current_guard = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;

void on_fault(int signal, siginfo_t* cause, void* /*context*/) {
  const auto* guard = current_guard;
  if (guard != nullptr && guard->jump_target() != nullptr) siglongjmp(*guard->jump_target(), 1);
  const bool was_sent = cause->si_code <= 0;
  // A file can also be cut short under a view that LMDB has handed out, or under SQLite's map.
  if (guard != nullptr || (signal == SIGBUS && !was_sent)) {
    std::ignore = write(STDERR_FILENO, last_words.data(), last_words.size());
    _exit(unusable);
  }
  // It is no fault of the file. An instruction faults again by itself, now with the usual result.
  sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
  if (was_sent) std::ignore = raise(signal);
}

bool catch_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  // The jump restores no mask, which would cost each read a system call.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
    sigaction(signal, &action, &earlier_actions.at(static_cast<std::size_t>(signal)));
  return true;
}

}  // namespace

FaultGuard::FaultGuard(sigjmp_buf* jump_target) : jump_target_{jump_target} {
  [[maybe_unused]] static const bool are_caught = catch_faults();
  current_guard = this;
}

FaultGuard::~FaultGuard() { current_guard = nullptr; }

void throw_faulted() {
  throw DamagedLedger{"part of log.mdb cannot be read: the file is damaged or was cut short"};
}

}  // namespace meshledger::lmdb
