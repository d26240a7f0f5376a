#include "cli/approvals/people.hpp"

#include <array>

#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "cli/console.hpp"
#include "inspect/terminal.hpp"
#include "mesh/approvers.hpp"
#include "mesh/names.hpp"
#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::cli {
namespace {

enum class Asking : std::uint8_t { once, twice };

/// Nothing if there is neither a file nor a terminal.
std::optional<std::string> passphrase_in(const Given& given, const std::string& prompt,
                                         Asking asking) {
  if (const auto file = given.find("--passphrase-file")) {
    const auto content = read_whole_file(*file, limits::passphrase_bytes);
    const auto line = without_byte_order_mark(content);
    std::string phrase{line.substr(0, line.find_first_of("\r\n"))};
    if (phrase.empty() || phrase.find('\0') != std::string::npos)
      throw std::invalid_argument{
          fmt::format("the first line of {} should be the passphrase, in UTF-8", *file)};
    return phrase;
  }
  if (isatty(STDIN_FILENO) == 0) return std::nullopt;
  std::array<char, limits::passphrase_bytes + 1> typed{};
  if (EVP_read_pw_string(typed.data(), limits::passphrase_bytes, inspect::printable(prompt).c_str(),
                         asking == Asking::twice ? 1 : 0) != 0) {
    throw Denial{"no passphrase was given, or not the same one twice"};
  }
  return typed.data();
}

}  // namespace

Parameter person_parameter() {
  return {.name = "--as", .help = "The person, where several have their keys here"};
}

std::vector<AgentId> people_in(const Given& given, const mesh::History& history) {
  if (const auto name = given.find("--as")) {
    if (!mesh::approver_named(history, AgentId{*name}))
      throw Denial{
          fmt::format("{} is not enrolled; `meshledger approver list` shows who is", *name)};
    return {AgentId{*name}};
  }
  std::vector<AgentId> people;
  for (const auto& approver : mesh::approvers_in(history)) {
    if (exists(key_file_of(given.settings, approver.name))) people.push_back(approver.name);
  }
  if (people.empty())
    throw Denial{"nobody who is enrolled has a key here; run `meshledger approver add NAME`"};
  return people;
}

Parameter passphrase_parameter() {
  return {.name = "--passphrase-file",
          .help = "Read the key's passphrase from this file's first line"};
}

Path key_file_of(const Settings& settings, const AgentId& name) {
  if (const auto objection = mesh::objection_to_name(name.str()))
    throw std::invalid_argument{objection->message};
  return settings.keys() / "approvers" / (name.str() + ".pem");
}

SecretKey open_key(const Given& given, const AgentId& name) {
  const auto file = key_file_of(given.settings, name);
  const auto pem = read_whole_file(file, limits::note_bytes);
  if (!SecretKey::is_encrypted(pem)) {
    if (const auto key = SecretKey::from_pem(pem, "")) return *key;
    throw std::invalid_argument{
        fmt::format("{} is not an Ed25519 private key in PEM", file.string())};
  }
  const auto passphrase =
      passphrase_in(given, fmt::format("Passphrase of {}: ", name), Asking::once);
  if (!passphrase)
    throw Denial{fmt::format(
        "the key of {} has a passphrase; run this at a terminal, or give --passphrase-file", name)};
  if (const auto key = SecretKey::from_pem(pem, *passphrase)) return *key;
  throw Denial{fmt::format("that passphrase does not open {}", file.string())};
}

SecretKey make_key(const Given& given, const AgentId& name) {
  const auto file = key_file_of(given.settings, name);
  const auto passphrase =
      passphrase_in(given, fmt::format("New passphrase of {}, or nothing for none: ", name),
                    Asking::twice)
          .value_or("");
  const auto key = SecretKey::generate();
  create_private_folder(absolute(file).parent_path().parent_path());
  create_private_folder(file.parent_path());
  Descriptor::open(file, O_WRONLY | O_CREAT | O_EXCL).write(key.pem(passphrase));
  flush(file);
  flush(file.parent_path());
  if (passphrase.empty())
    warn("the key has no passphrase, so any program that you run can vote with it");
  return key;
}

}  // namespace meshledger::cli
