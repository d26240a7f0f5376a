#include "platform/os/process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/keyctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/os/confinement.hpp"

namespace meshledger {
namespace {

namespace process = boost::process::v2;

enum class Lifetime : std::uint8_t { at_terminal, tied, untied, detached };

/// Does what this kernel can. Landlock has had scopes since Linux 6.12, and older headers lack
/// them.
void shut_out_session() {
  syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr);

  struct LandlockRuleset {
    std::uint64_t handled_access_fs = 0;
    std::uint64_t handled_access_net = 0;
    std::uint64_t scoped = 0;
  };

  constexpr std::uint64_t abstract_unix_sockets = 1;
  const LandlockRuleset rules{.scoped = abstract_unix_sockets};
  const auto ruleset = syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0);
  if (ruleset >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    syscall(SYS_landlock_restrict_self, ruleset, 0);
}

/// A Boost.Process initializer. Boost's own cannot do this job in 1.81: `bind_fd` falls off the
/// end of a function, and the launcher leaves open what lies between the descriptors it keeps.
class ChildSetup {
 public:
  ChildSetup(const Invocation& invocation, Lifetime lifetime, Confinement confinement)
      : invocation_{invocation},
        lifetime_{lifetime},
        confinement_{confinement},
        descriptors_{invocation.descriptors},
        variables_{invocation.environment.entries()} {
    for (const auto& variable : variables_) environment_.push_back(variable.c_str());
    environment_.push_back(nullptr);
  }

  process::error_code on_setup(process::posix::default_launcher& launcher,
                               const process::filesystem::path& /*program*/,
                               const char* const* /*arguments*/) {
    launcher.env = environment_.data();
    for (int kept = STDERR_FILENO + 1; kept < count(); ++kept)
      launcher.fd_whitelist.push_back(kept);
    return {};
  }

  /// Runs between fork and exec, where only async-signal-safe calls may be made.
  process::error_code on_exec_setup(process::posix::default_launcher& /*launcher*/,
                                    const process::filesystem::path& /*program*/,
                                    const char* const* /*arguments*/) {
    const bool ok = set_lifetime() && restore_signals() && place_descriptors() &&
                    chdir(invocation_.directory.c_str()) == 0 && confine();
    return {ok ? 0 : errno, boost::system::system_category()};
  }

 private:
  int count() const { return static_cast<int>(descriptors_.size()); }

  bool set_lifetime() const {
    if (lifetime_ != Lifetime::at_terminal && setsid() < 0) return false;
    if (lifetime_ == Lifetime::untied) return true;
    if (lifetime_ != Lifetime::detached) return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
    const auto grandchild = _Fork();
    if (grandchild > 0) _exit(0);
    return grandchild == 0;
  }

  bool confine() const {
    if (confinement_.leaves_session) shut_out_session();
    return !confinement_.adopts_orphans || prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
  }

  /// Signals that are ignored or blocked, by this program or its host, would stay so across exec.
  static bool restore_signals() {
    for (int number = 1; number < NSIG; ++number) std::ignore = std::signal(number, SIG_DFL);
    sigset_t none{};
    sigemptyset(&none);
    return pthread_sigmask(SIG_SETMASK, &none, nullptr) == 0;
  }

  bool place_descriptors() {
    // All move out of the way first, in case one is sitting in another's place.
    for (auto& descriptor : descriptors_) descriptor = fcntl(descriptor, F_DUPFD, count());
    for (int target = 0; const int descriptor : descriptors_) {
      if (dup2(descriptor, target++) < 0) return false;
    }
    return close_range(static_cast<unsigned>(count()), ~0U, CLOSE_RANGE_CLOEXEC) == 0;
  }

  const Invocation& invocation_;
  Lifetime lifetime_;
  Confinement confinement_;
  std::vector<int> descriptors_;
  std::vector<std::string> variables_;
  std::vector<const char*> environment_;
};

int start(const Invocation& invocation, Lifetime lifetime, Confinement confinement = {}) {
  boost::asio::io_context context;
  ChildSetup setup{invocation, lifetime, confinement};
  process::error_code error;
  auto child = process::default_process_launcher{}(
      context.get_executor(), error, invocation.program.string(), invocation.arguments, setup);
  if (error) {
    throw std::system_error{error.value(), std::generic_category(),
                            "cannot start " + invocation.program.string()};
  }
  return child.detach().id();
}

}  // namespace

int start_child(const Invocation& invocation) { return start(invocation, Lifetime::tied); }

int start_confined(const Invocation& invocation, Confinement confinement) {
  return start(invocation, Lifetime::tied, confinement);
}

int wait_for_child(int pid) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0) throw_errno("cannot wait for a child");
  return status;
}

int run_within(Duration longest, const Invocation& invocation) {
  const int child = start_child(invocation);
  const Descriptor life{static_cast<int>(syscall(SYS_pidfd_open, child, 0))};
  if (life.number() < 0) throw_errno("cannot watch a child");
  if (!wait_for_input({life.number()}, Instant::clock::now() + longest)) kill(-child, SIGKILL);
  return wait_for_child(child);
}

int run_at_terminal(const Invocation& invocation) {
  return wait_for_child(start(invocation, Lifetime::at_terminal));
}

int run_uninterrupted(const Invocation& invocation) {
  return wait_for_child(start(invocation, Lifetime::untied));
}

std::string describe_exit(int status) {
  if (WIFSIGNALED(status)) return fmt::format("was killed by signal {}", WTERMSIG(status));
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

void start_detached(const Invocation& invocation) {
  wait_for_child(start(invocation, Lifetime::detached));
}

bool is_replaced(const Path& program) {
  std::error_code absent;
  return !equivalent("/proc/self/exe", program, absent) && exists(program, absent);
}

void restart_as(const Path& program) {
  auto words = read_file("/proc/self/cmdline", SIZE_MAX);
  std::vector<char*> arguments;
  for (std::size_t start = 0; start < words.size(); start = words.find('\0', start) + 1)
    arguments.push_back(&words[start]);
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
  throw_errno("cannot start " + program.string());
}

Pipe Pipe::open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  return {.reader = Descriptor{ends[0]}, .writer = Descriptor{ends[1]}};
}

Descriptor memory_file(std::string_view content) {
  Descriptor file{memfd_create("meshledger", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
  if (file.number() < 0) throw_errno("cannot make a file in memory");
  file.write(content);
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

Descriptor sealed_memory_file(std::string_view content) {
  auto file = memory_file(content);
  if (fcntl(file.number(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) != 0)
    throw_errno("cannot seal a file in memory");
  return file;
}

std::string content_of(const Descriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.number()), SIZE_MAX);
}

}  // namespace meshledger
