#include "cli/output/output.hpp"

#include <stdexcept>

#include <fcntl.h>
#include <unistd.h>

#include "cli/output/console.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {

Parameter output_parameter(std::string help, std::string placeholder) {
  return {.name = "--output",
          .placeholder = std::move(placeholder),
          .help = std::move(help),
          .short_name = "-o"};
}

void require_outside(const Path& ledger, const Path& file) {
  if (exists(file) && !is_regular_file(file)) return;
  const auto target = weakly_canonical(absolute(file));
  // Workers work in worktrees, and leave files of their own in their attempts' folders.
  if (is_within(target, ledger) && !is_within(target, ledger / "worktrees") &&
      !is_within(target, ledger / "attempts")) {
    throw std::invalid_argument{
        fmt::format("{} is inside the ledger's folder; name a file elsewhere", file.string())};
  }
}

void require_empty_folder(const Path& folder) {
  if (folder.empty() || (exists(folder) && !(is_directory(folder) && is_empty(folder)))) {
    throw std::invalid_argument{
        fmt::format("'{}' already exists; name a new or empty folder", folder.string())};
  }
}

Output::Output(const std::optional<std::string>& file, std::uint64_t most_kept)
    : file_{file}, spool_{open(file), most_kept} {}

Descriptor Output::open(const std::optional<std::string>& file) {
  if (!file || file == "-") return Descriptor::copy_of(STDOUT_FILENO);
  const Path path{*file};
  const bool is_replaceable = !exists(path) || is_regular_file(path);
  return Descriptor::open(is_replaceable ? replacement_.emplace(path).path() : path,
                          O_WRONLY | O_CREAT);
}

Sink Output::sink() {
  return [this](std::string_view piece) {
    buffer_ += piece;
    if (buffer_.size() < 64 * limits::kibibyte) return;
    spool_.add(buffer_);
    buffer_.clear();
  };
}

void Output::finish() {
  spool_.drain(std::exchange(buffer_, {}));
  if (replacement_) replacement_->commit();
}

void Output::confirm(std::string_view what) const {
  if (file_ && replacement_) warn(fmt::format("wrote {} to {}", what, *file_));
}

}  // namespace meshledger::cli
