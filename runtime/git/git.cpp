#include "runtime/git/git.hpp"

#include <sstream>
#include <stdexcept>

#include <boost/algorithm/string/trim.hpp>
#include <unistd.h>

namespace meshledger::runtime {
namespace {

struct GitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Path git_in(const Environment& environment) {
  if (auto program = environment.locate("git")) return *std::move(program);
  throw std::runtime_error{"git is not on PATH; install it"};
}

}  // namespace

Git::Git(Path directory, Environment environment, Runner run)
    : directory_{std::move(directory)},
      environment_{std::move(environment)},
      program_{git_in(environment_)},
      run_{std::move(run)} {
  untie_from_repository(environment_);
}

std::string Git::operator()(const Words& arguments) const {
  auto text = content_of(output_of(arguments));
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

Descriptor Git::output_of(const Words& arguments) const {
  const auto input = memory_file();
  auto output = memory_file();
  const auto errors = memory_file();
  Invocation git{.program = program_,
                 .arguments = {"-C", directory_.string(), "--literal-pathspecs", "-c",
                               "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c",
                               "maintenance.auto=false", "-c", "core.quotePath=true", "-c",
                               "diff.suppressBlankEmpty=false"},
                 .environment = environment_,
                 .descriptors = {input.number(), output.number(), errors.number()}};
  git.arguments.insert(git.arguments.end(), arguments.begin(), arguments.end());
  if (run_(git) != 0) {
    throw GitError{
        fmt::format("git {} failed: {}", arguments.front(), boost::trim_copy(content_of(errors)))};
  }
  lseek(output.number(), 0, SEEK_SET);
  return output;
}

std::optional<std::string> Git::ask(const Words& arguments) const {
  try {
    return (*this)(arguments);
  } catch (const GitError&) {
    return std::nullopt;
  }
}

Git::Words Git::paths(const Words& arguments) const {
  Words paths;
  std::istringstream list{(*this)(arguments)};
  for (std::string path; std::getline(list, path, '\0');) paths.push_back(path);
  return paths;
}

void untie_from_repository(Environment& environment) {
  environment.erase({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"});
}

}  // namespace meshledger::runtime
