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
std::optional<StoredKey> read_key_file(const Path& file) {
  if (!exists(file)) return std::nullopt;
  const auto content = read_file(file, limits::note_bytes);
  const auto end = content.find('\n');
  const auto key = SecretKey::from_token(content.substr(0, end));
  if (!key) reject_key_file(file);
  return StoredKey{.key = *key, .note = end == std::string::npos ? "" : content.substr(end + 1)};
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
  return read_key_file(key_file_of(keys, ledger));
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
  if (auto stored = read_key_file(path_)) {
    key_ = stored->key;
    note_ = std::move(stored->note);
  } else {
    keep("");
  }
}

void LedgerKeyFile::keep(std::string note) {
  replace_file(path_, key_.token() + '\n' + note);
  note_ = std::move(note);
}

void LedgerKeyFile::reject_as_damaged() const { reject_key_file(path_); }

}  // namespace meshledger::settings
