#include "platform/git/refs.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <sstream>

#include <fmt/ranges.h>

#include "platform/formats/bytes.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::git {
namespace {

/// Neither a ref's name nor an id has white space.
Git::Words git_names_in(const std::string& output) {
  std::istringstream list{output};
  return {std::istream_iterator<std::string>{list}, {}};
}

/// What comes before any `~1`, `^2` or `@{1}`.
std::string leading_name_of(const std::string& revision) {
  return revision.substr(0, std::min(revision.find_first_of("~^:"), revision.find("@{")));
}

[[noreturn]] void reject_revision(std::string_view revision, std::string_view fault) {
  throw std::invalid_argument{printable(fmt::format("'{}' {}", revision, fault))};
}

constexpr std::string_view names_no_commit = "names no commit in the repository";

}  // namespace

std::string Branch::name() const {
  const auto rest = ref.substr(ref.find('/', ref.find('/') + 1) + 1);
  return is_remote() ? rest.substr(rest.find('/') + 1) : rest;
}

Refs::Refs(const Path& directory, Environment environment)
    : git_{absolute(directory), std::move(environment), run_to_end} {}

CommitId Refs::resolve(const std::string& revision) const {
  std::optional<CommitId> id;
  try {
    id = git_.id_of(revision + "^{commit}");
  } catch (const GitError& fault) {
    reject_revision(revision, fmt::format("{}: {}", names_no_commit, fault.what()));
  }
  if (!id || !from_hex(*id) || revision.find('\0') != std::string::npos)
    reject_revision(revision, names_no_commit);
  if (id != revision) require_one_meaning(leading_name_of(revision));
  return *id;
}

/// Git takes the first of a name's meanings, and a tag comes before a branch or a remote's.
void Refs::require_one_meaning(const std::string& name) const {
  if (name.empty() || name == "HEAD" || name == "@") return;
  if (name.starts_with("refs/")) {
    if (existing({name}).empty()) reject_revision(name, names_no_commit);
    return;
  }
  auto meanings = existing({"refs/" + name, "refs/tags/" + name, "refs/heads/" + name,
                            "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"});
  if (meanings.empty()) return;
  if (abbreviates_a_commit(name)) meanings.emplace_back("the start of a commit's id");
  if (meanings.size() == 1 &&
      git_({"rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name}).empty())
    meanings.push_back(fmt::format("the file {} in git's folder", name));
  if (meanings.size() > 1) {
    reject_revision(name, fmt::format("is ambiguous: it may be {}; write it in full",
                                      fmt::join(meanings, " or ")));
  }
}

bool Refs::abbreviates_a_commit(const std::string& name) const {
  if (name.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) return false;
  return std::ranges::any_of(
      git_names_in(git_({"rev-parse", "--disambiguate=" + name})),
      [this](const std::string& id) { return git_({"cat-file", "-t", id}) == "commit"; });
}

std::optional<Branch> Refs::branch_named(const std::string& revision) const {
  if (revision != leading_name_of(revision)) return std::nullopt;
  Branch branch{
      revision.starts_with("refs/") && !revision.ends_with("/HEAD")
          ? revision
          : git_({"rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision})};
  if (!branch.is_remote() && !branch.ref.starts_with("refs/heads/")) return std::nullopt;
  return branch;
}

std::optional<Branch> Refs::main_branch() const {
  const auto remote = remote_prefix();
  if (const auto ref = git_.ask({"symbolic-ref", "--quiet", remote + "HEAD"});
      ref && !existing({*ref}).empty())
    return Branch{*ref};
  for (const auto& prefix : Git::Words{remote, "refs/heads/"}) {
    const auto found = existing({prefix + "main", prefix + "master"});
    if (found.size() == 1) return Branch{found.front()};
    if (!found.empty()) break;
  }
  return std::nullopt;
}

Branch Refs::as_pushed(const Branch& branch) const {
  if (branch.is_remote()) return branch;
  const auto found = existing({remote_prefix() + branch.name()});
  return found.empty() ? branch : Branch{found.front()};
}

std::vector<Move> Refs::moves_of(const Branch& branch) const {
  constexpr std::size_t fields_per_move = 3;
  const auto fields = git_.paths({"log", "--walk-reflogs", "--date=unix", "-z",
                                  "--format=%H%x00%gd%x00%gs", branch.ref, "--"});
  std::vector<Move> moves;
  for (auto rest = std::span{fields}; rest.size() >= fields_per_move;
       rest = rest.subspan(fields_per_move)) {
    const std::chrono::seconds time{std::stoll(rest[1].substr(rest[1].rfind('{') + 1))};
    if (time <= std::chrono::floor<std::chrono::seconds>(Duration{latest_milliseconds}))
      moves.push_back({.to = rest[0], .time = Time{time}, .reason = rest[2]});
  }
  return moves;
}

Git::Words Refs::existing(const Git::Words& refs) const {
  Git::Words arguments{"for-each-ref", "--format=%(refname)"};
  arguments.insert(arguments.end(), refs.begin(), refs.end());
  auto found = git_names_in(git_(arguments));
  // Git also lists the refs beneath each.
  std::erase_if(found, [&](const std::string& ref) { return std::ranges::count(refs, ref) == 0; });
  return found;
}

std::string Refs::remote_prefix() const {
  const auto remotes = git_names_in(git_({"remote"}));
  return fmt::format("refs/remotes/{}/", remotes.size() == 1 ? remotes.front() : "origin");
}

}  // namespace meshledger::git
