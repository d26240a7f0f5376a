#include "bridges/mail/letter.hpp"

#include <array>
#include <random>

#include "tests/support/catch.hpp"

namespace meshledger::mail {

TEST_CASE("whatever its subject and body hold, a letter is read as it was written") {
  constexpr std::array pieces{"\"", "'",   "\\",           ":", " ", "\n",
                              "\r", "---", "type: exec-1", "é", "a"};
  std::mt19937 random{7};
  const auto any_text = [&] {
    std::string text;
    for (auto count = 1 + (random() % 6); count > 0; --count)
      text += pieces.at(random() % pieces.size());
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    const LetterFiled sent{.letter = "id",
                           .sender = "alice",
                           .recipient = "bob",
                           .type = LetterType::consult,
                           .reply_to = any_text(),
                           .subject = Text::salted(any_text()),
                           .body = Text::salted(normal_form_of(any_text()))};
    const auto file = file_for(sent, Time{});
    CAPTURE(file);
    const auto read = read_letter(file, "bob");
    REQUIRE(read);
    CHECK(read->warnings.empty());
    CHECK(read->letter.type == sent.type);
    CHECK(read->letter.reply_to == sent.reply_to);
    CHECK(read->letter.subject->content() == sent.subject->content());
    CHECK(read->letter.body.content() == sent.body.content());
  }
}

}  // namespace meshledger::mail
