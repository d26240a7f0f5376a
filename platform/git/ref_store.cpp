#include "platform/git/ref_store.hpp"

#include <sstream>

#include <fmt/ranges.h>

#include "platform/git/checkout.hpp"

namespace meshledger::git {
namespace {

/// What `git cat-file` says of one name.
struct ObjectHeader {
  std::string id;
  std::string type;
  std::size_t size = 0;

  explicit ObjectHeader(const std::string& line) { std::istringstream{line} >> id >> type >> size; }
};

}  // namespace

RefStore::RefStore(const Path& directory, Environment environment)
    : git_{absolute(directory), std::move(environment), run_to_end} {}

RefStore::Tips RefStore::list(const std::string& prefix) const {
  std::istringstream lines{git_({"for-each-ref", "--format=%(refname) %(objectname)", prefix})};
  Tips tips;
  for (std::string ref, object; lines >> ref >> object;) tips.emplace(ref, object);
  return tips;
}

std::optional<std::string> RefStore::tip_of(const std::string& ref) const {
  const auto tips = list(ref);
  return tips.contains(ref) ? std::optional{tips.at(ref)} : std::nullopt;
}

std::optional<std::string> RefStore::read(const std::string& object, const std::string& path,
                                          std::size_t most_bytes) const {
  return read({object + ':' + path}, most_bytes).front();
}

std::vector<std::optional<std::string>> RefStore::read(const Git::Words& names,
                                                       std::size_t most_bytes) const {
  std::vector<std::optional<std::string>> files;
  if (names.empty()) return files;
  std::string wanted;
  auto room = most_bytes_at_once;
  const auto asked = fmt::format("{}\n", fmt::join(names, "\n"));
  for (const auto& line : lines_in(git_.reading(asked)({"cat-file", "--batch-check"}))) {
    const ObjectHeader header{line};
    auto& file = files.emplace_back();
    if (header.type != "blob" || header.size > std::min(most_bytes, room)) continue;
    room -= header.size;
    file.emplace(header.size, '\0');
    wanted += header.id + '\n';
  }
  if (wanted.empty()) return files;

  // With an empty format, each file comes between two line breaks.
  const auto contents = content_of(git_.reading(wanted).output_of({"cat-file", "--batch="}));
  for (std::size_t offset = 1; auto& file : files) {
    if (file) offset += contents.copy(file->data(), file->size(), offset) + 2;
  }
  return files;
}

CommitId RefStore::write(const Files& files, const std::optional<CommitId>& parent) const {
  // A branch that ends up reset to nothing is never created.
  constexpr std::string_view branch = "refs/meshledger-import";
  auto stream = fmt::format(
      "commit {}\nmark :1\ncommitter meshledger <meshledger@meshledger.invalid> 1 +0000\n"
      "data 11\nmeshledger\n{}",
      branch, parent ? "from " + *parent + '\n' : "");
  for (const auto& [path, content] : files)
    stream += fmt::format("M 100644 inline {}\ndata {}\n{}\n", path, content.size(), content);
  stream += fmt::format("\nget-mark :1\nreset {}\n", branch);
  return git_.reading(std::move(stream))({"fast-import", "--quiet"});
}

void RefStore::set(const std::string& ref, const std::string& object) const {
  git_({"update-ref", ref, object});
}

}  // namespace meshledger::git
