#include "mesh/fleets/models.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "platform/formats/unicode.hpp"

namespace meshledger::mesh {

bool is_same_model(std::string_view requested, std::string_view observed) {
  const auto is_name_of = [](const std::string& name, const std::string& full_name) {
    return name == full_name ||
           (!full_name.starts_with('/') && name == without_provider(full_name));
  };
  const auto one = folded(requested);
  const auto other = folded(observed);
  return !one.empty() && !other.empty() && (is_name_of(one, other) || is_name_of(other, one));
}

std::string without_provider(std::string_view model) {
  return std::string{model.substr(model.find('/') + 1)};
}

bool is_same_claude_model(std::string_view requested, std::string_view observed) {
  auto name = without_provider(requested);
  name = name.substr(0, name.find('['));  // As in sonnet[1m], which only widens the context.
  if (is_same_model(name, observed)) return true;
  if (std::ranges::all_of(name, boost::is_alpha()))
    return boost::icontains(observed, "claude-" + name + "-");
  constexpr std::string_view date = "-20260131";
  return observed.size() == name.size() + date.size() &&
         boost::istarts_with(observed, name + "-20");
}

}  // namespace meshledger::mesh
