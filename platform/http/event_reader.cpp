#include "platform/http/event_reader.hpp"

#include <utility>

namespace meshledger::http {

std::vector<std::string> EventReader::take(std::string_view bytes) {
  std::vector<std::string> events;
  for (const char byte : bytes) {
    if (std::exchange(follows_return_, byte == '\r') && byte == '\n') continue;
    if (byte != '\r' && byte != '\n') {
      line_ += byte;
    } else if (!line_.empty()) {
      take_field(std::exchange(line_, {}));
    } else if (auto data = std::exchange(data_, std::nullopt)) {
      events.push_back(*std::move(data));
    }
  }
  return events;
}

void EventReader::take_field(std::string_view line) {
  constexpr std::string_view name = "data:";
  if (!line.starts_with(name)) return;
  line.remove_prefix(name.size());
  if (line.starts_with(' ')) line.remove_prefix(1);
  (data_ ? data_->append("\n") : data_.emplace()).append(line);
}

}  // namespace meshledger::http
