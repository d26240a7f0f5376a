#include "runtime/process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace meshledger::runtime {
namespace {

namespace process = boost::process::v2;

enum class Lifetime : std::uint8_t { tied, detached };

/// A Boost.Process initializer. Boost's own cannot do this job in 1.81: `bind_fd` falls off the
/// end of a function, and the launcher leaves open what lies between the descriptors it keeps.
class ChildSetup {
 public:
  ChildSetup(const Invocation& invocation, Lifetime lifetime)
      : invocation_{invocation}, lifetime_{lifetime}, descriptors_{invocation.descriptors} {
    for (const auto& variable : invocation.environment) environment_.push_back(variable.c_str());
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
    const bool ok = setsid() >= 0 && set_lifetime() && restore_signals() && place_descriptors() &&
                    chdir(invocation_.directory.c_str()) == 0;
    return {ok ? 0 : errno, boost::system::system_category()};
  }

 private:
  int count() const { return static_cast<int>(descriptors_.size()); }

  bool set_lifetime() const {
    if (lifetime_ == Lifetime::tied) return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
    const auto grandchild = _Fork();
    if (grandchild > 0) _exit(0);
    return grandchild == 0;
  }

  /// Signals that this program ignores would stay ignored across exec.
  static bool restore_signals() {
    return std::signal(SIGPIPE, SIG_DFL) != SIG_ERR && std::signal(SIGXFSZ, SIG_DFL) != SIG_ERR;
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
  std::vector<int> descriptors_;
  std::vector<const char*> environment_;
};

process::process start(boost::asio::io_context& context, const Invocation& invocation,
                       Lifetime lifetime) {
  ChildSetup setup{invocation, lifetime};
  process::error_code error;
  auto child = process::default_process_launcher{}(
      context.get_executor(), error, invocation.program.string(), invocation.arguments, setup);
  if (error) {
    throw std::system_error{error.value(), std::generic_category(),
                            "cannot start " + invocation.program.string()};
  }
  return child;
}

}  // namespace

struct Process::Child {
  explicit Child(const Invocation& invocation)
      : handle{start(context, invocation, Lifetime::tied)} {}

  boost::asio::io_context context;
  process::process handle;
};

Process::Process(const Invocation& invocation) : child_{std::make_unique<Child>(invocation)} {}

Process::~Process() = default;

int Process::pid() const { return child_->handle.id(); }

std::optional<std::string> Process::wait() {
  child_->handle.wait();
  const int status = child_->handle.native_exit_code();
  if (WIFSIGNALED(status)) return fmt::format("was killed by signal {}", WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return std::nullopt;
}

void start_detached(const Invocation& invocation) {
  boost::asio::io_context context;
  start(context, invocation, Lifetime::detached).wait();
}

Pipe Pipe::open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  return {.reader = Descriptor{ends[0]}, .writer = Descriptor{ends[1]}};
}

}  // namespace meshledger::runtime
