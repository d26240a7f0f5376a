#include "platform/http/event_reader.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "tests/support/catch.hpp"

namespace meshledger::http {

TEST_CASE("a stream gives the same events wherever it is cut, and whatever ends its lines") {
  const std::string plain = ":ok\n\nevent: e\ndata: one\ndata:  two\nid: 1\n\ndata:3\n\ndata: cut";
  for (const auto* ending : {"\n", "\r\n", "\r"}) {
    const auto stream = boost::replace_all_copy(plain, "\n", ending);
    for (std::size_t cut = 0; cut <= stream.size(); ++cut) {
      EventReader reader;
      auto events = reader.take(stream.substr(0, cut));
      std::ranges::move(reader.take(stream.substr(cut)), std::back_inserter(events));
      CHECK(events == std::vector<std::string>{"one\n two", "3"});
      CHECK(reader.held() == 9);
    }
  }
}

}  // namespace meshledger::http
