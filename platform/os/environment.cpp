#include "platform/os/environment.hpp"

#include <stdexcept>

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <unistd.h>

#include "platform/formats/unicode.hpp"

namespace meshledger {
namespace {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, [separator](char character) { return character == separator; });
}

bool is_program(const Path& path) {
  std::error_code unreachable;
  return std::filesystem::is_regular_file(path, unreachable) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

Environment Environment::of_this_process() {
  std::string block;
  for (const auto* entry = environ; *entry != nullptr; ++entry)
    block.append(*entry).push_back('\0');
  return from_block(block);
}

Environment Environment::from_block(std::string_view block) {
  Environment environment;
  for (const auto& entry : split(block, '\0')) {
    const auto equals = entry.find('=');
    if (equals != std::string::npos)
      environment.values_.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return environment;
}

std::string Environment::block() const {
  std::string block;
  for (const auto& entry : entries()) block.append(entry).push_back('\0');
  return block;
}

std::vector<std::string> Environment::entries() const {
  std::vector<std::string> entries;
  entries.reserve(values_.size());
  for (const auto& [name, value] : values_) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

void Environment::erase(std::initializer_list<std::string> names) {
  for (const auto& name : names) values_.erase(name);
}

Environment Environment::only(std::initializer_list<std::string> names) const {
  Environment kept;
  for (const auto& name : names) {
    if (const auto value = find(name)) kept.set(name, *value);
  }
  return kept;
}

std::optional<std::string> Environment::find(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || is_blank(found->second)) return std::nullopt;
  return found->second;
}

std::vector<std::string> Environment::list(const std::string& name, char separator) const {
  auto items = split(find(name).value_or(""), separator);
  for (auto& item : items) boost::trim(item);
  std::erase(items, "");
  return items;
}

Json Environment::json(const std::string& name) const {
  auto parsed = parse_json(find(name).value_or("null"));
  if (!parsed) throw std::invalid_argument{fmt::format("{} holds {}", name, parsed.error())};
  return std::move(*parsed);
}

Path Environment::expand_home(const std::string& path) const {
  const auto home = find("HOME");
  return home && path.starts_with("~/") ? *home + path.substr(1) : path;
}

std::optional<Path> Environment::config_folder() const {
  if (const auto config = find("XDG_CONFIG_HOME")) return expand_home(*config) / "meshledger";
  if (const auto home = find("HOME")) return Path{*home} / ".config/meshledger";
  return std::nullopt;
}

std::optional<Path> Environment::locate(const std::string& program) const {
  const bool is_bare = program.find('/') == std::string::npos;
  for (const Path folder : is_bare ? list("PATH", ':') : std::vector{find("PWD").value_or("/")}) {
    auto path = folder / expand_home(program);
    if (path.is_absolute() && is_program(path)) return path;
  }
  return std::nullopt;
}

}  // namespace meshledger
