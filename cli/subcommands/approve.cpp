#include <iostream>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/approvals/people.hpp"
#include "cli/console.hpp"
#include "cli/workspace.hpp"
#include "inspect/proofs/account.hpp"
#include "inspect/terminal.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/messages/rules.hpp"
#include "runtime/git/commits.hpp"
#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::cli {
namespace {

AgentId voter_in(const Given& given, const mesh::History& history, const mesh::Council& council) {
  const auto people = people_in(given, history);
  std::vector<AgentId> seated;
  std::ranges::copy_if(people, std::back_inserter(seated),
                       [&](const AgentId& person) { return council.seats(person); });
  if (seated.empty())
    throw Denial{fmt::format("its voters do not include {}", fmt::join(people, " or "))};
  if (seated.size() > 1)
    throw std::invalid_argument{
        fmt::format("{} can vote here; say who with --as", fmt::join(seated, " and "))};
  return seated.front();
}

/// As much of a patch as a terminal can take, in whole lines, and then the files that are left.
class Excerpt {
 public:
  void add(std::string_view line) {
    if (line.starts_with(file_heading)) file_ = line.substr(file_heading.size());
    if (hidden_lines_ == 0 && ++lines_ <= limits::shown_patch_lines &&
        text_.size() + line.size() <= limits::shown_patch_bytes) {
      // Not printable_lines, which would hide a carriage return at the end.
      text_ += inspect::printable(boost::replace_all_copy(std::string{line}, "\t", "    ")) + '\n';
      return;
    }
    ++hidden_lines_;
    if (!file_.empty()) hidden_files_ += inspect::printable_lines(std::exchange(file_, ""), "  ");
  }

  const std::string& text() const { return text_; }
  std::string warning() const {
    if (hidden_lines_ == 0) return "";
    return fmt::format("NOT SHOWN: {} of the patch, in these files. Read them with git:\n{}\n",
                       inspect::counted(hidden_lines_, "more line"), hidden_files_);
  }

 private:
  static constexpr std::string_view file_heading = "diff --git ";

  std::string text_;
  std::size_t lines_ = 0;
  /// The one that the next line is in, unless it is among the hidden ones already.
  std::string file_;
  std::size_t hidden_lines_ = 0;
  std::string hidden_files_;
};

/// Read from the repository, and found to be the very patch that a ballot would sign.
Excerpt patch_of(const Given& given, const CouncilOpened& terms, const Change& change) {
  const Path recorded{terms.repository.value_or(Repository{}).str()};
  const runtime::Commits commits{
      given.find("--repo").value_or(is_directory(recorded) ? recorded : "."),
      given.settings.environment};
  Excerpt excerpt;
  const auto see = std::bind_front(&Excerpt::add, &excerpt);
  try {
    if (commits.patch(change.base, change.commit, see) != change.patch ||
        commits.commit(change.commit).tree != change.tree)
      throw std::runtime_error{"its patch or tree there is not the one that the council recorded"};
  } catch (const std::runtime_error& fault) {
    throw Denial{fmt::format(
        "the change cannot be shown, so it cannot be approved: {}; --repo names another repository",
        fault.what())};
  }
  return excerpt;
}

void confirm(const Given& given, bool approves, const AgentId& voter) {
  if (given.has("--yes") || isatty(STDIN_FILENO) == 0) return;
  print(inspect::printable(
      fmt::format("{} this as {}? [y/N] ", approves ? "Approve" : "Decline", voter)));
  std::string answer;
  std::getline(std::cin, answer);
  boost::trim(answer);
  if (!boost::iequals(answer, "y") && !boost::iequals(answer, "yes"))
    throw Denial{"no ballot was cast"};
}

/// Signs the terms that were `shown`, whatever the log says by now. Returns the council's status.
CouncilStatus cast(eventlog::Batch& batch, const CouncilOpened& shown, mesh::CastVote vote,
                   const SecretKey& key) {
  const mesh::History history{batch};
  const auto caller = mesh::identify(history, key.public_key());
  if (!caller || caller->actor != Actor::person(vote.voter))
    throw Denial{fmt::format("this key is not the one that {} is enrolled with", vote.voter)};
  const auto council_in = [&](const mesh::History& state) {
    return mesh::Council::load(state, shown.council).value_or(mesh::Council{});
  };
  vote.signature = key.sign(mesh::ballot_statement(
      history.ledger(), shown, council_in(history).next_vote(vote.voter, vote.approve)));
  granted(mesh::execute(batch, *caller,
                        mesh::rule_for(mesh::See{.message = shown.council, .agent = vote.voter})));
  const auto after = granted(mesh::execute(batch, *caller, mesh::rule_for(vote))).after;
  return council_in(after.history).tally(after.now).status;
}

/// A council's events hold ids, and its people know their agents by name.
std::string names_in(const mesh::History& history, const CouncilOpened& terms) {
  std::set agents{terms.proposer};
  for (const auto& voter : terms.voters) agents.insert(voter.agent);
  std::vector<std::vector<std::string>> rows;
  for (const auto& agent : agents) {
    if (const auto joined = history.last(mesh::keys::joining(agent)))
      rows.push_back({"", agent.str(), "joined as " + joined->name});
  }
  return rows.empty() ? "" : "Agents:\n" + inspect::columns(rows);
}

template <bool Approves>
int run(const Given& given) {
  given.settings.require_operator("vote as a person");
  const auto note = given.find("--note");
  if (note && note->size() > limits::payload_bytes)
    throw std::invalid_argument{"--note is longer than 64 KiB"};
  Workspace workspace{given.settings, Workspace::IfAbsent::refuse};
  auto& log = workspace.log();
  const auto id = workspace.message_named(given.find("ID").value_or(""));
  const auto dossier = granted(inspect::Dossier::in(log.read(), id));
  if (!dossier.council) throw Denial{fmt::format("{} is a message, and no council", id)};
  const auto& council = *dossier.council;
  if (const auto status = council.tally(log.now()).status; status != CouncilStatus::open)
    throw Denial{
        fmt::format("council {} is already {}, so a vote changes nothing", id, name_of(status))};
  const auto voter = voter_in(given, mesh::History{log.read()}, council);

  const auto& change = council.terms.change;
  const auto patch = Approves && change ? patch_of(given, council.terms, *change) : Excerpt{};
  print(fmt::format("{}\n{}{}{}\n{}", patch.text(), describe_proposal(dossier),
                    describe_votes(dossier, council),
                    names_in(mesh::History{log.read()}, council.terms), patch.warning()));
  confirm(given, Approves, voter);
  const mesh::CastVote vote{
      .council = id,
      .voter = voter,
      .approve = Approves,
      .note = note ? std::optional{Text::seal(as_utf8(*note))} : std::nullopt};
  const auto key = open_key(given, voter);
  CouncilStatus status{};
  log.transact([&](eventlog::Batch& batch) { status = cast(batch, council.terms, vote, key); });
  workspace.dispatcher().advance();  // A task may have waited for this.
  print(inspect::printable_lines(fmt::format("{} {} it, with a signed ballot. The council is {}.",
                                             voter, Approves ? "approved" : "declined",
                                             name_of(status))));
  return exit_status::success;
}

std::vector<Parameter> parameters() {
  using enum Parameter::Takes;
  return {{.name = "ID", .help = "The council, from `meshledger pending`", .takes = exactly_one},
          person_parameter(),
          {.name = "--note", .help = "Your reason"},
          {.name = "--repo", .help = "Where to read the change, if not where it was proposed"},
          passphrase_parameter(),
          {.name = "--yes",
           .help = "At a terminal, do not ask first",
           .takes = nothing,
           .short_name = "-y"}};
}

}  // namespace

Subcommand subcommands::approve() {
  return {.name = "approve",
          .summary = "Show a proposal and its patch, and sign a ballot for it",
          .parameters = parameters(),
          .run = run<true>};
}

Subcommand subcommands::decline() {
  return {.name = "decline",
          .summary = "Show a proposal, and sign a ballot against it",
          .parameters = parameters(),
          .run = run<false>};
}

}  // namespace meshledger::cli
