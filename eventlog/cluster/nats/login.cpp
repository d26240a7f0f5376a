#include "eventlog/cluster/nats/login.hpp"

#include <sstream>

#include <fmt/ranges.h>

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {

Path login_file_in(const Path& ledger) { return ledger / "nats-urls"; }

std::vector<std::string> without_logins(std::vector<std::string> servers) {
  for (auto& url : servers) {
    const auto start = url.find("://") + 3;
    if (const auto at = url.rfind('@'); at != std::string::npos) url.erase(start, at + 1 - start);
  }
  return servers;
}

bool has_login(const Binding& binding) {
  return without_logins(binding.address.servers) != binding.address.servers;
}

Binding set_login_aside(const Path& ledger, Binding binding) {
  if (!has_login(binding)) {
    std::filesystem::remove(login_file_in(ledger));
    return binding;
  }
  auto& servers = binding.address.servers;
  const Replacement file{login_file_in(ledger)};
  write_file(file.path(), fmt::format("{}\n", fmt::join(servers, "\n")));
  file.commit();
  servers = without_logins(servers);
  return binding;
}

Binding with_login(const Path& ledger, Binding binding) {
  if (!exists(login_file_in(ledger))) return binding;
  const auto text = read_whole_file(login_file_in(ledger), limits::note_bytes);
  std::istringstream lines{std::string{without_byte_order_mark(text)}};
  std::vector<std::string> servers;
  for (std::string line; std::getline(lines >> std::ws, line);) servers.push_back(trimmed(line));
  if (!servers.empty()) binding.address.servers = std::move(servers);
  return binding;
}

}  // namespace meshledger::eventlog
