#include "cli/setup/hosts/hook_checks.hpp"

#include "cli/setup/hosts/hosts.hpp"
#include "mesh/sessions/rules.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/sessions/recording.hpp"

namespace meshledger::cli::diagnostics {
namespace {

std::optional<Time> last_session_of(const hosts::Host& host, const eventlog::Log* log,
                                    const Path& top) {
  const auto repository = log == nullptr ? std::nullopt : workers::repository_of(*log, top);
  if (!repository) return std::nullopt;
  const auto start =
      mesh::History{log->read()}.last(mesh::keys::sessions_in(*repository, host.name));
  return start ? std::optional{start->time} : std::nullopt;
}

Finding check_hooks_of(const hosts::Host& host, const std::string& hooks, const eventlog::Log* log,
                       const Path& top) {
  const auto name = fmt::format("{}-hooks", host.name);
  const auto warning = [&name](std::string detail, std::string fix) {
    return Finding{.check = name,
                   .status = Finding::Status::warn,
                   .detail = std::move(detail),
                   .fix = std::move(fix)};
  };
  if (hooks.find("--host") == std::string::npos) {
    return warning("they show mail, but do not record sessions or guard claims",
                   fmt::format("run `meshledger init {} --write`", host.name));
  }
  try {
    if (!workers::recording_in(top).sessions)
      return {.check = name, .detail = "the project's file turns the record of sessions off"};
  } catch (const std::invalid_argument& fault) {
    return warning(fmt::format("they record nothing, because of {}", fault.what()),
                   "correct the file");
  }

  const auto installed = std::chrono::floor<Duration>(
      std::chrono::file_clock::to_sys(last_write_time(top / host.hooks_file)));
  const auto last = last_session_of(host, log, top);
  if (last && *last >= installed)
    return {.check = name,
            .detail = fmt::format("they recorded a session at {} UTC", format_time(*last))};
  return warning(
      fmt::format("they are installed, but have not fired since {} was written at {} UTC",
                  host.hooks_file, format_time(installed)),
      fmt::format("start {} here and send a prompt. If you have, see that its settings do not turn "
                  "hooks off, and that it trusts this project. {}",
                  host.name, host.advice));
}

}  // namespace

std::vector<Finding> check_hooks(const eventlog::Log* log) {
  const auto here = std::filesystem::current_path();
  const auto top = git::top_of(here).value_or(here);
  std::vector<Finding> findings;
  for (const auto& host : hosts::all()) {
    const auto file = top / host.hooks_file;
    std::error_code absent;
    if (!is_regular_file(file, absent)) continue;
    const auto hooks = read_file(file, limits::host_file_bytes);
    if (hooks.find(" hook --json") != std::string::npos || file.stem() == "meshledger")
      findings.push_back(check_hooks_of(host, hooks, log, top));
  }
  return findings;
}

}  // namespace meshledger::cli::diagnostics
