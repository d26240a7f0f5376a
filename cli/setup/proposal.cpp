#include "cli/setup/proposal.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/refs.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

/// How one kind of project is tested.
struct Recipe {
  std::string name;
  /// Empty if there is nothing to fetch.
  std::string setup{};
  std::string test;
  /// Then the usual time limit may be too short.
  bool compiles = false;
};

/// What a clean checkout of the repository will have.
class ProjectFiles {
 public:
  ProjectFiles(const Path& top, const Environment& environment)
      : top_{top}, environment_{environment}, git_{top, environment, run_to_end} {
    for (auto& path : git_.paths({"ls-files", "-z"})) tracked_.insert(std::move(path));
    all_ = tracked_;
    for (auto& path : git_.paths({"ls-files", "--others", "--exclude-standard", "-z"}))
      all_.insert(std::move(path));
  }

  bool has(const std::string& path) const { return all_.contains(path); }
  bool has_any(const auto& is_wanted) const { return std::ranges::any_of(all_, is_wanted); }
  bool has_program(const std::string& name) const { return environment_.locate(name).has_value(); }

  /// One that was left out when its manifest was committed is taken to stay out.
  bool has_lock(const std::string& lock, const std::string& manifest) const {
    return tracked_.contains(lock) || (has(lock) && !tracked_.contains(manifest));
  }

  /// Empty if there is no such file.
  std::string text_of(const std::string& path) const {
    if (!has(path) || !is_regular_file(top_ / path)) return "";
    return std::string{without_byte_order_mark(read_file(top_ / path, limits::host_file_bytes))};
  }

  bool mentions(const std::string& path, std::string_view words) const {
    return boost::icontains(text_of(path), words);
  }

  /// What to add to a command that makes `folder`, so that git ignores it.
  std::string ignoring(const std::string& folder) const {
    // A rule of the user's own would not hold in another clone.
    const auto rule = git_.ask(
        {"--no-literal-pathspecs", "check-ignore", "--verbose", "--no-index", folder + '/'});
    if (rule && rule->starts_with(".gitignore:")) return "";
    return fmt::format(" && mkdir -p {0} && echo '*' > {0}/.gitignore", folder);
  }

 private:
  Path top_;
  Environment environment_;
  git::Git git_;
  std::set<std::string> tracked_;
  std::set<std::string> all_;
};

std::optional<Recipe> node_recipe(const ProjectFiles& files) {
  const auto manifest = parse_json(files.text_of("package.json"));
  const auto script = manifest ? text_in(member_at(*manifest, {"scripts", "test"})) : "";
  if (script.empty() || boost::contains(script, "no test specified")) return std::nullopt;

  const auto has_lock = [&](const char* lock) { return files.has_lock(lock, "package.json"); };
  const auto by_corepack = [&](const std::string& name) {
    return files.has_program(name) ? name : "corepack " + name;
  };
  std::string manager = "npm";
  std::string install = "install --no-package-lock";
  if (has_lock("pnpm-lock.yaml")) {
    manager = by_corepack("pnpm");
    // It would put its store into the checkout, which is another mount than the home folder.
    install = R"(install --frozen-lockfile --store-dir "$XDG_CACHE_HOME/pnpm-store")";
  } else if (has_lock("yarn.lock")) {
    manager = by_corepack("yarn");
    install = files.mentions("yarn.lock", "__metadata:") ? "install --immutable"
                                                         : "install --frozen-lockfile";
  } else if (has_lock("package-lock.json") || has_lock("npm-shrinkwrap.json")) {
    install = "ci";
  }
  return Recipe{.name = "node",
                .setup = fmt::format("{} {}{}", manager, install, files.ignoring("node_modules")),
                .test = manager + " test"};
}

std::optional<Recipe> cargo_recipe(const ProjectFiles& files) {
  if (!files.has("Cargo.toml")) return std::nullopt;
  return Recipe{.name = "cargo",
                .setup = files.has_lock("Cargo.lock", "Cargo.toml")
                             ? "cargo fetch --locked"
                             : "cargo fetch && git clean -fq Cargo.lock",
                .test = "cargo test --offline --workspace",
                .compiles = true};
}

std::optional<Recipe> go_recipe(const ProjectFiles& files) {
  if (!files.has("go.mod")) return std::nullopt;
  // Without -count, Go would answer from the results that it has cached.
  return Recipe{.name = "go",
                .setup = files.has("vendor/modules.txt") ? "" : "go mod download",
                .test = "go test -count=1 ./..."};
}

std::optional<Recipe> cmake_recipe(const ProjectFiles& files) {
  if (!files.has("CMakeLists.txt")) return std::nullopt;
  const bool is_taken = files.has_any([](const auto& path) { return path.starts_with("build/"); });
  const std::string folder = is_taken ? "_build" : "build";
  const auto build = fmt::format(
      "cmake --build {0} --parallel $(nproc) && ctest --test-dir {0} --output-on-failure", folder);
  const bool downloads = files.has_any([&](const std::string& path) {
    return (path.ends_with("CMakeLists.txt") || path.ends_with(".cmake")) &&
           (files.mentions(path, "FetchContent_") || files.mentions(path, "CPMAddPackage"));
  });
  const auto configure = "cmake -S . -B " + folder;
  if (!downloads)
    return Recipe{.name = "cmake", .test = configure + " && " + build, .compiles = true};
  return Recipe{
      .name = "cmake",
      .setup = configure + " -DFETCHCONTENT_UPDATES_DISCONNECTED=ON" + files.ignoring(folder),
      .test = build,
      .compiles = true};
}

bool is_python_test(const Path& path) {
  const auto name = path.filename().string();
  return name == "pytest.ini" || name.ends_with("_test.py") ||
         (name.starts_with("test_") && name.ends_with(".py"));
}

std::optional<Recipe> pytest_recipe(const ProjectFiles& files) {
  if (!files.has_any(is_python_test) && !files.mentions("pyproject.toml", "[tool.pytest"))
    return std::nullopt;
  std::string needs;
  for (const std::string list :
       {"requirements.txt", "requirements-dev.txt", "requirements-test.txt"}) {
    if (!is_blank(files.text_of(list))) needs += " -r " + list;
  }
  if (files.mentions("pyproject.toml", "dependencies") ||
      files.mentions("setup.py", "install_requires") ||
      files.mentions("setup.cfg", "install_requires"))
    needs += " -e . && git clean -fdq '*.egg-info'";

  if (needs.empty() && files.has_program("pytest"))
    return Recipe{.name = "pytest", .test = "PYTHONPATH=.:src pytest"};
  return Recipe{
      .name = "pytest",
      .setup = fmt::format(
          "python3 -m venv --system-site-packages .venv{} && .venv/bin/pip install pytest{}",
          files.ignoring(".venv"), needs),
      .test = "PYTHONPATH=src .venv/bin/python -m pytest"};
}

std::optional<Recipe> make_recipe(const ProjectFiles& files) {
  const auto rules = '\n' + files.text_of("GNUmakefile") + '\n' + files.text_of("makefile") + '\n' +
                     files.text_of("Makefile");
  if (is_blank(rules)) return std::nullopt;
  for (const std::string goal : {"test", "check"}) {
    if (boost::contains(rules, '\n' + goal + ':') || boost::contains(rules, '\n' + goal + " :"))
      return Recipe{.name = "make", .test = "make " + goal, .compiles = true};
  }
  return Recipe{.name = "make", .test = "make", .compiles = true};
}

std::vector<Recipe> recipes_for(const ProjectFiles& files) {
  std::vector<Recipe> recipes;
  for (const auto find : {node_recipe, cargo_recipe, go_recipe, cmake_recipe}) {
    if (auto recipe = find(files)) recipes.push_back(*std::move(recipe));
  }
  // Python files are found in projects of every kind, and a Makefile mostly wraps another tool.
  const bool is_python =
      files.has("pyproject.toml") || files.has("pytest.ini") || files.has("setup.py");
  if (auto recipe = pytest_recipe(files); recipe && (is_python || recipes.empty()))
    recipes.push_back(*std::move(recipe));
  if (auto recipe = make_recipe(files); recipe && recipes.empty())
    recipes.push_back(*std::move(recipe));
  return recipes;
}

std::string likely_target_of(const Path& top, const Environment& environment) {
  if (const auto main = git::Refs{top, environment}.main_branch()) return main->name();
  const auto current = git::Git{top, environment, run_to_end}({"branch", "--show-current"});
  return current.empty() ? "main" : current;
}

/// A JSON string is valid YAML too.
std::string as_yaml(const std::string& branch) {
  const auto is_plain = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '/' || each == '.';
  };
  return std::ranges::all_of(branch, is_plain) ? branch : printable(to_text(to_json(branch)));
}

}  // namespace

ProjectProposal propose_project(const Path& top, const Environment& environment) {
  const auto recipes = recipes_for({top, environment});
  const auto target = likely_target_of(top, environment);
  std::vector<std::string> setups;
  std::string tests;
  for (const auto& [name, setup, test, compiles] : recipes) {
    if (!setup.empty()) setups.push_back(setup);
    tests +=
        fmt::format("  {}:{}\n", recipes.size() == 1 ? "unit" : name,
                    compiles ? fmt::format("\n    run: {}\n    timeout: 30m", test) : ' ' + test);
  }
  auto yaml = fmt::format(
      "# How meshledger tests this project. The setup has the network, and the tests do not.\n"
      "target: {}\n",
      as_yaml(target));
  if (!setups.empty()) yaml += fmt::format("setup: {}\n", fmt::join(setups, " && "));
  yaml += tests.empty() ? "# tests:\n#   unit: ./run-tests\n" : "tests:\n" + tests;
  return {.yaml = yaml, .target = target, .has_tests = !tests.empty()};
}

}  // namespace meshledger::cli
