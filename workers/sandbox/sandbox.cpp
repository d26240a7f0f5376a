#include "workers/sandbox/sandbox.hpp"

#include "platform/git/checkout.hpp"
#include "settings/settings.hpp"
#include "workers/sandbox/toolchains.hpp"
#include "workers/sandbox/variables.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> bubblewrap_line(const Path& program, const FileView& view,
                                         const Path& temporary, bool has_network) {
  std::vector<std::string> words{program,         "--unshare-all", "--die-with-parent",
                                 "--new-session", "--cap-drop",    "ALL"};
  if (has_network) words.emplace_back("--share-net");
  return git::concatenated({words, view.arguments(temporary)});
}

/// A command that has locked itself out of a folder must not keep the next from starting.
void reopen(const Path& folder) {
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add);
}

}  // namespace

Sandbox sandbox_in(const Environment& environment) {
  return settings::uses_sandbox.in(environment) ? Sandbox::bubblewrap : Sandbox::off;
}

Path find_bubblewrap(const Environment& environment) {
  if (auto program = environment.locate("bwrap")) return *std::move(program);
  throw NoSandbox{"bubblewrap is not installed, as bwrap is not on PATH"};
}

void try_bubblewrap(const Environment& environment) {
  const ScratchFolder temporary{environment};
  FileView view;
  show_system(view);
  const auto ending = run_command(
      {.script = ":",
       .directory = "/",
       .environment = environment.only({"PATH"}),
       .timeout = limits::diagnostics_timeout,
       .bubblewrap = bubblewrap_line(find_bubblewrap(environment), view, temporary.path(), false)},
      SecretMasker{}, [] { return false; });
  if (ending.exit_code != 0) throw NoSandbox{"bubblewrap cannot run a shell here"};
}

SandboxedShell::SandboxedShell(const Environment& user, const settings::Project& project,
                               const SandboxLayout& layout)
    : user_{user},
      named_variables_{project.env},
      checkout_{fs::canonical(layout.checkout)},
      kind_{sandbox_in(user)},
      bubblewrap_{kind_ == Sandbox::off ? Path{} : find_bubblewrap(user)},
      home_{user} {
  create_private_folder(layout.cache);
  reopen(layout.cache);
  own_variables_.push_back(furnish_home(home_.path(), fs::canonical(layout.cache), user_));
  arrange_view(project, layout);
}

void SandboxedShell::arrange_view(const settings::Project& project, const SandboxLayout& layout) {
  if (const auto home = user_.find("HOME")) view_.hide(*home);
  show_system(view_);
  own_variables_.push_back(show_toolchains(view_, user_));
  for (const auto& file : certificate_files_of(user_)) view_.show(file);
  for (const auto& path : project.read) view_.show(user_.expand_home(path));

  hide_sockets(view_);
  for (const auto* login : {"~/.cargo/credentials", "~/.cargo/credentials.toml"})
    view_.hide(user_.expand_home(login));
  for (const auto& folder : layout.hidden) view_.hide(folder);
  for (const auto& folder : layout.forbidden) view_.withdraw(folder);

  for (const auto& folder : {checkout_, layout.cache, home_.path()}) view_.allow_writing(folder);
  for (const auto& path : layout.read_only) {
    // A mount moves with a folder that is renamed, and another file could then take its place.
    for (auto folder = path.parent_path(); is_within(folder, checkout_);
         folder = folder.parent_path())
      view_.allow_writing(folder);
    view_.show(path);
  }
}

Environment SandboxedShell::environment_of(const settings::ProjectCommand& command) const {
  // Of two entries with one name, the first counts.
  std::string block;
  for (const auto& variables : own_variables_) block += variables.block();
  const auto named = git::concatenated({named_variables_, command.env});
  return Environment::from_block(block + variables_for(user_, named, command.has_network).block());
}

CommandEnding SandboxedShell::run(const settings::ProjectCommand& command,
                                  const std::function<bool()>& is_stopped) const {
  reopen(checkout_);
  // Bubblewrap makes mount points in it, so it must hold no link that an earlier command made.
  const ScratchFolder temporary{user_};
  ShellCommand shell{.script = command.run,
                     .directory = checkout_,
                     .environment = environment_of(command),
                     .timeout = command.timeout};
  shell.environment.set("TMPDIR", kind_ == Sandbox::off ? temporary.path() : "/tmp");
  if (kind_ == Sandbox::bubblewrap)
    shell.bubblewrap = bubblewrap_line(bubblewrap_, view_, temporary.path(), command.has_network);
  return run_command(shell, SecretMasker{secrets_in(user_)}, is_stopped);
}

}  // namespace meshledger::workers
