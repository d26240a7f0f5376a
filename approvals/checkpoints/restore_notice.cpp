#include "approvals/checkpoints/restore_notice.hpp"

#include <sstream>

#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger::approvals {
namespace {

std::string fields_of(const RestoreNotice& notice) {
  return fmt::format("{} {} {}", to_milliseconds(notice.time), notice.abandoned.text(),
                     notice.resumed.text());
}

std::string statement_of(const RestoreNotice& notice) {
  return fmt::format("meshledger restore v1\n{}\n", fields_of(notice));
}

std::optional<RestoreNotice> notice_in(const std::string& line, const PublicKey& key) {
  std::istringstream words{line};
  Duration::rep time = 0;
  words >> time;
  const auto abandoned = TreeHead::read(words);
  const auto resumed = TreeHead::read(words);
  std::string encoded;
  words >> encoded;
  const auto signature = Signature::from(from_base64(encoded).value_or(""));
  if (!abandoned || !resumed || !signature || !is_storable(Duration{time})) return std::nullopt;
  const RestoreNotice notice{
      .time = Time{Duration{time}}, .abandoned = *abandoned, .resumed = *resumed};
  return is_signed_by(key, statement_of(notice), *signature) ? std::optional{notice} : std::nullopt;
}

}  // namespace

std::string RestoreNotice::id() const {
  constexpr std::size_t digits = 20;
  return sha256({statement_of(*this)}).hex().substr(0, digits);
}

std::string RestoreNotice::describe() const {
  return fmt::format("on {} UTC, a log of {} was given up for one of {}", format_time(time),
                     counted(abandoned.end.index, "event"), resumed.end.index);
}

std::string RestoreNotice::signed_with(const SecretKey& key) const {
  return fmt::format("{} {}\n", fields_of(*this), to_base64(key.sign(statement_of(*this)).view()));
}

std::vector<RestoreNotice> RestoreNotice::all_in(std::string_view lines, const PublicKey& key) {
  std::vector<RestoreNotice> notices;
  std::istringstream stream{std::string{lines}};
  for (std::string line; std::getline(stream, line);) {
    if (const auto notice = notice_in(line, key)) notices.push_back(*notice);
  }
  return notices;
}

}  // namespace meshledger::approvals
