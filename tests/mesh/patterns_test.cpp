#include <random>

#include <fnmatch.h>

#include "mesh/claims/pattern.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace mesh::patterns;
using Pairs = std::vector<std::pair<std::string, std::string>>;

bool overlap(const std::string& one, const std::string& other) {
  return Pattern{one}.overlaps(Pattern{other});
}

bool covers(const std::string& pattern, const std::string& file) {
  return Pattern{pattern}.covers(Pattern::of_file(file));
}

TEST_CASE("patterns overlap when some file could be covered by both") {
  for (const auto& [one, other] : Pairs{{"a.c", "a.c"},
                                        {"src", "src/a/b.c"},
                                        {"src", "src/*.c"},
                                        {"src/**", "src/a/b.c"},
                                        {"src/*", "src/a/b.c"},
                                        {"packages/*", "packages/ui/**"},
                                        {"**/node_modules", "node_modules/a"},
                                        {"**", "a"},
                                        {"src/*.c", "src/main.*"},
                                        {"**/*.c", "main.c"},
                                        {"**/test/*", "src/**/a.c"},
                                        {"src/**.ts", "src/a/b.ts"},
                                        {"[a-c].h", "[c-e].h"},
                                        {"[!a].h", "?.h"},
                                        {"app/[id]/page.tsx", "app/**"},
                                        {"app/[id]", "app/[id]/page.tsx"},
                                        {"?.md", "文.md"}}) {
    CAPTURE(one, other);
    CHECK(overlap(one, other));
    CHECK(overlap(other, one));
  }
}

TEST_CASE("patterns that no file could share do not overlap") {
  for (const auto& [one, other] : Pairs{{"a.c", "a.cpp"},
                                        {"src", "src2/a.c"},
                                        {"src/**", "srcs/a"},
                                        {"*.md", "docs/a.md"},
                                        {"**/*.md", "**/*.cpp"},
                                        {"**/*.md", "src/main.cpp"},
                                        {"**/a.c", "ba.c"},
                                        {"src/*.ts", "src/**/*.css"},
                                        {"[a-c].h", "[d-e].h"},
                                        {"[!a].h", "a.h"},
                                        {"[a-m]*", "[!a-m]*"},
                                        {"a?b", "a/b"},
                                        {"a[", "ab"},
                                        {"app/[id]/page.tsx", "app/[productId]/page.tsx"},
                                        {"app/[...slug]/a", "app/[lang]/a"},
                                        {"app/[id]/page.tsx", "app/[slug]/page.tsx"}}) {
    CAPTURE(one, other);
    CHECK_FALSE(overlap(one, other));
    CHECK_FALSE(overlap(other, one));
  }
}

TEST_CASE("a file's own name is never read as a glob") {
  CHECK(covers("app/[id]/page.tsx", "app/[id]/page.tsx"));
  CHECK(covers("packages/*", "packages/u*/a.c"));
  CHECK_FALSE(covers("a.c", "*.c"));
  CHECK_FALSE(covers("app/i/page.tsx", "app/[id]/page.tsx"));
}

TEST_CASE("random globs match as fnmatch does, and overlap exactly when a name matches both") {
  const Names pieces{"a", "b", "?", "*a", "b*b", "[ab]", "[!a]"};
  Names names{""};
  for (std::size_t next = 0; names[next].size() < 8; ++next) {
    for (const auto* letter : {"a", "b"}) names.push_back(names[next] + letter);
  }
  for (unsigned seed = 1; seed <= 150; ++seed) {
    std::mt19937 random{seed};
    const auto glob = [&] {
      return pieces[random() % pieces.size()] + pieces[random() % pieces.size()];
    };
    const auto one = glob();
    const auto other = glob();
    CAPTURE(one, other);
    bool is_shared = false;
    for (const auto& name : names) {
      const bool matches = fnmatch(one.c_str(), name.c_str(), 0) == 0;
      if (covers(one, name) != matches) FAIL(name);
      is_shared |= matches && fnmatch(other.c_str(), name.c_str(), 0) == 0;
    }
    // Two globs may also share a name with brackets in it, and `names` has none.
    if (is_shared || (one + other).find('[') == std::string::npos)
      CHECK(overlap(one, other) == is_shared);
  }
}

TEST_CASE("braces expand as in a shell, up to a limit") {
  CHECK(expand_braces("{a,b}/x.{c,h}", 9) == Names{"a/x.c", "a/x.h", "b/x.c", "b/x.h"});
  CHECK(expand_braces("{{name}}/{a", 9) == Names{"{{name}}/{a"});
  CHECK(expand_braces("a{,.bak}", 9) == Names{"a", "a.bak"});
  std::string huge;
  for (int count = 0; count < 100; ++count) huge += "{a,b}";
  CHECK_FALSE(expand_braces(huge, 200));
}

}  // namespace
}  // namespace meshledger::testing
