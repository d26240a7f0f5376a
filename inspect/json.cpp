#include "inspect/json.hpp"

namespace meshledger {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace meshledger
