#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace meshledger::http {

/// Takes a stream of server-sent events apart, however it is cut and whatever ends its lines.
class EventReader {
 public:
  /// Returns the data of each event that these bytes complete.
  std::vector<std::string> take(std::string_view bytes);

  /// What it holds of an event that is not complete.
  std::size_t held() const { return line_.size() + (data_ ? data_->size() : 0); }

 private:
  void take_field(std::string_view line);

  std::string line_;
  std::optional<std::string> data_;
  bool follows_return_ = false;
};

}  // namespace meshledger::http
