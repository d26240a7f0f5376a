#include "workers/sandbox/variables.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "platform/formats/unicode.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

// clang-format off
constexpr std::array harmless_variables{
    "PATH", "USER", "LOGNAME", "TZ", "LANG", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES",
    "CC", "CXX", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH",
    "CONDA_PREFIX", "VIRTUAL_ENV", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN"};

constexpr std::array certificate_variables{
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
    "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"};

constexpr std::array address_variables{
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "NPM_CONFIG_REGISTRY", "npm_config_registry", "YARN_NPM_REGISTRY_SERVER",
    "COREPACK_NPM_REGISTRY", "COREPACK_INTEGRITY_KEYS",
    "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL",
    "GOPROXY", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOSUMDB"};

constexpr auto harmless_npm_settings = std::to_array<std::string_view>({
    "registry", "proxy", "https-proxy", "noproxy", "strict-ssl", "nodedir", "ignore-scripts",
    "legacy-peer-deps", "omit-lockfile-registry-resolved"});
// clang-format on

bool may_hold_login(std::string_view address) {
  return address.find_first_of("@?") != std::string_view::npos;
}

/// The lines of the user's file that say where packages come from, and none that logs in there.
std::string npmrc_for(const Environment& user) {
  std::string kept = "audit=false\nfund=false\nupdate-notifier=false\n";
  std::ifstream file{user.expand_home(user.find("NPM_CONFIG_USERCONFIG").value_or("~/.npmrc"))};
  for (std::string line; std::getline(file, line);) {
    const auto equals = line.find('=');
    const auto key = trimmed(line.substr(0, equals));
    const bool is_harmless = std::ranges::count(harmless_npm_settings, key) > 0 ||
                             (key.starts_with('@') && key.ends_with(":registry"));
    if (equals != std::string::npos && is_harmless && !may_hold_login(line.substr(equals)))
      kept += trimmed(line) + '\n';
  }
  return kept;
}

/// Cargo keeps its settings beside its downloads. Only the downloads are shared, so that one
/// change cannot set how the tests of the next are run.
void link_cargo_downloads(const Path& cargo_home, const Path& cache) {
  fs::create_directory(cargo_home);
  for (const std::string name : {"registry", "git"}) {
    create_private_folder(cache / ("cargo-" + name));
    fs::create_symlink(cache / ("cargo-" + name), cargo_home / name);
  }
  fs::create_symlink(cache / "cargo-lock", cargo_home / ".package-cache");
}

}  // namespace

Environment variables_for(const Environment& user, const std::vector<std::string>& named,
                          bool has_network) {
  Environment variables{{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                        {"CI", "true"},
                        {"TERM", "dumb"},
                        {"NO_COLOR", "1"}};
  // Not by `find`, since to other programs a variable that is empty is not one that is unset.
  for (const auto& entry : user.entries()) {
    const auto name = entry.substr(0, entry.find('='));
    const auto value = entry.substr(name.size() + 1);
    const auto is_in = [&](const auto& names) { return std::ranges::count(names, name) > 0; };
    if (is_in(harmless_variables) || is_in(certificate_variables) || is_in(named) ||
        (has_network && is_in(address_variables) && !may_hold_login(value)))
      variables.set(name, value);
  }
  return variables;
}

std::vector<Path> certificate_files_of(const Environment& user) {
  std::vector<Path> files;
  for (const auto* name : certificate_variables) {
    if (const auto file = user.find(name)) files.emplace_back(*file);
  }
  return files;
}

Environment furnish_home(const Path& home, const Path& cache, const Environment& user) {
  create_private_folder(home);
  write_file(home / ".npmrc", npmrc_for(user));
  link_cargo_downloads(home / ".cargo", cache);
  return {{"HOME", home},
          {"XDG_CACHE_HOME", cache},
          {"npm_config_cache", cache / "npm"},
          {"GOMODCACHE", cache / "go-modules"},
          // Otherwise Go makes its downloads read-only, and `rm -r` cannot clear the cache.
          {"GOFLAGS", "-modcacherw"}};
}

}  // namespace meshledger::workers
