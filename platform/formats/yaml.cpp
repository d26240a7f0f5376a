#include "platform/formats/yaml.hpp"

#include <algorithm>
#include <istream>
#include <set>
#include <stdexcept>

#include <fmt/ranges.h>
#include <iconv.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include "platform/formats/unicode.hpp"
#include "platform/handle.hpp"
#include "platform/limits.hpp"

namespace meshledger {
namespace {

[[noreturn]] void reject_for_size() {
  throw std::invalid_argument{
      fmt::format("it has too many values; the limit is {}, keys included", limits::yaml_values)};
}

/// Hands a text to yaml-cpp, which may scan a whole list in brackets, and hold it, before it tells
/// of the first item. So what it takes without telling of any value is limited too.
class LimitedStreamBuffer final : public std::streambuf {
 public:
  explicit LimitedStreamBuffer(std::string_view text) : rest_{text} {}

  void count_value() {
    punctuation_ = bytes_ = 0;
    if (++values_ > limits::yaml_values) reject_for_size();
  }

 protected:
  int_type underflow() override {
    if (rest_.empty()) return traits_type::eof();
    piece_ = rest_.substr(0, 4 * limits::kibibyte);
    rest_.remove_prefix(piece_.size());
    for (const char mark : std::string_view{",[]{}:?&*!#\"'"})
      punctuation_ += static_cast<std::size_t>(std::ranges::count(piece_, mark));
    if (punctuation_ > limits::yaml_values) reject_for_size();
    bytes_ += piece_.size();
    if (bytes_ > limits::yaml_scalar_bytes) {
      throw std::invalid_argument{
          fmt::format("it has a text, a gap or a value in brackets of over {} MiB; JSON belongs in "
                      "a .json file",
                      limits::yaml_scalar_bytes / limits::mebibyte)};
    }
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return traits_type::to_int_type(piece_.front());
  }

 private:
  std::string_view rest_;
  std::string piece_;
  std::size_t values_ = 0;
  /// Since the last value.
  std::size_t punctuation_ = 0;
  std::size_t bytes_ = 0;
};

/// Counts values, and notes whether the last document held anything.
struct ValueCounter final : YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Words = const std::string&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  explicit ValueCounter(std::string_view text) : meter{text} {}

  void OnDocumentStart(Mark /*mark*/) override { is_empty = true; }
  void OnDocumentEnd() override {}
  void OnNull(Mark /*mark*/, Anchor /*anchor*/) override { meter.count_value(); }
  void OnAlias(Mark /*mark*/, Anchor /*anchor*/) override { meter.count_value(); }
  void OnScalar(Mark /*mark*/, Words /*tag*/, Anchor /*anchor*/, Words /*value*/) override {
    note_content();
  }
  void OnSequenceStart(Mark /*mark*/, Words /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnSequenceEnd() override { note_content(); }
  void OnMapStart(Mark /*mark*/, Words /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnMapEnd() override { note_content(); }

  void note_content() {
    meter.count_value();
    is_empty = false;
  }

  LimitedStreamBuffer meter;
  bool is_empty = true;
};

/// Reads `yaml` without keeping it. YAML::LoadAll would never end on a stray comma.
void require_one_small_document(std::string_view yaml) {
  ValueCounter skimmer{yaml};
  std::istream text{&skimmer.meter};
  YAML::Parser parser{text};
  for (int count = 1; parser.HandleNextDocument(skimmer); ++count) {
    // A closing `---` begins an empty one.
    if (count > (skimmer.is_empty ? 2 : 1))
      throw std::invalid_argument{"a second document, or stray text, follows the first"};
  }
}

/// yaml-cpp's own words, such as "illegal map value", help with none of these.
std::string_view likely_cause_in(std::string_view yaml) {
  const auto has = [yaml](std::string_view part) { return yaml.find(part) != std::string::npos; };
  if (has("\n\t")) return "; indent with spaces, not tabs";
  if (has(":\u00A0") || has("\n\u00A0"))
    return "; it has no-break spaces, which are no spaces here";
  if (has("\r") && !has("\n")) return "; its lines end in carriage returns alone";
  if (has(": *") || has("- *") || has("[*"))
    return "; put quotes around a value that begins with *";
  return yaml.starts_with("```") ? "; take it out of its code fence" : "";
}

}  // namespace

void reject_yaml(const YAML::Mark& place, std::string_view fault) {
  throw std::invalid_argument{fmt::format("line {}: {}", place.line + 1, fault)};
}

std::string yaml_as_utf8(std::string_view yaml) {
  if (!yaml.starts_with("\xff\xfe") && !yaml.starts_with("\xfe\xff"))
    return std::string{without_byte_order_mark(yaml)};
  const Handle<void, iconv_close> converter{iconv_open("UTF-8", "UTF-16")};
  std::string utf8(2 * yaml.size(), '\0');
  auto* input = const_cast<char*>(yaml.data());
  auto* output = utf8.data();
  auto unread = yaml.size();
  auto room = utf8.size();
  iconv(converter.get(), &input, &unread, &output, &room);
  if (unread > 0) throw std::invalid_argument{"it is broken UTF-16; save the file as UTF-8"};
  return {utf8.data(), output};
}

YAML::Node load_yaml(const std::string& yaml) {
  try {
    require_one_small_document(yaml);
    return YAML::Load(yaml);
  } catch (const YAML::DeepRecursion& fault) {
    reject_yaml(fault.mark, fmt::format("it is nested more than {} deep", limits::json_depth));
  } catch (const YAML::Exception& fault) {
    reject_yaml(fault.mark,
                fmt::format("this is not YAML: {}{}", fault.msg, likely_cause_in(yaml)));
  }
}

void require_yaml_keys(const YAML::Node& map, const std::vector<std::string_view>& known,
                       const std::vector<std::string_view>& may_be_empty) {
  if (!map.IsMap())
    reject_yaml(map.Mark(), fmt::format("this should be a YAML mapping, with keys from {}",
                                        fmt::join(known, ", ")));
  std::set<std::string> met;
  for (const auto& entry : map) {
    const auto& name = entry.first.Scalar();
    if (std::ranges::count(known, name) == 0)
      reject_yaml(entry.first.Mark(), fmt::format("'{}' is not a known key; use one of {}", name,
                                                  fmt::join(known, ", ")));
    if (!met.insert(name).second)
      reject_yaml(entry.first.Mark(), fmt::format("'{}' is given twice", name));
    if (entry.second.IsNull() && std::ranges::count(may_be_empty, name) == 0)
      reject_yaml(entry.first.Mark(), fmt::format("'{}' has no value", name));
  }
}

}  // namespace meshledger
