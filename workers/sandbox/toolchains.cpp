#include "workers/sandbox/toolchains.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

/// Each marks a folder that holds a toolchain and nothing personal: a Python environment, conda,
/// Go, a version manager such as pyenv or asdf, Volta, Node.js, a JDK, Maven, CUDA and Homebrew.
constexpr std::array toolchain_marks{"pyvenv.cfg",  "conda-meta",   "pkg/tool",    "shims",
                                     "tools/image", "include/node", "lib/modules", "bin/m2.conf",
                                     "nvvm",        "Cellar"};

/// Where any other installed program keeps its files.
constexpr std::array parts_beside_bin{"lib", "lib64", "libexec", "include", "share"};

/// A program that looks for its files in the home folder, unless a variable names another place.
struct HomeBound {
  const char* program;
  const char* variable;
  const char* usual;
};

constexpr std::array home_bound_programs{
    HomeBound{.program = "rustup", .variable = "RUSTUP_HOME", .usual = "~/.rustup"},
    HomeBound{.program = "pyenv", .variable = "PYENV_ROOT", .usual = "~/.pyenv"},
    HomeBound{.program = "rbenv", .variable = "RBENV_ROOT", .usual = "~/.rbenv"},
    HomeBound{.program = "asdf", .variable = "ASDF_DATA_DIR", .usual = "~/.asdf"},
    HomeBound{.program = "mise", .variable = "MISE_DATA_DIR", .usual = "~/.local/share/mise"},
    HomeBound{.program = "volta", .variable = "VOLTA_HOME", .usual = "~/.volta"}};

bool is_there(const Path& path) {
  std::error_code unreachable;
  return fs::exists(path, unreachable);
}

class ToolchainSearch {
 public:
  ToolchainSearch(FileView& view, const Environment& environment) : view_{view} {
    std::error_code absent;
    home_ = fs::canonical(environment.find("HOME").value_or("/"), absent);
  }

  /// Returns whether it was shown.
  bool show(const Path& folder) {
    if (!is_there(folder) || is_within(home_, folder)) return false;
    view_.show(folder);
    return true;
  }

  void add_programs_in(const Path& folder) {
    std::error_code absent;
    const auto real = fs::canonical(folder, absent);
    if (absent || !folder.is_absolute() || !show(folder) || !seen_.insert(real).second) return;
    if (is_of_distribution(real)) return;
    const auto name = real.filename();
    if (name == "bin" || name == "sbin" || name == "shims" || name == "condabin")
      add_installation(real.parent_path());
    for (const auto& entry : fs::directory_iterator{real, absent}) {
      if (entry.is_symlink(absent) && entry.is_regular_file(absent)) add_linked(entry.path());
    }
  }

 private:
  /// These hold thousands of links, which lead to nothing that is not shown already.
  static bool is_of_distribution(const Path& folder) {
    return folder == "/usr/bin" || folder == "/usr/sbin" || folder == "/bin" || folder == "/sbin" ||
           folder.native().starts_with("/nix/store/");
  }

  void add_installation(const Path& root) {
    if (is_within(home_, root)) return;
    if (root == home_ / ".local") {
      // Its `share` holds keyrings and the data of every program.
      show(root / "lib");
    } else if (std::ranges::any_of(toolchain_marks,
                                   [&](const char* mark) { return is_there(root / mark); })) {
      show(root);
    } else {
      for (const auto* part : parts_beside_bin) show(root / part);
    }
  }

  /// As pipx links its programs, and as a Python environment links its interpreter.
  void add_linked(const Path& link) {
    view_.show(link);
    std::error_code gone;
    const auto folder = fs::canonical(link, gone).parent_path();
    if (folder.filename() == "bin") add_programs_in(folder);
  }

  FileView& view_;
  Path home_;
  std::set<Path> seen_;
};

}  // namespace

Environment show_toolchains(FileView& view, const Environment& environment) {
  ToolchainSearch search{view, environment};
  for (const auto& folder : environment.list("PATH", ':')) search.add_programs_in(folder);

  Environment variables;
  for (const auto& [program, variable, usual] : home_bound_programs) {
    const auto folder = environment.expand_home(environment.find(variable).value_or(usual));
    if (environment.locate(program) && search.show(folder)) variables.set(variable, folder);
  }
  for (const auto* variable : {"JAVA_HOME", "GOROOT", "CUDA_HOME"}) {
    if (const auto folder = environment.find(variable); folder && search.show(*folder))
      variables.set(variable, *folder);
  }
  return variables;
}

}  // namespace meshledger::workers
