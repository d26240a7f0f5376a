#include "runtime/repository.hpp"

#include <climits>

#include <boost/algorithm/string/trim.hpp>

namespace meshledger::runtime {
namespace {

namespace fs = std::filesystem;

/// Where a file that holds `prefix` and a path points.
Path target_of(const Path& file, std::string_view prefix) {
  auto line = boost::trim_copy(read_file(file, PATH_MAX));
  if (line.starts_with(prefix)) line.erase(0, prefix.size());
  return fs::weakly_canonical(file.parent_path() / line);
}

Path common_folder_of(const Path& dot_git) {
  const auto own =
      fs::is_directory(dot_git) ? fs::canonical(dot_git) : target_of(dot_git, "gitdir: ");
  return fs::exists(own / "commondir") ? target_of(own / "commondir", "") : own;
}

}  // namespace

std::optional<Repository> repository_of(const Path& directory) {
  for (auto folder = fs::canonical(directory);; folder = folder.parent_path()) {
    if (fs::exists(folder / ".git")) {
      const auto common = common_folder_of(folder / ".git");
      return Repository{(common.filename() == ".git" ? common.parent_path() : common).string()};
    }
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

}  // namespace meshledger::runtime
