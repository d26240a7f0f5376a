// A repository's mark lies in its git folder. The ledger's folder keeps a copy of it under its
// name, which shows that the name is taken, and where its owner went.

#include "workers/repositories/repository_names.hpp"

#include <climits>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>

#include "mesh/core/aliases.hpp"

namespace meshledger::workers {
namespace {

struct RepositoryMark {
  /// Random, so that two repositories that have lain at one path differ.
  std::string id;
  std::string name;
  /// Where it was last seen.
  std::string git_folder;
  /// The name is another repository's, which a person said that this one is.
  bool is_declared = false;

  bool operator==(const RepositoryMark&) const = default;

  static Path file_in(const Path& git_folder) { return git_folder / "meshledger/mark"; }

  /// Nothing if the file is not there, or is no mark.
  static std::optional<RepositoryMark> read(const Path& file) try {
    std::istringstream fields{read_file(file, std::size_t{3} * PATH_MAX)};
    RepositoryMark mark;
    std::string origin;
    for (auto* field : {&mark.id, &mark.name, &mark.git_folder, &origin}) {
      if (!std::getline(fields, *field, '\0')) return std::nullopt;
    }
    mark.is_declared = origin == "declared";
    return mark;
  } catch (const std::system_error&) {
    return std::nullopt;
  }

  void write(const Path& file) const {
    if (read(file) == *this) return;
    const Replacement replacement{file};
    write_file(replacement.path(), fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', id, name,
                                               git_folder, is_declared ? "declared" : "own"));
    replacement.commit();
  }
};

class RepositoryRegister {
 public:
  explicit RepositoryRegister(const eventlog::Log& log)
      : log_{log}, folder_{log.folder() / "repositories"} {}

  std::optional<RepositoryMark> owner_of(const std::string& name) const {
    return RepositoryMark::read(file_of(name));
  }

  std::vector<Path> git_folders() const {
    std::vector<Path> folders;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator{folder_, absent}) {
      const auto mark = RepositoryMark::read(entry.path());
      if (mark && is_directory(Path{mark->git_folder}, absent))
        folders.emplace_back(mark->git_folder);
    }
    return folders;
  }

  /// The mark of the repository, which is made or renewed if need be.
  RepositoryMark mark_of(const Path& git_folder, const Path& main_worktree) const {
    auto mark = RepositoryMark::read(RepositoryMark::file_in(git_folder));
    if (mark && mark->git_folder == git_folder &&
        (mark->is_declared || owner_of(mark->name) == mark))
      return *mark;
    try {
      const auto home = RepositoryMark::file_in(git_folder).parent_path();
      create_directory(home);
      const FileLock one_writer{Descriptor::open(home, O_RDONLY | O_DIRECTORY),
                                FileLock::Mode::exclusive};
      auto renewed = renew(git_folder, main_worktree);
      keep(renewed);
      return renewed;
    } catch (const std::system_error&) {
      // Where nothing can be written, a repository without a mark is known by its path alone.
      mark = RepositoryMark::read(RepositoryMark::file_in(git_folder));
      if (mark && !is_copy(*mark, git_folder)) return *mark;
      return {.id = fresh_uuid(),
              .name = main_worktree.string() + (owner_of(main_worktree) ? "#unmarked" : ""),
              .git_folder = git_folder};
    }
  }

  void keep(const RepositoryMark& mark) const {
    mark.write(RepositoryMark::file_in(mark.git_folder));
    create_private_folder(folder_);
    const auto owner = owner_of(mark.name);
    if (!mark.is_declared || !owner || owner->id == mark.id) mark.write(file_of(mark.name));
  }

 private:
  Path file_of(const std::string& name) const { return folder_ / sha256({name}).hex(); }

  RepositoryMark renew(const Path& git_folder, const Path& main_worktree) const {
    const auto found = RepositoryMark::read(RepositoryMark::file_in(git_folder));
    const bool is_new = !found || is_copy(*found, git_folder);
    auto mark = is_new ? RepositoryMark{.id = fresh_uuid(), .name = main_worktree, .git_folder = ""}
                       : *found;
    mark.git_folder = git_folder;
    const auto owner = owner_of(mark.name);
    const bool is_taken = is_new ? owner || may_be_another_hosts(mark.name)
                                 : owner && owner->id != mark.id && !owner->is_declared;
    if (is_taken && !mark.is_declared) mark.name += fmt::format("#{}", short_form(mark.id));
    return mark;
  }

  /// A folder that has moved leaves nothing behind, so this one is a copy if its mark is still in a
  /// place where the repository was seen.
  bool is_copy(const RepositoryMark& mark, const Path& git_folder) const {
    const auto is_also_in = [&](const Path& other) {
      const auto twin = RepositoryMark::read(RepositoryMark::file_in(other));
      std::error_code absent;
      return twin && twin->id == mark.id && !equivalent(other, git_folder, absent);
    };
    const auto owner = owner_of(mark.name);
    return is_also_in(mark.git_folder) || (owner && is_also_in(owner->git_folder));
  }

  /// Hosts do not see each other's registers. But format 1 knew a repository by its path on every
  /// host, and the clones that were one then stay so.
  bool may_be_another_hosts(const std::string& path) const {
    if (!log_.binding()) return false;
    const auto first = mesh::first_event_in(mesh::History{log_.read()}, Repository{path});
    return !first || first->version > 1;
  }

  const eventlog::Log& log_;
  Path folder_;
};

std::optional<RepositoryMark> mark_around(const eventlog::Log& log, const Path& directory) {
  const auto git_folder = git::git_folder_of(directory);
  if (!git_folder) return std::nullopt;
  return RepositoryRegister{log}.mark_of(*git_folder, git::main_worktree_for(*git_folder));
}

}  // namespace

std::optional<Repository> repository_of(const eventlog::Log& log, const Path& directory) {
  const auto mark = mark_around(log, directory);
  return mark ? std::optional{Repository{mark->name}} : std::nullopt;
}

Path folder_of(const eventlog::Log& log, const Repository& repository) {
  const auto owner = RepositoryRegister{log}.owner_of(repository.str());
  return owner ? git::main_worktree_for(owner->git_folder) : Path{repository.str()};
}

std::vector<Path> known_folders(const eventlog::Log& log) {
  auto folders = RepositoryRegister{log}.git_folders();
  std::ranges::transform(folders, folders.begin(), git::main_worktree_for);
  std::ranges::sort(folders);
  return folders;
}

void declare_same(const eventlog::Log& log, const Path& directory, const Repository& name) {
  const RepositoryRegister known{log};
  auto mark = mark_around(log, directory);
  if (!mark) throw std::invalid_argument{directory.string() + " is not in a git repository"};
  const auto owner = known.owner_of(name.str());
  if (!owner && !mesh::first_event_in(mesh::History{log.read()}, name)) {
    throw std::invalid_argument{fmt::format(
        "the ledger knows no repository {}; `meshledger repository` in the other clone prints its "
        "name. If that clone is on another machine, join a fleet there first",
        name)};
  }
  mark->name = name.str();
  mark->is_declared = !owner || owner->id != mark->id || owner->is_declared;
  known.keep(*mark);
}

}  // namespace meshledger::workers
