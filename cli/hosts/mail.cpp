#include "bridges/mail/views.hpp"
#include "cli/command_line.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "platform/formats/json/writer.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"
#include "settings/settings.hpp"

namespace meshledger::cli {
namespace {

using Takes = Parameter::Takes;

mail::Root root_in(const CliArguments& args) {
  if (auto path = mail::root_path_in(args.settings.environment))
    return mail::Root{*std::move(path)};
  throw std::invalid_argument{"HOME is not set; name a folder with MESHLEDGER_MAIL_DIR"};
}

mail::Root installed_root(const CliArguments& args) {
  auto root = root_in(args);
  if (!root.is_installed())
    throw CommandRefused{"there are no mailboxes yet; `meshledger mail begin NAME` opens one"};
  return root;
}

std::string own_name(const CliArguments& args, const std::string& parameter = "NAME") {
  const auto& environment = args.settings.environment;
  auto name = args.find(parameter);
  if (!name) name = settings::mailbox.find(environment);
  if (const auto address = settings::address.find(environment); address && !name)
    name = address->name;
  if (!name)
    throw std::invalid_argument{
        fmt::format("give your mailbox as {}, or in MESHLEDGER_MAILBOX", parameter)};
  if (mail::is_name(*name)) return *name;
  throw std::invalid_argument{
      fmt::format("'{}' is not a valid mailbox name: use up to {} of a-z, 0-9, _ and -, starting "
                  "with a letter or a digit",
                  *name, limits::mailbox_name_bytes)};
}

/// The mailboxes, and the ledger that records their letters.
class MailSession {
 public:
  explicit MailSession(const CliArguments& args)
      : root_{installed_root(args)},
        workspace_{args.settings, Workspace::IfAbsent::create},
        post_{root_, workspace_.log(), identify()} {}

  const mail::Post* operator->() const { return &post_; }

  /// For the sake of SQLite clients.
  void project() { workspace_.executor().project_some(); }

 private:
  mcp::Credentials identify() {
    workspace_.join_as_named();
    const auto credentials = workspace_.keyring().identify(mesh::History{workspace_.log().read()});
    if (!credentials) throw CommandRefused{credentials.refusal().message};
    return *credentials;
  }

  mail::Root root_;
  Workspace workspace_;
  mail::Post post_;
};

int suit(const CliArguments& args) {
  const auto root = root_in(args);
  if (const auto difference = root.install()) warn(*difference);
  if (const auto top = git::top_of(root.path()))
    warn(fmt::format("the mailboxes are inside the git repository {}; do not commit them",
                     top->string()));
  print(fmt::format("Mailboxes are in {}: protocol {}, skill version {}.\n",
                    printable(root.path().string()), mail::protocol_version, mail::skill_version));
  return exit_status::success;
}

int begin(const CliArguments& args) {
  const auto name = own_name(args);
  suit(args);
  const auto root = root_in(args);
  const auto held = root.lock();
  const auto own = root.open(name, object_of({{"name", name},
                                              {"agent_type", args.find("--agent-type")},
                                              {"description", args.find("--description")},
                                              {"started_at", format_rfc3339(system_time())}}));
  print(fmt::format("{0} is open, with {1}. `meshledger mail watch {0}` reads mail as it comes.\n",
                    name, counted(entries_of(own.arrivals()).size(), "new letter")));
  std::vector<std::vector<std::string>> rows{{"MAILBOX", "STATE", "AGENT", "DESCRIPTION"}};
  for (const auto& other : root.mailboxes()) {
    const auto profile = other.profile();
    if (other.name == name) continue;
    rows.push_back({other.name, other.is_open ? "open" : "closed",
                    std::string{text_in(member_of(profile, "agent_type"))},
                    cut(text_in(member_of(profile, "description")), limits::status_characters)});
  }
  if (rows.size() > 1) print('\n' + columns(rows));
  return exit_status::success;
}

int end(const CliArguments& args) {
  const auto name = own_name(args);
  const auto root = installed_root(args);
  const auto held = root.lock();
  if (!root.find(name)) throw CommandRefused{fmt::format("there is no mailbox {}", name)};
  root.close(name);
  print(fmt::format("{} is closed. It keeps its letters, and still takes new ones.\n", name));
  return exit_status::success;
}

int check(const CliArguments& args) {
  const auto name = own_name(args);
  MailSession post{args};
  const auto refusal = post->check(name, [&](const mail::MailCheck& round) {
    if (args.has("--json")) {
      hand_over(to_indented_text(json_of(name, round)));
    } else {
      hand_over(round.is_empty() ? "No new letters.\n" : text_of(round));
    }
  });
  if (refusal) throw CommandRefused{refusal->message};
  post.project();
  return exit_status::success;
}

Duration interval_in(const CliArguments& args) {
  const auto count = args.find_number("--interval", 1, INT32_MAX);
  return count ? Duration{*count} : limits::mailbox_poll;
}

int watch(const CliArguments& args) {
  const auto name = own_name(args);
  const auto interval = interval_in(args);
  const auto& interrupt = interruption();
  MailSession post{args};
  bool has_mail = false;
  const auto show = [&](const mail::MailCheck& round) {
    has_mail = !round.is_empty();
    if (has_mail)
      hand_over((args.has("--json") ? printable(to_text(json_of(name, round))) : text_of(round)) +
                '\n');
  };
  if (const auto refusal = post->check(name, show)) throw CommandRefused{refusal->message};
  for (bool is_open = true; is_open; is_open = !post->check(name, show)) {
    if (has_mail) post.project();
    if (has_mail && args.has("--once")) break;
    if (!wait_while_wanted(interrupt, interval)) break;
  }
  return exit_status::success;
}

LetterType type_in(const CliArguments& args) {
  const auto type = mail::type_called(args.find("--type").value_or("info"));
  if (!type) throw std::invalid_argument{"--type must be consult, exec-1, exec-2 or info"};
  if (args.has("--reply-to") && type != LetterType::info)
    throw std::invalid_argument{"a reply has the type info; leave out --type or --reply-to"};
  if (type == LetterType::exec_1 && !args.has("--user-authorized"))
    throw CommandRefused{
        "exec-1 needs --user-authorized, which states that your user approved the work"};
  return *type;
}

int send(const CliArguments& args) {
  LetterFiled letter{.letter = {},
                     .sender = own_name(args, "--from"),
                     .recipient = args.find("RECEIVER").value_or(""),
                     .type = type_in(args),
                     .body = {}};
  if (const auto id = args.find("--reply-to")) letter.reply_to = trimmed(*id);
  if (letter.reply_to == "") throw std::invalid_argument{"--reply-to needs a letter's id"};
  const auto subject = trimmed(args.find("--subject").value_or(""));
  if (subject.find_first_of("\r\n") != std::string::npos)
    throw std::invalid_argument{"--subject must be one line"};
  if (!subject.empty()) letter.subject = Text::salted(subject);
  const auto body = args.find("BODY").value_or("-");
  letter.body = Text::salted(
      mail::normal_form_of(body == "-" ? read_standard_input(limits::letter_bytes) : body));
  if (is_blank(letter.body.content())) throw std::invalid_argument{"the letter has no body"};

  MailSession post{args};
  const auto sent = post->send(std::move(letter));
  if (!sent) throw CommandRefused{sent.refusal().message};
  args.has("--json") ? print_json(mail::json_of(*sent))
                     : print(fmt::format("Sent {} to {}.\n", sent->letter, sent->recipient));
  post.project();
  return exit_status::success;
}

Subcommand sending() {
  return {
      .name = "to",
      .summary = "Send a letter",
      .examples = {R"(meshledger mail to bob "Which port?" --from alice --type consult)"},
      .parameters = {{.name = "RECEIVER",
                      .help = "The name of the receiver's mailbox",
                      .takes = Takes::exactly_one},
                     {.name = "BODY",
                      .help = "The letter's text. If it is omitted or -, standard input is read"},
                     {.name = "--from",
                      .placeholder = "NAME",
                      .help = "Your mailbox. By default MESHLEDGER_MAILBOX"},
                     {.name = "--type",
                      .placeholder = "TYPE",
                      .help = "info (the default), consult (a question), exec-1 (work that your "
                              "user approved) or exec-2 (other work, which is bounced)"},
                     {.name = "--subject", .placeholder = "TEXT", .help = "A subject of one line"},
                     {.name = "--reply-to",
                      .placeholder = "ID",
                      .help = "The id of the letter that this one answers"},
                     {.name = "--user-authorized",
                      .help =
                          "State that your user approved this work. Required with --type exec-1",
                      .takes = Takes::nothing},
                     json_flag()},
      .run = send};
}

}  // namespace

Subcommand subcommands::mail() {
  const Parameter name{.name = "NAME", .help = "Your mailbox. By default MESHLEDGER_MAILBOX"};
  return {
      .name = "mail",
      .summary = "Send and read letters in file mailboxes, without MCP",
      .details = "Mailboxes follow the AMS-V1 protocol, and letters are recorded in the ledger.",
      .examples = {R"(meshledger mail to bob "The build is green" --from alice)"},
      .choices = {
          {.name = "suit",
           .summary = "Create the folder that holds all mailboxes",
           .examples = {"meshledger mail suit"},
           .run = suit},
          {.name = "begin",
           .summary = "Open a mailbox, and list the others",
           .examples = {R"(meshledger mail begin alice --description "Works on uploads")"},
           .parameters = {name,
                          {.name = "--agent-type",
                           .placeholder = "TYPE",
                           .help =
                               "The kind of agent, such as claude-code, for the mailbox's profile"},
                          {.name = "--description",
                           .placeholder = "TEXT",
                           .help = "What you work on, for the mailbox's profile"}},
           .run = begin},
          {.name = "watch",
           .summary = "Print letters as they arrive, until the mailbox is closed",
           .examples = {"meshledger mail watch alice --once"},
           .parameters = {name,
                          json_flag(),
                          {.name = "--once",
                           .help = "Exit as soon as any letters have been printed",
                           .takes = Takes::nothing},
                          {.name = "--interval",
                           .placeholder = "MS",
                           .help = "Milliseconds between checks for new letters. By default 5000"}},
           .run = watch},
          {.name = "chk",
           .summary = "Print the new letters",
           .details =
               "Letters of type info are acknowledged, and those of type exec-2 are bounced.",
           .examples = {"meshledger mail chk alice"},
           .parameters = {name, json_flag()},
           .run = check},
          sending(),
          {.name = "end",
           .summary = "Close a mailbox and stop its `mail watch`. Its letters are kept",
           .examples = {"meshledger mail end alice"},
           .parameters = {name},
           .run = end}}};
}

}  // namespace meshledger::cli
