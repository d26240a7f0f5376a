#include "workers/permissions/coverage.hpp"

#include <algorithm>
#include <array>

namespace meshledger::workers {
namespace {

/// Where a write to `path` would end up. Nothing if that is not sure: a link to nowhere would have
/// the file created at its target, and agents differ on `~`, on URLs and on `..` after a link.
std::optional<Path> destination_of(const Path& path, const Path& directory) {
  const auto& name = path.native();
  if (name.starts_with('~') || name.find("://") != std::string::npos ||
      name.find('\0') != std::string::npos)
    return std::nullopt;
  std::error_code fault;
  auto real = weakly_canonical(directory / path, fault);
  if (fault || real != weakly_canonical((directory / path).lexically_normal(), fault))
    return std::nullopt;
  for (auto part = real; part.has_relative_path(); part = part.parent_path()) {
    if (is_symlink(part, fault)) return std::nullopt;
  }
  return real;
}

/// What git or an agent's host would run, or take its rules from. Gemini CLI loads `.env` into its
/// own environment.
bool is_configuration(const Path& relative) {
  constexpr auto names =
      std::to_array<std::string_view>({".git", ".gemini", ".env", ".claude", ".mcp.json", ".codex",
                                       ".opencode", "opencode.json", "opencode.jsonc", ".cursor"});
  return std::ranges::any_of(
      relative, [&](const Path& part) { return std::ranges::count(names, part.native()) > 0; });
}

}  // namespace

Coverage coverage_of(const PermissionRequest& request, const Confines& confines) {
  using enum PermissionRequest::Kind;
  const auto may_touch = [&](const Path& path) {
    const auto file = destination_of(path, confines.directory);
    if (!file) return false;
    if (is_within(*file, confines.outbox)) return true;
    if (!is_within(*file, confines.directory)) return false;
    return request.kind == read || (confines.access == FileAccess::write &&
                                    !is_configuration(relative(*file, confines.directory)));
  };
  const bool is_on_files = request.kind == read || request.kind == edit;
  if (request.kind == harmless ||
      (is_on_files && !request.paths.empty() && std::ranges::all_of(request.paths, may_touch)))
    return Coverage::allowed;
  const bool may_write = request.kind == edit || request.kind == command;
  return may_write && confines.access == FileAccess::read ? Coverage::forbidden
                                                          : Coverage::uncovered;
}

}  // namespace meshledger::workers
