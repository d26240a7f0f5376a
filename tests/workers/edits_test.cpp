#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"
#include "workers/sessions/line_diff.hpp"
#include "workers/sessions/shell_command.hpp"
#include "workers/sessions/tool_call.hpp"

namespace meshledger::testing {
namespace {

std::multiset<Fingerprint> lines_kept(const Fingerprints& lines,
                                      const std::vector<bool>& is_changed) {
  std::multiset<Fingerprint> kept;
  for (std::size_t place = 0; place < lines.size(); ++place) {
    if (!is_changed[place]) kept.insert(lines[place]);
  }
  return kept;
}

TEST_CASE(
    "a diff keeps the same lines on both sides, and finds just the new ones among unique lines") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    const bool has_repeats = seed % 2 == 0;
    Fingerprints before;
    Fingerprints after;
    std::vector<bool> is_new;
    for (Fingerprint next = 0; next < 60; ++next) {
      const auto line = has_repeats ? static_cast<Fingerprint>(random() % 12) : next;
      const auto fate = random() % 5;
      if (fate != 0) before.push_back(line);
      if (fate == 1) continue;
      after.push_back(line);
      is_new.push_back(fate == 0);
    }
    const auto diff = workers::LineDiff::between(before, after);
    CHECK(lines_kept(before, diff.is_removed) == lines_kept(after, diff.is_added));
    if (!has_repeats) CHECK(diff.is_added == is_new);
  }
}

TEST_CASE("a patch names each file that it adds, changes, moves or deletes") {
  const auto* patch =
      "*** Begin Patch\n*** Update File: a b.c\n*** Move to: c.c\n@@\n-old\n+new\n"
      "*** Delete File: d.c\r\n*** Add File: e.c\n+*** Add File: text\n*** End Patch";
  for (const auto* key : {"command", "patchText"}) {
    const auto call = workers::ToolCall::of("apply_patch", object_of({{key, patch}}));
    CHECK(call.paths == Names{"a b.c", "c.c", "d.c", "e.c"});
    CHECK(call.texts == Names{"new\n*** Add File: text\n"});
  }
}

TEST_CASE("a command is taken to write unless all its programs are known to only read") {
  for (const auto* command :
       {"ls -l src 2>&1 | head", "cd a && git diff --stat", "/bin/bash -lc 'cat a.c'"})
    CHECK_FALSE(workers::may_write(command));
  for (const auto* command : {"cat a > b", "echo $(make)", "ls | xargs rm", "cat script | sh",
                              "sed -n 1p a", "git diff --output=a", "git pull", "./run"})
    CHECK(workers::may_write(command));
}

TEST_CASE("a command brings text in if it may write what the agent did not") {
  for (const auto* command :
       {"git stash pop", "make && git -C sub checkout other -- a.c", "/bin/bash -lc 'cp a b'",
        "cat > a <<'END'\nx\nEND\nA=1 patch -p1 < fix", "(cd a; curl -O $url)"})
    CHECK(workers::brings_text_in(command));
  for (const auto* command :
       {"", "sed -i s/a/b/ merge.c", "git checkout -b new && echo cp > a",
        "git commit -am 'merge the two'", "cat <<-END > build.sh\ncp a b\nEND"})
    CHECK_FALSE(workers::brings_text_in(command));
}

}  // namespace
}  // namespace meshledger::testing
