#include "cli/approvals/keys/passphrase.hpp"

#include <array>

#include <openssl/evp.h>
#include <unistd.h>

#include "cli/command_refused.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

enum class PromptCount : std::uint8_t { once, twice };

/// Nothing if there is neither a file nor a terminal.
std::optional<std::string> passphrase_in(const CliArguments& args, const std::string& prompt,
                                         PromptCount prompt_count) {
  if (auto passphrase = passphrase_from_file(args)) return passphrase;
  if (isatty(STDIN_FILENO) == 0) return std::nullopt;
  std::array<char, limits::passphrase_bytes + 1> typed{};
  if (EVP_read_pw_string(typed.data(), limits::passphrase_bytes, printable(prompt).c_str(),
                         prompt_count == PromptCount::twice ? 1 : 0) != 0) {
    throw CommandRefused{"no passphrase was typed, or the two entries differ; try again"};
  }
  return typed.data();
}

}  // namespace

Parameter passphrase_parameter() {
  return {.name = "--passphrase-file",
          .placeholder = "FILE",
          .help = "Read the key's passphrase from this file's first line"};
}

std::optional<std::string> passphrase_from_file(const CliArguments& args) {
  const auto file = args.find("--passphrase-file");
  if (!file) return std::nullopt;
  const auto content = read_whole_file(*file, limits::passphrase_bytes);
  const auto line = without_byte_order_mark(content);
  std::string phrase{line.substr(0, line.find_first_of("\r\n"))};
  if (phrase.empty() || phrase.find('\0') != std::string::npos)
    throw std::invalid_argument{
        fmt::format("the first line of {} should be the passphrase, in UTF-8", *file)};
  return phrase;
}

std::string read_passphrase(const CliArguments& args, const AgentId& owner) {
  const auto prompt = fmt::format("Passphrase of {}: ", owner);
  if (auto passphrase = passphrase_in(args, prompt, PromptCount::once)) return *passphrase;
  throw CommandRefused{fmt::format(
      "the key of {} has a passphrase; run this at a terminal, or give --passphrase-file", owner)};
}

std::string read_new_passphrase(const CliArguments& args, const AgentId& owner) {
  const auto prompt = fmt::format("New passphrase of {}: ", owner);
  if (auto passphrase = passphrase_in(args, prompt, PromptCount::twice)) return *passphrase;
  throw CommandRefused{
      "a person's key needs a passphrase; run this at a terminal, or give --passphrase-file. To "
      "enrol a bot without one, run `meshledger approver add --machine NAME`"};
}

}  // namespace meshledger::cli
