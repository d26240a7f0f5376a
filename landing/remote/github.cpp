#include "landing/remote/github.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <unistd.h>

#include "platform/formats/json/json.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::landing {
namespace {

[[noreturn]] void reject_answer(std::string_view answer, std::string_view expected) {
  throw GitHubError{
      fmt::format("gh printed '{}' in place of {}; check that `gh pr list` works here",
                  printable(cut(answer, limits::subject_characters)), expected)};
}

bool is_url_word(const std::string& word) {
  return !word.empty() && word != "." && word != ".." &&
         boost::all(word, boost::is_alnum(std::locale::classic()) || boost::is_any_of("._-"));
}

Environment for_gh(Environment environment) {
  git::untie_from_repository(environment);
  environment.erase({"GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"});
  for (const auto* name : {"GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER", "NO_COLOR"})
    environment.set(name, "1");
  return environment;
}

/// Among several remotes gh prefers `upstream`, which lacks the branch. With only one it is left to
/// itself, since it then follows the aliases in ssh's configuration too.
std::optional<std::string> repository_behind(const std::string& remote, const git::Git& git) {
  if (git::lines_in(git({"remote"})).size() < 2) return std::nullopt;
  auto url = git({"ls-remote", "--get-url", "--end-of-options", remote});
  // A token in the address must not show in the list of processes.
  const auto host = url.find("://");
  if (const auto at = url.rfind('@');
      host != std::string::npos && at != std::string::npos && at > host)
    url.replace(host, at + 1 - host, "://");
  return url;
}

/// Up to one byte more than the limit, which is enough to be refused.
std::string start_of_output(const Descriptor& file) {
  lseek(file.number(), 0, SEEK_SET);
  std::string text;
  while (text.size() <= limits::gh_output_bytes && file.read_into(text) > 0) {
  }
  return text;
}

}  // namespace

PullRequestAddress PullRequestAddress::parse(std::string_view url) {
  constexpr std::size_t parts_of_address = 7;
  std::vector<std::string> parts;
  boost::split(parts, url, boost::is_any_of("/"));
  if (parts.size() != parts_of_address || (parts[0] != "https:" && parts[0] != "http:") ||
      !parts[1].empty() || !std::all_of(parts.begin() + 2, parts.end(), is_url_word) ||
      parts[5] != "pull" || !boost::all(parts[6], boost::is_from_range('0', '9')))
    reject_answer(url, "the address of a pull request");
  return {.url = std::string{url},
          .host = parts[2],
          .repository = fmt::format("{}/{}", parts[3], parts[4]),
          .number = parts[6]};
}

PullRequestState PullRequestState::parse(std::string_view json) {
  if (const auto answer = parse_json(json)) {
    const auto state = text_in(member_of(*answer, "state"));
    if (state == "OPEN") return {.status = Status::open};
    if (state == "CLOSED") return {.status = Status::closed};
    const auto commit = text_in(member_at(*answer, {"mergeCommit", "oid"}));
    if (state == "MERGED" && commit.empty()) return {.status = Status::merged};
    if (state == "MERGED" && boost::all(commit, boost::is_xdigit(std::locale::classic())))
      return {.status = Status::merged, .merged_as = std::string{commit}};
  }
  reject_answer(json, "the state of a pull request");
}

GitHub::GitHub(Path directory, Environment environment, const std::string& remote)
    : directory_{std::move(directory)},
      environment_{for_gh(std::move(environment))},
      repository_{environment_.find("GH_REPO")} {
  if (!repository_) repository_ = repository_behind(remote, {directory_, environment_, run_to_end});
}

std::optional<PullRequestAddress> GitHub::find(const std::string& head,
                                               const std::string& base) const {
  const auto output = run(in_repository({"pr", "list", "--state=open", "--head=" + head,
                                         "--base=" + base, "--json=url,isCrossRepository"}));
  const auto listed = parse_json(output);
  if (!listed || !listed->is_array()) reject_answer(output, "a list of pull requests");
  for (const auto& entry : items_in(*listed)) {
    // Anyone's fork can have a branch of the same name.
    if (boolean_in(member_of(entry, "isCrossRepository")) == false)
      return PullRequestAddress::parse(text_in(member_of(entry, "url")));
  }
  return std::nullopt;
}

PullRequestAddress GitHub::open(const std::string& head, const std::string& base,
                                const PullRequestText& text) const {
  return PullRequestAddress::parse(
      trimmed(run(in_repository({"pr", "create", "--head=" + head, "--base=" + base,
                                 "--title=" + text.title, "--body-file=-"}),
                  text.body)));
}

/// Before 2.82.1, `gh pr edit` asks for classic projects, which GitHub now answers with an error.
void GitHub::update(const PullRequestAddress& address, const PullRequestText& text) const {
  run({"api", "--silent", "--hostname=" + address.host, "--method=PATCH", "--input=-",
       fmt::format("repos/{}/pulls/{}", address.repository, address.number)},
      to_text(object_of({{"title", text.title}, {"body", text.body}})));
}

PullRequestState GitHub::state_of(const PullRequestAddress& address) const {
  return PullRequestState::parse(run({"pr", "view", "--json=state,mergeCommit", address.url}));
}

std::vector<std::string> GitHub::in_repository(std::vector<std::string> arguments) const {
  if (repository_) arguments.push_back("--repo=" + *repository_);
  return arguments;
}

std::string GitHub::run(std::vector<std::string> arguments, std::string_view input) const {
  const auto program = environment_.locate("gh");
  if (!program)
    throw GitHubError{"gh is not on PATH; install GitHub's CLI, and run `gh auth login`"};
  const auto given = memory_file(input);
  const auto output = memory_file();
  const auto errors = memory_file();
  const int status = run_within(
      limits::gh_call, {.program = *program,
                        .arguments = std::move(arguments),
                        .environment = environment_,
                        .directory = directory_,
                        .descriptors = {given.number(), output.number(), errors.number()}});
  if (status != 0) {
    const auto words = trimmed(start_of(start_of_output(errors), limits::remark_bytes));
    throw GitHubError{"gh failed: " + (words.empty() ? "it " + describe_exit(status)
                                                     : workers::without_credentials(words))};
  }
  auto text = start_of_output(output);
  if (text.size() > limits::gh_output_bytes) reject_answer(text, "a short answer");
  return text;
}

}  // namespace meshledger::landing
