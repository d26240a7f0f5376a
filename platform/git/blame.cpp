#include "platform/git/blame.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/ranges.h>

namespace meshledger::git {
namespace {

/// Git puts a path with unusual bytes in quotes, with the escapes of C.
std::string unquoted_path(std::string_view text) {
  if (!text.starts_with('"')) return std::string{text.substr(0, text.find('\t'))};
  constexpr std::string_view letters = "abtnvfr";
  std::string path;
  for (std::size_t place = 1; place < text.size() && text[place] != '"'; ++place) {
    if (text[place] != '\\') {
      path += text[place];
    } else if (const char next = text.at(++place); next >= '0' && next <= '3') {
      path += static_cast<char>(std::stoi(std::string{text.substr(place, 3)}, nullptr, 8));
      place += 2;
    } else {
      const auto letter = letters.find(next);
      path += letter == std::string_view::npos ? next : static_cast<char>('\a' + letter);
    }
  }
  return path;
}

/// Reads a log whose patches have whole files as their context.
class GrowthReader {
 public:
  void read(std::string_view line) {
    if (line.starts_with("commit ")) {
      commit_ = line.substr(line.find(' ') + 1);
      is_in_hunk_ = false;
    } else if (line.starts_with("diff ")) {
      is_in_hunk_ = false;
    } else if (line.starts_with("@@")) {
      is_in_hunk_ = true;
    } else if (!is_in_hunk_ && line.starts_with("+++ ")) {
      files_.push_back({.commit = commit_, .path = unquoted_path(line.substr(4))});
      number_ = 0;
    } else if (is_in_hunk_ && (line.starts_with('+') || line.starts_with(' '))) {
      files_.back().content.append(line.substr(1)) += '\n';
      ++number_;
      if (line.starts_with('+')) files_.back().added.push_back(number_);
    }
  }

  std::vector<GrownFile> files() && {
    std::erase_if(files_, [](const GrownFile& file) { return file.added.empty(); });
    return std::move(files_);
  }

 private:
  std::vector<GrownFile> files_;
  CommitId commit_;
  bool is_in_hunk_ = false;
  std::size_t number_ = 0;
};

}  // namespace

std::vector<BlamedLine> blame(const Git& git, const std::string& path,
                              const std::optional<LineRange>& range,
                              const std::optional<CommitId>& commit) {
  Git::Words command{"blame", "--line-porcelain", "-w", "--no-textconv", "--no-ignore-revs-file"};
  if (range) command.push_back(fmt::format("-L{},{}", range->first, range->last));
  if (commit) command.push_back(*commit);
  command.insert(command.end(), {"--", path});

  constexpr std::string_view filename = "filename ";
  std::vector<BlamedLine> lines;
  bool is_header = true;
  std::istringstream output{git(command)};
  for (std::string row; std::getline(output, row); is_header = row.starts_with('\t')) {
    if (is_header) {
      auto& line = lines.emplace_back();
      CommitId origin;
      std::istringstream{row} >> origin >> line.old_number >> line.number;
      if (origin.find_first_not_of('0') != std::string::npos) line.commit = origin;
    } else if (row.starts_with(filename)) {
      lines.back().old_path = unquoted_path(std::string_view{row}.substr(filename.size()));
    } else if (row.starts_with('\t')) {
      lines.back().text = row.substr(1);
    }
  }
  return lines;
}

std::vector<GrownFile> files_grown_by(const Git& git, const CommitIds& commits,
                                      std::size_t largest_file) {
  if (commits.empty()) return {};
  std::istringstream log{git.reading(fmt::format("{}\n", fmt::join(commits, "\n")))(
      {"-c", fmt::format("core.bigFileThreshold={}", largest_file), "diff-tree", "--stdin", "-r",
       "--root", "--diff-merges=first-parent", "--format=commit %H", "--patch", "-w", "-M",
       "--no-prefix", "--no-textconv", "--no-ext-diff", "--ignore-submodules",
       fmt::format("--unified={}", largest_file)})};
  GrowthReader reader;
  for (std::string line; std::getline(log, line);) reader.read(line);
  return std::move(reader).files();
}

std::vector<std::optional<std::string>> contents_of(const Git& git, const Git::Words& files,
                                                    std::size_t largest_file) {
  std::vector<std::optional<std::string>> contents(files.size());
  if (files.empty()) return contents;
  // Asking for the sizes first keeps a huge file out of memory.
  std::istringstream sizes{git.reading(ended_by_nuls(files))(
      {"cat-file", "-z", "--batch-check=%(objecttype) %(objectsize)"})};
  Git::Words wanted;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < files.size(); ++place) {
    std::string row;
    std::getline(sizes, row);
    std::string type;
    std::size_t size = 0;
    if (std::istringstream{row} >> type >> size) {
      if (type != "blob" || size > largest_file) continue;
      wanted.push_back(files[place]);
      places.push_back(place);
    } else {
      // Git repeats the name of what it lacks.
      for (auto rest = std::ranges::count(files[place], '\n'); rest > 0; --rest)
        std::getline(sizes, row);
    }
  }
  if (wanted.empty()) return contents;
  std::istringstream blobs{
      git.reading(ended_by_nuls(wanted))({"cat-file", "-z", "--batch=%(objectsize)"})};
  for (const auto place : places) {
    std::streamsize size = 0;
    (blobs >> size).ignore();
    auto& content = contents[place].emplace(static_cast<std::size_t>(size), '\0');
    blobs.read(content.data(), size);
  }
  return contents;
}

}  // namespace meshledger::git
