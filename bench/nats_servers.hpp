#pragma once

#include <csignal>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <fmt/ranges.h>

#include "bench/server_process.hpp"

namespace meshledger {

/// A cluster of three `nats-server` processes on loopback.
class NatsServers {
 public:
  NatsServers() {
    const auto program = Environment::of_this_process().locate("nats-server");
    const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
    const std::vector routes{free_url(), free_url(), free_url()};
    for (const auto& route : routes) {
      const auto name = fmt::format("n{}", urls_.size());
      const auto& url = urls_.emplace_back(free_url());
      pids_.push_back(
          start_child({.program = program.value_or("/usr/sbin/nats-server"),
                       .arguments = {"--name", name, "--addr", "127.0.0.1", "--port",
                                     url.substr(url.rfind(':') + 1), "--jetstream", "--store_dir",
                                     folder_.path() / name, "--cluster_name", "bench", "--cluster",
                                     route, "--routes", fmt::to_string(fmt::join(routes, ","))},
                       .descriptors = {nowhere.number(), nowhere.number(), nowhere.number()}}));
    }
    // For them to listen. Founding a stream then waits for their election.
    std::this_thread::sleep_for(std::chrono::seconds{1});
  }

  NatsServers(const NatsServers&) = delete;
  NatsServers& operator=(const NatsServers&) = delete;

  ~NatsServers() {
    for (const int pid : pids_) {
      kill(pid, SIGKILL);
      wait_for_child(pid);
    }
  }

  const std::vector<std::string>& urls() const { return urls_; }

 private:
  static std::string free_url() {
    const Descriptor probe{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sockaddr_in address{
        .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(probe.number(), generic, size) != 0 ||
        getsockname(probe.number(), generic, &size) != 0)
      throw_errno("cannot find a free port");
    return fmt::format("nats://127.0.0.1:{}", ntohs(address.sin_port));
  }

  TemporaryFolder folder_;
  std::vector<std::string> urls_;
  std::vector<int> pids_;
};

}  // namespace meshledger
