#include "settings/ledger_key.hpp"

#include <stdexcept>

#include <fcntl.h>
#include <fmt/format.h>

#include "schema/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::settings {
namespace {

void require_apart(const Path& keys, const Path& ledger_folder) {
  if (!is_within(keys, ledger_folder)) return;
  throw std::invalid_argument{
      fmt::format("the folder of keys, {}, lies in the ledger, so whoever can edit the ledger "
                  "could sign it too; set MESHLEDGER_KEY_DIR to another folder",
                  keys.string())};
}

FileLock lock_on(const Path& keys, const Path& ledger_folder) {
  require_apart(keys, ledger_folder);
  create_private_folder((absolute(keys) / "").parent_path());
  return {Descriptor::open(keys, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

/// The first line is the key, and the rest the note.
StoredKey parse_key_file(const Path& file, const std::string& content) {
  const auto end = content.find('\n');
  const auto key = SecretKey::from_token(content.substr(0, end));
  if (!key) reject_key_file(file);
  return {.key = *key, .note = end == std::string::npos ? "" : content.substr(end + 1)};
}

}  // namespace

/// The id becomes a file name and a line of a note, so only a UUID's characters are accepted.
Path key_file_of(const Path& keys, const LedgerId& ledger) {
  const auto& id = ledger.str();
  if (id.empty() || id.find_first_not_of("0123456789abcdef-") != std::string::npos)
    throw DamagedLedger{"the log does not begin with a ledger's id; run `meshledger verify`"};
  return keys / (id + ".key");
}

void reject_key_file(const Path& file) {
  throw std::runtime_error{
      fmt::format("the ledger's key file {} is damaged; restore it from a backup", file.string())};
}

std::optional<StoredKey> StoredKey::find(const Path& keys, const LedgerId& ledger) {
  const auto file = key_file_of(keys, ledger);
  if (!exists(file)) return std::nullopt;
  return parse_key_file(file, read_file(file, limits::note_bytes));
}

std::optional<SecretKey> find_ledger_key(const Path& keys, const LedgerId& ledger) {
  const auto stored = StoredKey::find(keys, ledger);
  return stored ? std::optional{stored->key} : std::nullopt;
}

SecretKey ledger_key(const Path& keys, const Path& ledger_folder, const LedgerId& ledger) {
  require_apart(keys, ledger_folder);
  if (const auto key = find_ledger_key(keys, ledger)) return *key;
  return LedgerKeyFile{keys, ledger_folder, ledger}.key();
}

LedgerKeyFile::LedgerKeyFile(const Path& keys, const Path& ledger_folder, const LedgerId& ledger)
    : path_{key_file_of(keys, ledger)}, lock_{lock_on(keys, ledger_folder)} {
  if (exists(path_)) {
    content_ = read_file(path_, limits::note_bytes);
    stored_ = parse_key_file(path_, content_);
  } else {
    keep("");
  }
}

void LedgerKeyFile::keep(std::string note) {
  auto content = stored_.key.token() + '\n' + note;
  const Replacement replacement{path_};
  write_file(replacement.path(), content);
  if (!replacement.commit_over(content_)) {
    throw std::runtime_error{
        fmt::format("the ledger's key file {} was replaced or removed while it was in use, so "
                    "nothing was signed; run `meshledger checkpoint` to sign with the present key",
                    path_.string())};
  }
  content_ = std::move(content);
  stored_.note = std::move(note);
}

void LedgerKeyFile::reject_as_damaged() const { reject_key_file(path_); }

}  // namespace meshledger::settings
