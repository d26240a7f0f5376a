#pragma once

#include <csignal>

#include <arpa/inet.h>
#include <sys/socket.h>

#include "cli/client.hpp"

/// `meshledger serve` as a process of its own, with clients on plain sockets.
namespace meshledger {

inline cli::Settings settings_of(const Path& ledger) {
  return {.environment = {{"MESHLEDGER_IMPORT", "0"},
                          {"MESHFLEET_SSE_TOKEN", "token"},
                          {"MESHFLEET_MAX_EVENT_STREAM_CONNECTIONS", "500"}},
          .named_ledger = ledger,
          .token = {},
          .program = MESHLEDGER_PROGRAM};
}

inline std::string read_through(const Descriptor& from, std::string_view wanted) {
  std::string text;
  while (text.find(wanted) == std::string::npos) {
    if (from.read_into(text) == 0) throw std::runtime_error{"the listener hung up: " + text};
  }
  return text;
}

class ServerProcess {
 public:
  explicit ServerProcess(const cli::Settings& settings) {
    const auto output = Pipe::open();
    pid_ =
        start_child({.program = settings.program,
                     .arguments = {"serve", "--port", "0", "--ledger", settings.ledger().string()},
                     .environment = settings.environment,
                     .descriptors = {STDIN_FILENO, output.writer.number(), STDERR_FILENO}});
    const auto greeting = read_through(output.reader, "\n");
    port_ = static_cast<std::uint16_t>(
        std::stoi(greeting.substr(greeting.rfind(':', greeting.find('\n')) + 1)));
  }

  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  ~ServerProcess() {
    kill(pid_, SIGTERM);
    wait_for_child(pid_);
  }

  int pid() const { return pid_; }

  Descriptor connect() const {
    Descriptor line{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(port_),
                              .sin_addr = {htonl(INADDR_LOOPBACK)},
                              .sin_zero = {}};
    if (::connect(line.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw_errno("cannot connect");
    return line;
  }

 private:
  int pid_ = 0;
  std::uint16_t port_ = 0;
};

inline constexpr std::string_view common_head =
    "HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer token\r\n";

/// Like cli::Client, it waits for the whole reply and parses it.
inline Json exchange(const Descriptor& line, const std::string& request) {
  line.write(request);
  auto reply = read_through(line, "\r\n\r\n");
  const auto body = reply.find("\r\n\r\n") + 4;
  constexpr std::string_view length = "Content-Length: ";
  const auto size = std::stoul(reply.substr(reply.find(length) + length.size(), 20));
  while (reply.size() < body + size) line.read_into(reply);
  return *parse_json(std::string_view{reply}.substr(body));
}

}  // namespace meshledger
