#include "cli/setup/ledger/restore/restoration.hpp"

#include <array>

#include <fmt/ranges.h>

#include "platform/formats/shell_words.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

/// In the order of Restoration::Key.
constexpr std::array<std::string_view, 4> key_states{"usable", "ahead", "damaged", "missing"};

/// "message sent" for MessageSent.
std::string kind_in_words(std::string_view kind) {
  std::string words;
  for (const char letter : kind) {
    if (std::isupper(letter) != 0 && !words.empty()) words += ' ';
    words += static_cast<char>(std::tolower(letter));
  }
  return words;
}

std::string text_of_loss(const Loss& loss, const Style& style) {
  if (!loss.events) {
    return style.advice(
        "There is no readable log to compare the backup with. Whatever happened after the backup "
        "is lost.");
  }
  if (loss.events == 0) return style.advice("Nothing is lost: the backup has every event.");
  std::vector<Row> rows;
  auto unread = *loss.events;
  for (const auto& [kind, count] : loss.kinds) {
    rows.push_back({std::to_string(count), kind_in_words(kind)});
    unread -= count;
  }
  if (unread > 0) rows.push_back({std::to_string(unread), std::string{"too damaged to read"}});
  return style.wrapped(
             {fmt::format("Lost: {}{}", counted(*loss.events, "event"),
                          loss.until ? ", up to " + style.time(*loss.until) : std::string{}),
              Tone::warning}) +
         style.table(rows, "  ");
}

/// It names the ledger, since a position means another event in whichever is the default.
std::string command_for(const Restoration& restoration, std::vector<std::string> words) {
  words.insert(words.end(), {"--ledger", restoration.ledger.string()});
  return "meshledger " + for_shell(words);
}

std::string advice_on_redactions(const Restoration& restoration) {
  std::string advice = "The backup holds text that was redacted later. Redact it again:\n";
  for (const auto position : restoration.loss.unredacted) {
    const auto event = fmt::format("event:{}", position.index);
    advice +=
        "  " + command_for(restoration, {"redact", event, "--reason", "Redacted before"}) + '\n';
  }
  return advice + "  " + command_for(restoration, {"compact"});
}

std::string advice_on_key(const Restoration& restoration) {
  const auto file = restoration.key_file.string();
  const auto renewal = fmt::format(
      "give the ledger a new key:\n  mv --backup=numbered {}\n  {}\n"
      "Publish the key that this prints, and put it in any policy that has `ledger_key`. Tests "
      "that the old key signed must be run again. Keep the old checkpoints, which show how much "
      "was lost.",
      for_shell({file, file + ".old"}), command_for(restoration, {"key"}));
  switch (restoration.key) {
    case Restoration::Key::usable:
      return "The ledger's key has signed nothing that the backup lacks, so it stays in use.";
    case Restoration::Key::ahead:
      return fmt::format(
          "The ledger's key has signed events that the backup lacks. So `verify` catches the loss, "
          "and nothing more is signed. Once you are sure of this backup, give up those "
          "checkpoints:\n  {}",
          command_for(restoration, {"checkpoint", "--after-restore"}));
    case Restoration::Key::damaged:
      return "The file of the ledger's key is damaged. Put back your copy of it, or " + renewal;
    default:
      return fmt::format(
          "This machine has no key for the ledger, and makes one when it first signs. If the "
          "ledger had a key, put your copy of it here before then:\n  {}",
          file);
  }
}

}  // namespace

JsonObject json_of(const Restoration& restoration) {
  const auto& loss = restoration.loss;
  JsonObject kinds;
  for (const auto& [kind, count] : loss.kinds) set_member(kinds, kind, count);
  std::vector<std::uint64_t> unredacted;
  std::ranges::transform(loss.unredacted, std::back_inserter(unredacted), &Position::index);
  const auto& kept_in = restoration.kept_in;
  return object_of(
      {{"restored", restoration.is_done},
       {"events", restoration.end.index},
       {"root", restoration.root.hex()},
       {"last_event_at", restoration.time},
       {"lost", object_of({{"events", to_json(loss.events)},
                           {"kinds", std::move(kinds)},
                           {"until", loss.until},
                           {"redactions", unredacted}})},
       {"kept_in", kept_in ? std::optional{kept_in->string()} : std::nullopt},
       {"key", object_of({{"state", key_states.at(static_cast<std::size_t>(restoration.key))},
                          {"file", restoration.key_file.string()}})}});
}

std::string text_of(const Restoration& restoration, const Style& style) {
  auto text = style.wrapped(fmt::format(
      "{} {}, up to {}. They verify clean.", restoration.is_done ? "Restored" : "Would restore",
      counted(restoration.end.index, "event"), style.time(restoration.time)));
  text += '\n' + text_of_loss(restoration.loss, style);
  if (!restoration.loss.unredacted.empty())
    text += '\n' + style.advice(advice_on_redactions(restoration));
  if (const auto& folder = restoration.kept_in) {
    text += '\n' + style.advice(
                       "Worktrees, tokens and workers' output are as they were. The log and the "
                       "tables that were "
                       "replaced are kept here, until you delete them:\n  " +
                       folder->string());
  }
  return text + '\n' + style.advice(advice_on_key(restoration));
}

}  // namespace meshledger::cli
