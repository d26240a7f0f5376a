#include "bridges/web/document.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "bridges/web/assets.hpp"
#include "platform/crypto/digest.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger::web {
namespace {

std::string policy_that_connects_to(std::string_view hosts) {
  return fmt::format(
      "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; "
      "connect-src {}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; "
      "trusted-types 'none'",
      to_base64(sha256({assets::script}).view()), to_base64(sha256({assets::style}).view()), hosts);
}

std::string document(std::string_view policy, std::string_view report) {
  return fmt::format(fmt::runtime(assets::frame), fmt::arg("policy", policy),
                     fmt::arg("style", assets::style), fmt::arg("report", report),
                     fmt::arg("script", assets::script));
}

}  // namespace

const std::string& content_security_policy() {
  static const auto policy = policy_that_connects_to("'self'");
  return policy;
}

std::string live_document() { return document(content_security_policy(), "null"); }

std::string report_document(const Json& report) {
  // Only a `<` could end the element that holds it, and JSON has one only within a string.
  return document(policy_that_connects_to("'none'"),
                  boost::replace_all_copy(to_text(report), "<", "\\u003c"));
}

}  // namespace meshledger::web
