#include "tests/fuzz/mutation.hpp"

#include <cstdint>
#include <random>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>

#include "tests/support/ledger.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);

namespace meshledger::testing::fuzz {
namespace {

std::string mutate_bytes(std::string bytes, std::size_t room) {
  const auto size = std::min(bytes.size(), room);
  bytes.resize(room);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, room));
  return bytes;
}

void collect(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (auto* items = value.if_array()) {
    for (auto& item : *items) collect(item, values);
  } else if (auto* fields = value.if_object()) {
    for (auto& field : *fields) collect(field.value(), values);
  }
}

void mutate_value(Json& root, std::minstd_rand& random) {
  static const auto extremes = json(R"([null, true, false, 0, 1, -1, 2, 0.5, 1e308, -1e308, 65536,
      2147483648, 4294967295, 4294967296, 9007199254740991, -9007199254740991, 9223372036854775807,
      -9223372036854775808, 18446744073709551615, "", " ", "*", "\u0000", "\ud83d\ude00", "..",
      "{}", "[]", "1", [], {}, [null], [""], [[]], [{}]])")
                                   .as_array();
  const auto any_of = [&](auto& choices) {
    return choices.begin() + static_cast<std::ptrdiff_t>(random() % choices.size());
  };
  std::vector<Json*> values;
  collect(root, values);
  auto& value = **any_of(values);
  const auto roll = random() % 4;
  if (roll == 0) {
    value = *any_of(extremes);
  } else if (auto* fields = value.if_object(); fields != nullptr && !fields->empty()) {
    fields->erase(any_of(*fields));
  } else if (auto* items = value.if_array(); items != nullptr && !items->empty()) {
    items->push_back(Json(*any_of(*items)));
  } else if (roll > 1 && value.is_string()) {
    value = mutate(str(value), value.get_string().size() + 32, static_cast<unsigned>(random()));
  } else {
    value = Json(**any_of(values));
  }
}

}  // namespace

std::string mutate(std::string input, std::size_t room, unsigned seed) {
  std::minstd_rand random{seed};
  std::vector<std::string> lines;
  boost::split(lines, input, [](char byte) { return byte == '\n'; });
  auto& line = lines[random() % lines.size()];
  if (auto parsed = parse_json(line); parsed && parsed->is_structured() && random() % 8 != 0) {
    mutate_value(*parsed, random);
    line = to_text(*parsed);
    if (auto mutant = boost::join(lines, "\n"); mutant.size() <= room) return mutant;
  }
  return mutate_bytes(std::move(input), room);
}

}  // namespace meshledger::testing::fuzz
