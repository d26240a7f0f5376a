#include "landing/judging/commit_writer.hpp"

#include <span>
#include <sstream>

#include <boost/algorithm/string.hpp>

#include "platform/git/checkout.hpp"
#include "schema/names.hpp"

namespace meshledger::landing {
namespace {

void sign_as(const std::string& role, const CommitWriter::Author& person,
             Environment& environment) {
  environment.set(role + "_NAME", person.name);
  environment.set(role + "_EMAIL", person.address);
  if (!person.date.empty()) environment.set(role + "_DATE", person.date);
}

}  // namespace

CommitWriter::CommitWriter(Path directory, Environment environment)
    : directory_{std::move(directory)},
      environment_{std::move(environment)},
      git_{directory_, environment_, run_to_end} {}

CommitWriter::Merge CommitWriter::merge(const git::CommitId& ours,
                                        const git::CommitId& theirs) const {
  // A merge driver that the user has set for all repositories would hide a conflict.
  std::istringstream fields{
      git_.answer({"-c", "core.attributesFile=/dev/null", "merge-tree", "--write-tree",
                   "--name-only", "--no-messages", "-z", ours, theirs})
          .output};
  Merge merge;
  std::getline(fields, merge.tree, '\0');
  for (std::string path; std::getline(fields, path, '\0') && !path.empty();)
    merge.conflicts.push_back(path);
  return merge;
}

/// Before 2.40 git takes no merge base, so it is given a commit that shares just the right one.
CommitWriter::Merge CommitWriter::pick(const std::string& tree, const Original& commit) const {
  return merge(scratch_commit(tree, commit.parents, "Pick", Time{}), commit.id);
}

std::string CommitWriter::tree_of(const git::CommitId& commit) const {
  return git_({"rev-parse", "--verify", commit + "^{tree}"});
}

std::string CommitWriter::with_paths_from(const git::CommitId& source, const git::Git::Words& paths,
                                          const git::CommitId& commit) const {
  const TemporaryFolder folder;
  auto git = git_;
  git.use_index(folder.path() / "index");
  git({"read-tree", "--no-sparse-checkout", commit});
  git.with_paths({"reset", "--quiet", "--no-refresh", source}, paths);
  return git({"write-tree"});
}

std::vector<CommitWriter::Original> CommitWriter::commits_between(
    const git::CommitId& onto, const git::CommitId& source) const {
  constexpr std::size_t fields_per_commit = 6;
  const auto fields =
      git_.paths({"rev-list", "--reverse", "--topo-order", "--no-commit-header",
                  "--format=%H%x00%P%x00%an%x00%ae%x00%aI%x00%B%x00", source, '^' + onto, "--"});
  std::vector<Original> commits;
  for (auto rest = std::span{fields}; rest.size() >= fields_per_commit;
       rest = rest.subspan(fields_per_commit)) {
    git::CommitIds parents;
    if (!rest[1].empty()) boost::split(parents, rest[1], boost::is_space());
    commits.push_back({.id = boost::trim_copy(rest[0]),
                       .parents = std::move(parents),
                       .author = {.name = rest[2], .address = rest[3], .date = rest[4]},
                       .message = rest[5]});
  }
  return commits;
}

git::CommitId CommitWriter::commit(const std::string& tree, const git::CommitIds& parents,
                                   const std::string& message,
                                   const std::optional<Author>& author) const {
  auto environment = environment_;
  if (author) sign_as("GIT_AUTHOR", *author, environment);
  // Unlike `git commit`, commit-tree does not look at this setting.
  const auto* signing = is_set("commit.gpgSign") ? "--gpg-sign" : "--no-gpg-sign";
  return commit_tree(environment, {signing, "-m", message}, tree, parents);
}

git::CommitId CommitWriter::scratch_commit(const std::string& tree, const git::CommitIds& parents,
                                           const std::string& message, Time time) const {
  const Author program{.name = "meshledger",
                       .address = fmt::format("lander{}", agent_mail_domain),
                       .date = fmt::format("@{} +0000", to_seconds(time))};
  auto environment = environment_;
  for (const auto* role : {"GIT_AUTHOR", "GIT_COMMITTER"}) sign_as(role, program, environment);
  return commit_tree(environment, {"--no-gpg-sign", "-m", message}, tree, parents);
}

git::CommitId CommitWriter::commit_tree(const Environment& environment, git::Git::Words options,
                                        const std::string& tree,
                                        const git::CommitIds& parents) const {
  for (const auto& parent : parents) options.insert(options.end(), {"-p", parent});
  return git::Git{directory_, environment,
                  run_to_end}(git::concatenated({{"commit-tree"}, options, {tree}}));
}

std::string CommitWriter::committer() const {
  const auto identity = git_({"var", "GIT_COMMITTER_IDENT"});
  return identity.substr(0, identity.rfind('>') + 1);
}

bool CommitWriter::is_set(const std::string& setting) const {
  return git_.ask({"config", "--type=bool", "--get", setting}) == "true";
}

}  // namespace meshledger::landing
