#include "runtime/git/repository.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::runtime {

TEST_CASE("An empty .git, as a sandbox leaves one, is no repository") {
  const TemporaryFolder folder;
  const auto top = canonical(folder.path());
  const auto inner = top / "a/b";
  create_directories(top / ".git");
  write_file(top / ".git/HEAD", "ref: refs/heads/main\n");
  create_directories(inner / ".git");
  write_file(top / "a/.git", "");

  CHECK(top_of(inner) == top);
  CHECK(main_worktree_of(inner) == top);

  write_file(top / "a/.git", "gitdir: ../.git\n");
  CHECK(top_of(inner) == top / "a");
  CHECK(main_worktree_of(inner) == top);
}

}  // namespace meshledger::runtime
