#include "workers/testing/target.hpp"

#include <sstream>
#include <stdexcept>

#include "platform/formats/terminal.hpp"
#include "platform/git/checkout.hpp"
#include "platform/git/repository.hpp"
#include "workers/worktrees/merged.hpp"

namespace meshledger::workers {
namespace {

using settings::Project;

class TargetFinder {
 public:
  TargetFinder(const Path& directory, const Environment& environment)
      : git_{absolute(directory), environment, run_to_end}, refs_{directory, environment} {}

  std::optional<Target> find() const {
    const auto main = main_branch();
    if (!main) return std::nullopt;
    auto target = at(*main);
    if (!target || !target->project) return target;
    const auto name = target->project->target.value_or(target->branch);
    if (name == target->branch) return target;

    auto named = at(refs_.as_pushed({"refs/heads/" + name}));
    if (!named) {
      throw std::invalid_argument{printable(
          fmt::format("{} on {} names the target '{}', and there is no such branch; create it, or "
                      "correct the file",
                      Project::path, target->branch, name))};
    }
    // A branch that is older than the file must not go untested for that.
    if (!named->project) named->project = target->project;
    return named;
  }

 private:
  std::optional<git::Branch> main_branch() const {
    if (auto main = refs_.main_branch()) return main;
    auto branches = git::lines_in(git_({"for-each-ref", "--format=%(refname)", "refs/heads/"}));
    std::erase_if(branches, [](const std::string& ref) {
      return git::Branch{ref}.name().starts_with(agent_branch_prefix);
    });
    if (branches.size() == 1) return git::Branch{branches.front()};

    // Nothing else says which it is, so the user's own checkout may point the way.
    const auto head = git_.id_of("main-worktree/HEAD^{commit}");
    const auto project = head ? project_at(git_, *head, "HEAD") : std::nullopt;
    if (!project || !project->target) return std::nullopt;
    return refs_.as_pushed({"refs/heads/" + *project->target});
  }

  /// The local branch of that name, or else `branch` itself.
  std::optional<Target> at(const git::Branch& branch) const {
    Target target{.branch = branch.name(), .tip = ""};
    std::istringstream found{
        git_({"for-each-ref", "--format=%(refname) %(objectname)", target.ref(), branch.ref})};
    for (std::string ref, tip; target.tip.empty() && found >> ref >> tip;) {
      target.is_local = ref == target.ref();
      if (target.is_local || ref == branch.ref) target.tip = tip;
    }
    if (target.tip.empty()) return std::nullopt;
    target.project = project_at(git_, target.tip, target.branch);
    return target;
  }

  git::Git git_;
  git::Refs refs_;
};

}  // namespace

git::CommitId Target::tip_for(const git::Commits& commits, const git::CommitId& commit) const {
  if (!is_local) return tip;
  const auto pushed = commits.refs().resolve(commits.refs().as_pushed({ref()}).ref);
  return commits.descends_from(pushed, tip) || commits.descends_from(tip, commit) ? pushed : tip;
}

std::optional<Project> project_at(const git::Git& git, const git::CommitId& commit,
                                  std::string_view branch) {
  std::istringstream entry{git({"ls-tree", "--full-tree", commit, std::string{Project::path}})};
  std::string mode;
  std::string type;
  std::string object;
  if (!(entry >> mode >> type >> object)) return std::nullopt;
  try {
    if (!mode.starts_with("100"))
      throw std::invalid_argument{"it should be a file, and not a link or a folder"};
    // One byte too many is enough to be refused.
    const auto blob = git.output_of({"cat-file", "blob", object});
    std::string yaml;
    while (yaml.size() <= limits::project_file_bytes && blob.read_into(yaml) > 0) {
    }
    return Project::parse(yaml);
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{
        fmt::format("{} on {}: {}", Project::path, printable(branch), fault.what())};
  }
}

std::optional<Target> find_target(const Path& directory, const Environment& environment) {
  return TargetFinder{directory, environment}.find();
}

Target target_of(const Path& directory, const Environment& environment) {
  if (!git::top_of(directory))
    throw std::invalid_argument{directory.string() + " is not in a git repository"};
  if (auto target = find_target(directory, environment)) return *std::move(target);
  throw std::invalid_argument{
      fmt::format("it is not clear which branch is the repository's main one; commit a {} that "
                  "names it, as in `target: main`",
                  Project::path)};
}

std::string explain_missing_tests(const Target& target, const Path& directory) {
  const auto branch = printable(target.branch);
  if (target.project)
    return fmt::format("{} on {} has no tests; commit some there, under `tests:`", Project::path,
                       branch);
  auto file = git::top_of(directory).value_or(directory) / Project::path;
  if (exists(file)) {
    return fmt::format("{} is not committed on {}, and is read only from there; commit it",
                       Project::path, branch);
  }
  if (exists(file.replace_extension(".yml")))
    return fmt::format("project.yml is not read; rename it to {}, and commit it", Project::path);
  return fmt::format(
      "{} has no {} to name the tests; `meshledger init --write` proposes one for you to commit",
      branch, Project::path);
}

}  // namespace meshledger::workers
