#include "settings/prices.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/formats/yaml.hpp"
#include "schema/usage.hpp"
#include "settings/settings.hpp"

namespace meshledger::settings {
namespace {

/// Without `usual` the rate is required.
double rate_in(const YAML::Node& entry, const std::string& key, std::optional<double> usual = {}) {
  constexpr double highest_rate = 10'000;
  const auto node = entry[key];
  const auto rate = node ? parse_dollars(node.Scalar()) : usual;
  if (!rate || *rate > highest_rate) {
    reject_yaml(node ? node.Mark() : entry.Mark(),
                fmt::format("'{}' should be dollars for a million tokens, such as 1.25", key));
  }
  return *rate;
}

Price price_in(const YAML::Node& entry) {
  require_yaml_keys(entry, {"input", "output", "cache_read", "cache_write"});
  const auto input = rate_in(entry, "input");
  return {.input = input,
          .output = rate_in(entry, "output"),
          .cache_read = rate_in(entry, "cache_read", input),
          .cache_write = rate_in(entry, "cache_write", input)};
}

}  // namespace

std::uint64_t Price::cost_of(const Usage& usage) const {
  const auto read = std::min(usage.cache_read_tokens.value_or(0), usage.input_tokens);
  const auto written = std::min(usage.cache_write_tokens.value_or(0), usage.input_tokens - read);
  const auto at = [](double rate, std::uint64_t tokens) {
    return rate * static_cast<double>(tokens);
  };
  return static_cast<std::uint64_t>(std::llround(at(input, usage.input_tokens - read - written) +
                                                 at(cache_read, read) + at(cache_write, written) +
                                                 at(output, usage.output_tokens)));
}

Path PriceTable::file_in(const Environment& environment) {
  return prices.find(environment)
      .value_or(environment.config_folder().value_or("/") / "prices.yaml");
}

PriceTable PriceTable::load(const Environment& environment) {
  const auto file = file_in(environment);
  try {
    return exists(file) ? parse(read_whole_file(file, limits::price_table_bytes)) : PriceTable{};
  } catch (const std::exception& fault) {
    throw std::invalid_argument{printable(fmt::format("{}: {}", file.string(), fault.what()))};
  }
}

PriceTable PriceTable::parse(const std::string& yaml) {
  const auto models = load_yaml(yaml);
  if (!models.IsNull() && !models.IsMap())
    reject_yaml(models.Mark(), "it should have a line such as `gpt-5: {input: 1.25, output: 10}`");
  PriceTable table;
  for (const auto& entry : models) {
    const auto& model = entry.first.Scalar();
    if (!table.prices_.emplace(folded(model), price_in(entry.second)).second)
      reject_yaml(entry.first.Mark(), fmt::format("the model '{}' is listed twice", model));
  }
  return table;
}

std::optional<Price> PriceTable::price_of(std::string_view model) const {
  const auto whole = folded(model);
  const auto bare = whole.substr(whole.rfind('/') + 1);
  std::vector names{whole, bare};
  for (const auto& name : {whole, bare}) {
    for (auto length = name.size(); length > 0; --length)
      names.push_back(name.substr(0, length) + '*');
  }
  names.emplace_back("*");
  for (const auto& name : names) {
    if (const auto found = prices_.find(name); found != prices_.end()) return found->second;
  }
  return std::nullopt;
}

Usage PriceTable::priced(std::string_view model, Usage usage) const {
  if (const auto price = usage.cost ? std::nullopt : price_of(model))
    usage.cost = price->cost_of(usage);
  return usage;
}

}  // namespace meshledger::settings
