#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "inspect/corpus/corpus.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::inspect::corpus {
namespace {

struct Group {
  std::string_view name;
  std::vector<Result> results{};

  std::size_t failures() const {
    return static_cast<std::size_t>(std::ranges::count_if(
        results, [](const Result& result) { return result.failure.has_value(); }));
  }
};

std::vector<Group> groups_of(const std::vector<Result>& results) {
  std::vector<Group> groups{{.name = "baseline"},
                            {.name = "caught"},
                            {.name = "anomaly"},
                            {.name = "undetectable"},
                            {.name = "coverage"}};
  for (const auto& result : results) {
    auto group = std::ranges::find(groups, result.group, &Group::name);
    if (group == groups.end()) group = groups.insert(group, {.name = result.group});
    group->results.push_back(result);
  }
  return groups;
}

std::string attribute_of(std::string_view text) {
  auto escaped = printable(text);
  for (const auto& [sign, entity] : {std::pair{"&", "&amp;"},
                                     {"<", "&lt;"},
                                     {">", "&gt;"},
                                     {"\"", "&quot;"},
                                     {"\uFFFE", "\uFFFD"},
                                     {"\uFFFF", "\uFFFD"}}) {
    boost::replace_all(escaped, sign, entity);
  }
  return '"' + escaped + '"';
}

}  // namespace

std::string text_of(const std::vector<Result>& results) {
  std::string text;
  for (const auto& [group, id, failure] : results) {
    if (failure) text += printable(fmt::format("FAILED {}: {}", id, *failure)) + '\n';
  }
  std::vector<std::vector<std::string>> rows;
  for (const auto& group : groups_of(results)) {
    rows.push_back(
        {std::string{group.name},
         fmt::format("{}/{}", group.results.size() - group.failures(), group.results.size())});
  }
  return text + columns(rows);
}

std::string junit_of(const std::vector<Result>& results) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const auto& group : groups_of(results)) {
    const auto name = attribute_of(group.name);
    xml += fmt::format("  <testsuite name={} tests=\"{}\" failures=\"{}\">\n", name,
                       group.results.size(), group.failures());
    for (const auto& result : group.results) {
      xml += fmt::format("    <testcase classname={} name={}", name, attribute_of(result.id));
      xml += result.failure
                 ? fmt::format("><failure message={}/></testcase>\n", attribute_of(*result.failure))
                 : "/>\n";
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace meshledger::inspect::corpus
