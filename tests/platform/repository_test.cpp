#include "platform/git/repository.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::git {

TEST_CASE("An empty .git, as a sandbox leaves one, is no repository") {
  const TemporaryFolder folder;
  const auto top = canonical(folder.path());
  const auto inner = top / "a/b";
  create_directories(top / ".git");
  write_file(top / ".git/HEAD", "ref: refs/heads/main\n");
  create_directories(inner / ".git");
  write_file(top / "a/.git", "");

  CHECK(git::top_of(inner) == top);
  CHECK(git::main_worktree_of(inner) == top);

  write_file(top / "a/.git", "gitdir: ../.git\n");
  CHECK(git::top_of(inner) == top / "a");
  CHECK(git::main_worktree_of(inner) == top);
}

}  // namespace meshledger::git
