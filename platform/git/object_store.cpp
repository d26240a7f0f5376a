#include "platform/git/object_store.hpp"

#include <iterator>
#include <sstream>

namespace meshledger::git {
namespace {

Environment without_configuration(Environment environment) {
  environment.erase({"GIT_CONFIG_PARAMETERS", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"});
  environment.set("GIT_CONFIG_NOSYSTEM", "1");
  environment.set("GIT_ATTR_NOSYSTEM", "1");
  environment.set("GIT_CONFIG_GLOBAL", "/dev/null");
  environment.set("GIT_CONFIG_COUNT", "1");
  environment.set("GIT_CONFIG_KEY_0", "core.attributesFile");
  environment.set("GIT_CONFIG_VALUE_0", "/dev/null");
  return environment;
}

}  // namespace

ObjectStore::ObjectStore(const Path& directory, const Environment& environment)
    : source_{absolute(directory), environment, run_to_end},
      folder_{std::make_unique<TemporaryFolder>()},
      git_{absolute(folder_->path()), without_configuration(environment), run_to_end} {
  std::istringstream layout{source_({"rev-parse", "--show-object-format", "--path-format=absolute",
                                     "--git-path", "objects", "--git-path", "shallow"})};
  std::string format;
  std::string objects;
  std::string shallow;
  for (auto* line : {&format, &objects, &shallow}) std::getline(layout, *line);

  git_({"init", "--quiet", "--bare", "--template=", "--object-format=" + format});
  write_file(folder_->path() / "objects/info/alternates", objects + '\n');
  if (!std::filesystem::exists(shallow)) return;
  std::istringstream commits{read_file(shallow, SIZE_MAX)};
  write_file(folder_->path() / "shallow", commits.str());
  shallow_commits_.insert(std::istream_iterator<std::string>{commits}, {});
}

template <class Result>
Result ObjectStore::run(Result (Git::*method)(const Git::Words&) const,
                        const Git::Words& arguments) const {
  try {
    return (git_.*method)(arguments);
  } catch (const GitError&) {
    // A partial clone fetches an object when a command first needs it, and only it knows how.
    if (!source_.ask({"config", "--get-regexp", R"(\.(promisor|partialclone)$)"})) throw;
    (source_.*method)(arguments);
    return (git_.*method)(arguments);
  }
}

std::string ObjectStore::operator()(const Git::Words& arguments) const {
  return run(&Git::operator(), arguments);
}

Descriptor ObjectStore::output_of(const Git::Words& arguments) const {
  return run(&Git::output_of, arguments);
}

std::optional<std::string> ObjectStore::ask(const Git::Words& arguments) const {
  return run(&Git::ask, arguments);
}

Git::Words ObjectStore::paths(const Git::Words& arguments) const {
  return run(&Git::paths, arguments);
}

bool ObjectStore::hides_parents_of(const std::string& commit) const {
  if (!shallow_commits_.contains(commit)) return false;
  const auto object = git_({"cat-file", "commit", commit});
  return object.find("\nparent ") == object.find('\n');
}

}  // namespace meshledger::git
