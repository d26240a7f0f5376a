#include "platform/formats/json/writer.hpp"

#include <boost/json/serialize.hpp>

#include "platform/formats/terminal.hpp"

namespace meshledger {

void JsonWriter::key(std::string_view name) {
  begin_element();
  sink_(printable(boost::json::serialize(name)) + ": ");
  follows_key_ = true;
}

void JsonWriter::value(const Json& json, const Fillers& fillers) {
  if (json.is_object()) {
    object([&] {
      for (const auto& member : json.get_object()) {
        key(member.key());
        if (member.value().is_null() && fillers.contains(member.key())) {
          fillers.at(member.key())();
        } else {
          value(member.value(), fillers);
        }
      }
    });
  } else if (json.is_array()) {
    array([&] {
      for (const auto& item : json.get_array()) value(item, fillers);
    });
  } else {
    begin_element();
    sink_(json.is_double() ? text_of_number(json.get_double())
                           : printable(boost::json::serialize(json)));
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
