#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

struct Archive : Ledger {
  void add(const Names& payloads) {
    for (const auto& payload : payloads) send("a", "b", {{"payload", payload}});
  }

  Names found(Fields question) {
    Names payloads;
    const auto reply = call("search_messages", question);
    for (const auto& message : as_array(reply.at("messages")))
      payloads.push_back(str(message.at("payload")));
    return payloads;
  }

  Names with(const std::string& words) { return found({{"query", words}}); }
};

TEST_CASE("a search finds whole words in any order, whatever their case or accents") {
  Archive archive;
  archive.add({"Le café est prêt", "cafe\u0301 noir", "Tiếng Việt", "ПРИВЕТ мир",
               "retry_count in src/net.cpp", "done🥳now"});
  CHECK(archive.with("CAFE") == Names{"cafe\u0301 noir", "Le café est prêt"});
  CHECK(archive.with("pret café") == Names{"Le café est prêt"});
  CHECK(archive.with("viet").size() == 1);
  CHECK(archive.with("привет").size() == 1);
  CHECK(archive.with("src/net.cpp retry_count").size() == 1);
  CHECK(archive.with("done").size() == 1);
  CHECK(archive.with("caf").empty());
}

TEST_CASE("a search finds any run of a script that has no spaces") {
  Archive archive;
  archive.add({"请检查数据库迁移脚本", "据说库存不足", "修复bug之后", "テストを追加しました",
               "서버가 느립니다"});
  CHECK(archive.with("数据库") == Names{"请检查数据库迁移脚本"});
  CHECK(archive.with("迁移\u3000检查").size() == 1);
  CHECK(archive.with("库").size() == 2);
  CHECK(archive.with("据库").size() == 1);
  CHECK(archive.with("库据").empty());
  for (const auto* words : {"bug", "テスト", "서버"}) CHECK(archive.with(words).size() == 1);
}

TEST_CASE("a word is found however it is spelled, and a vowel mark still tells words apart") {
  Archive archive;
  archive.add({"Łódź Đà Nẵng smørrebrød Straße", "\u1112\u1161\u11ab か\u3099 ＡＰＩ１２３ ｶﾀｶﾅ",
               "\x1b[1;31mError\x1b[0m ⚠️slow", "请修改配置文件，然后重试", "ไม้ काम"});
  for (const auto* words : {"lodz da nang", "smorrebrod,STRASSE", "한 が api123 カタカナ",
                            "error slow", "配置，重试", "配置、重试", "ไม้ काम"}) {
    CAPTURE(words);
    CHECK(archive.with(words).size() == 1);
  }
  for (const auto* words : {"ไม่", "कीम"}) CHECK(archive.with(words).empty());
}

TEST_CASE("nothing in a query is syntax") {
  Archive archive;
  archive.add({"cats AND dogs", "cats NOT here", "near words: facets"});
  CHECK(archive.with("cats OR dogs").empty());
  CHECK(archive.with("cats NOT") == Names{"cats NOT here"});
  for (const auto* words :
       {"\"dogs", "dogs*", "-dogs", "(dogs", "^dogs", "dogs -> cats", "dogs'; --", "NEAR(words)"})
    CHECK(archive.with(words).size() == 1);
  for (const auto& words :
       Names{"\"", "*", ")", "f66", "facets:f66", "\u3001", std::string{"x\0y", 3}})
    CHECK(archive.with(words).empty());
  CHECK(archive.warnings.empty());
}

TEST_CASE("filters narrow a search, with words or without") {
  Archive archive;
  archive.send("a", "b", {{"payload", "one x"}, {"correlation_id", "T-1"}, {"type", "question"}});
  archive.now += 1s;
  archive.send("c", "a", {{"payload", "two x"}, {"correlation_id", "t-1"}, {"type", "alert"}});
  archive.now += 1s;
  archive.send("c", "b", {{"payload", "three x"}, {"fleet_id", "g"}, {"type", "alert"}});
  CHECK(archive.found({}).size() == 3);
  CHECK(archive.found({{"agent_id", "a"}}) == Names{"two x", "one x"});
  CHECK(archive.found({{"fleet_id", "g"}, {"query", "x"}}) == Names{"three x"});
  CHECK(archive.found({{"type", "alert"}, {"agent_id", "b"}}) == Names{"three x"});
  CHECK(archive.found({{"correlation_id", "T-1"}}) == Names{"one x"});
  CHECK(archive.found({{"from", archive.now - 1s}, {"to", archive.now}}) == Names{"two x"});
  CHECK(archive.found({{"from", archive.now + 1s}, {"query", "x"}}).empty());
  CHECK(archive.found({{"fleet_id", "g"}, {"query", "?"}}).empty());
}

TEST_CASE("a long message is shown around the word, and whole when asked for") {
  Archive archive;
  std::string payload;
  for (int count = 0; count < 5000; ++count) payload += "é ";
  payload += "Needle " + payload;
  const auto id = archive.send("a", "b", {{"payload", payload}});
  const auto hit =
      at_pointer(archive.call("search_messages", {{"query", "needle"}}), "/messages/0");
  CHECK(hit.at("payload_truncated") == true);
  CHECK(str(hit.at("payload")).find("Needle") != std::string::npos);
  CHECK(payload.substr(hit.at("payload_offset").get<std::size_t>())
            .starts_with(str(hit.at("payload"))));
  CHECK(archive.found({{"message_id", id}}) == Names{payload});
}

TEST_CASE("redacted words leave the index, and it stays sound") {
  Archive archive;
  archive.add({"the password is hunter2", "another password"});
  if (GENERATE(true, false)) REQUIRE(archive.with("hunter2").size() == 1);
  archive.redact({{1}});
  CHECK(archive.with("hunter2").empty());
  CHECK(archive.with("password") == Names{"another password"});
  CHECK(archive.found({{"agent_id", "a"}}) == Names{"another password", "[redacted]"});
  archive.edit_rows("INSERT INTO search (search) VALUES ('integrity-check')");
  CHECK(archive.caught() == Checks{});
}

TEST_CASE("no write and no other query indexes words") {
  Archive archive;
  archive.add({"hello"});
  const auto trails = [&] {
    return archive.store().ask(projections::search::trails, Position{archive.size()});
  };
  archive.call("get_inbox", {{"agent_id", "b"}});
  CHECK(trails());
  while (archive.executor().poll_timeout(true) == Duration{}) archive.executor().use_idle_time();
  CHECK_FALSE(trails());
}

}  // namespace
}  // namespace meshledger::testing
