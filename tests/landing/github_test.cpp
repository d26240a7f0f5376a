#include "landing/remote/github.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using landing::GitHubError;
using landing::PullRequestAddress;
using landing::PullRequestState;

TEST_CASE("the address of a pull request names its host, its repository and its number") {
  const auto address = PullRequestAddress::parse("https://git.example.com/a-team/b.js/pull/71");
  CHECK(address.host == "git.example.com");
  CHECK(address.repository == "a-team/b.js");
  CHECK(address.number == "71");
}

TEST_CASE("nothing else that gh prints is taken for the address of a pull request") {
  for (const auto* text :
       {"", "Creating pull request", "https://example.com/a/b/pull/",
        "ftp://example.com/a/b/pull/1", "https://example.com/a/b/issues/1",
        "https://example.com/a/../pull/1", "https://example.com/a/b/pull/1/files",
        "https://example.com/a/b/pull/1\x1b[2J", "https://user:secret@example.com/a/b/pull/1"})
    CHECK_THROWS_AS(PullRequestAddress::parse(text), GitHubError);
}

TEST_CASE("only a merged pull request has a commit, and only by its id") {
  const auto open = PullRequestState::parse(R"({"state":"OPEN","mergeCommit":{"oid":"ab"}})");
  CHECK(open.status == PullRequestState::Status::open);
  CHECK_FALSE(open.merged_as);
  CHECK(PullRequestState::parse(R"({"state":"MERGED","mergeCommit":{"oid":"ab"}})").merged_as ==
        "ab");
  for (const auto* text :
       {"", "[]", R"({"state":"DRAFT"})", R"({"state":"MERGED","mergeCommit":{"oid":"main"}})"})
    CHECK_THROWS_AS(PullRequestState::parse(text), GitHubError);
}

}  // namespace
}  // namespace meshledger::testing
