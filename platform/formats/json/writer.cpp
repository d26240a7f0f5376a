#include "platform/formats/json/writer.hpp"

#include "platform/formats/quoting.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger {

void JsonWriter::key(std::string_view name) {
  begin_element();
  sink_(printable(in_quotes(name)) + ": ");
  follows_key_ = true;
}

void JsonWriter::value(const Json& json, const Fillers& fillers) {
  if (json.is_object()) {
    object([&] {
      for (const auto& member : as_object(json)) {
        key(member.first);
        if (member.second.is_null() && fillers.contains(member.first)) {
          fillers.at(member.first)();
        } else {
          value(member.second, fillers);
        }
      }
    });
  } else if (json.is_array()) {
    array([&] {
      for (const auto& item : as_array(json)) value(item, fillers);
    });
  } else {
    begin_element();
    sink_(printable(to_verbatim_text(json)));
    end_element();
  }
}

void JsonWriter::nest(char opening, const std::function<void()>& content, char closing) {
  begin_element();
  sink_({&opening, 1});
  margin_ += "  ";
  is_first_ = true;
  content();
  margin_.resize(margin_.size() - 2);
  if (!is_first_) sink_(margin_);
  sink_({&closing, 1});
  end_element();
}

void JsonWriter::begin_element() {
  if (std::exchange(follows_key_, false) || margin_.size() == 1) return;
  if (!is_first_) sink_(",");
  sink_(margin_);
}

void JsonWriter::end_element() {
  is_first_ = false;
  if (margin_.size() == 1) sink_("\n");
}

std::string to_indented_text(const Json& json) {
  std::string text;
  JsonWriter{[&text](std::string_view piece) { text += piece; }}.value(json);
  return text;
}

}  // namespace meshledger
