#include "runtime/supervision/secrets.hpp"

#include <algorithm>
#include <regex>

namespace meshledger::runtime {
namespace {

constexpr std::string_view mask = "[removed]";

}  // namespace

std::string Censor::pass(std::string_view bytes) {
  auto clean = (*this)(finish().append(bytes));
  auto doubtful = std::min(clean.size(), secret_.size());
  while (!clean.ends_with(std::string_view{secret_}.substr(0, doubtful))) --doubtful;
  held_ = clean.substr(clean.size() - doubtful);
  clean.erase(clean.size() - doubtful);
  return clean;
}

std::string Censor::operator()(std::string_view text) const {
  std::string clean;
  for (auto found = text.find(secret_); found != std::string_view::npos && !secret_.empty();
       found = text.find(secret_)) {
    clean.append(text.substr(0, found)).append(mask);
    text.remove_prefix(found + secret_.size());
  }
  return clean.append(text);
}

std::string without_credentials(const std::string& text) {
  static const std::regex labelled{
      R"(((?:bearer|basic) +|(?:api[_-]?key|secret|token|password|passwd|credential)[\w-]*["']? *[:=] *["']?|://[^\s:/@]+:(?=[^\s@/]+@))[^\s"',;&@]{4,})",
      std::regex::icase};
  static const std::regex by_prefix{
      R"(\b(?:sk-|xai-|gsk_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|AIza|eyJ|ml[hst]_)[\w.-]{8,})"};
  return std::regex_replace(std::regex_replace(text, labelled, "$1" + std::string{mask}), by_prefix,
                            std::string{mask});
}

}  // namespace meshledger::runtime
