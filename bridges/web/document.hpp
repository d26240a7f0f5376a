#pragma once

#include <string>

#include "platform/formats/json/json_fwd.hpp"

/// The one HTML file, with its style and script in it, that is the page or a report.
namespace meshledger::web {

/// Lets that style and that script run, and nothing else. No string can become markup under it.
const std::string& content_security_policy();

/// It holds nothing of any ledger, and asks its listener.
std::string live_document();
/// It holds all that it shows, and can ask nobody.
std::string report_document(const Json& report);

}  // namespace meshledger::web
