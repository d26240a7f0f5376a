#include "workers/sessions/shell_command.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"

namespace meshledger::workers {
namespace {

using Choices = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Choices choices) {
  return std::ranges::find(choices, word) != choices.end();
}

/// One program of a command, without its folder.
struct ProgramCall {
  std::string name;
  std::vector<std::string> arguments;

  bool has_any_of(Choices choices) const {
    return std::ranges::any_of(arguments,
                               [&](const auto& word) { return is_among(word, choices); });
  }
};

/// The lines that the shell runs, without the documents that `<<END` gives to a command.
std::string without_documents(const std::string& script) {
  std::string commands;
  std::string end;
  for (const auto& line : git::lines_in(script)) {
    if (!end.empty()) {
      if (trimmed(line) == end) end.clear();
      continue;
    }
    commands += line + '\n';
    if (const auto arrows = line.find("<<"); arrows != std::string::npos) {
      end = boost::trim_left_copy_if(line.substr(arrows + 2), boost::is_any_of("- '\"\\"));
      end.resize(std::min(end.size(), end.find_first_of(" '\";|&)<>")));
    }
  }
  return commands;
}

std::vector<ProgramCall> programs_in(const std::string& script) {
  std::vector<std::string> commands;
  boost::split(commands, script, boost::is_any_of(";&|(`\n"));
  std::vector<ProgramCall> programs;
  for (const auto& command : commands) {
    std::vector<std::string> words;
    boost::split(words, command, boost::is_any_of(" \t'\""), boost::token_compress_on);
    const auto program = std::ranges::find_if(words, [](const std::string& word) {
      return !word.empty() && !word.starts_with('-') && word.find('=') == std::string::npos &&
             !is_among(Path{word}.filename().native(),
                       {"bash", "sh", "zsh", "env", "sudo", "xargs", "do", "then", "{"});
    });
    if (program != words.end())
      programs.push_back(
          {.name = Path{*program}.filename(), .arguments = {program + 1, words.end()}});
    // A shell with no program after it runs what it is given to read.
    else if (!is_blank(command))
      programs.push_back({.name = "sh", .arguments = {}});
  }
  return programs;
}

bool only_reads(const ProgramCall& program) {
  if (program.name != "git")
    return is_among(program.name, {"cat", "cd", "diff", "echo", "grep", "head", "ls", "nl", "pwd",
                                   "rg", "sleep", "tail", "wc", "which"});
  const auto is_output = [](const std::string& word) { return word.starts_with("--output"); };
  return !program.arguments.empty() && std::ranges::none_of(program.arguments, is_output) &&
         is_among(program.arguments.front(),
                  {"blame", "diff", "grep", "log", "ls-files", "show", "status"});
}

bool copies_text(const ProgramCall& program) {
  if (program.name != "git")
    return is_among(program.name,
                    {"cp", "curl", "gh", "patch", "rsync", "scp", "tar", "unzip", "wget"});
  if (program.has_any_of({"commit"})) return false;  // Its message may have any of the words below.
  if (program.has_any_of({"checkout", "switch"})) return !program.has_any_of({"-b", "-B", "-c"});
  return program.has_any_of({"am", "apply", "archive", "cat-file", "cherry-pick", "merge", "pull",
                             "rebase", "reset", "restore", "revert", "show", "stash"});
}

}  // namespace

bool may_write(std::string_view command) {
  std::string script{command};
  for (const auto* harmless : {"2>&1", "2>/dev/null"}) boost::erase_all(script, harmless);
  return script.find('>') != std::string::npos ||
         !std::ranges::all_of(programs_in(script), only_reads);
}

bool brings_text_in(std::string_view command) {
  return std::ranges::any_of(programs_in(without_documents(std::string{command})), copies_text);
}

}  // namespace meshledger::workers
