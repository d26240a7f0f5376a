#include "platform/os/process_info.hpp"

#include <sstream>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include "platform/os/file.hpp"

namespace meshledger {

std::optional<ProcessInfo> ProcessInfo::of(int pid) {
  const auto status = read_about_process(pid, "stat");
  // The name is in parentheses, and may hold anything.
  const auto name_start = status.find('(') + 1;
  const auto name_end = status.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  ProcessInfo info{.pid = pid, .name = status.substr(name_start, name_end - name_start)};
  std::istringstream fields{status.substr(name_end + 1)};
  char state = 0;
  std::string unwanted;
  fields >> state >> info.parent >> unwanted >> info.session;
  constexpr int fields_before_start = 15;
  for (int field = 0; field < fields_before_start; ++field) fields >> unwanted;
  if (!(fields >> info.started_at)) return std::nullopt;
  info.is_zombie = state == 'Z';
  return info;
}

std::string read_about_process(int pid, const char* file) {
  try {
    return read_file(fmt::format("/proc/{}/{}", pid, file), SIZE_MAX);
  } catch (const std::system_error&) {
    return {};
  }
}

bool reads_open_pipe(int pid) {
  const Path input = fmt::format("/proc/{}/fd/0", pid);
  if (std::error_code gone; !is_fifo(input, gone)) return false;
  const auto pipe = Descriptor::open(input, O_RDONLY | O_NONBLOCK);
  pollfd hangup{.fd = pipe.number(), .events = 0, .revents = 0};
  return poll(&hangup, 1, 0) == 0;
}

}  // namespace meshledger
