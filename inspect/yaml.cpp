#include "inspect/yaml.hpp"

#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

namespace meshledger::inspect {
namespace {

/// Notes whether the last document held anything.
struct Skimmer final : YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Words = const std::string&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark /*mark*/) override { is_empty = true; }
  void OnScalar(Mark /*mark*/, Words /*tag*/, Anchor /*anchor*/, Words /*value*/) override {
    is_empty = false;
  }
  void OnSequenceEnd() override { is_empty = false; }
  void OnMapEnd() override { is_empty = false; }

  void OnDocumentEnd() override {}
  void OnNull(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnAlias(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnSequenceStart(Mark /*mark*/, Words /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnMapStart(Mark /*mark*/, Words /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}

  bool is_empty = true;
};

/// A closing `---` aside. YAML::LoadAll would never end on a stray comma.
bool has_more_documents(const std::string& yaml) {
  std::istringstream text{yaml};
  YAML::Parser parser{text};
  Skimmer skimmer;
  for (int count = 1; parser.HandleNextDocument(skimmer); ++count) {
    if (count > (skimmer.is_empty ? 2 : 1)) return true;
  }
  return false;
}

/// yaml-cpp says "illegal map value" of each, and none can be seen in an editor.
std::string_view likely_cause_in(std::string_view yaml) {
  const auto has = [yaml](std::string_view part) { return yaml.find(part) != std::string::npos; };
  if (has("\n\t")) return "; indent with spaces, not tabs";
  if (has(":\u00A0") || has("\n\u00A0"))
    return "; it has no-break spaces, which are no spaces here";
  if (has("\r") && !has("\n")) return "; its lines end in carriage returns alone";
  return yaml.starts_with("```") ? "; take it out of its code fence" : "";
}

}  // namespace

void reject(const YAML::Mark& place, std::string_view fault) {
  throw std::invalid_argument{fmt::format("line {}: {}", place.line + 1, fault)};
}

YAML::Node load_yaml(const std::string& yaml) {
  try {
    const auto document = YAML::Load(yaml);
    if (has_more_documents(yaml))
      throw std::invalid_argument{"a second document, or stray text, follows the first"};
    return document;
  } catch (const YAML::Exception& fault) {
    reject(fault.mark, fmt::format("this is not YAML: {}{}", fault.msg, likely_cause_in(yaml)));
  }
}

}  // namespace meshledger::inspect
