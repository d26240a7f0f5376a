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
  if (value.is_array()) {
    for (auto& item : as_array(value)) collect(item, values);
  } else if (value.is_object()) {
    for (auto& field : as_object(value)) collect(field.second, values);
  }
}

void mutate_value(Json& root, std::minstd_rand& random) {
  static const auto extremes =
      as_array(json(R"([null, true, false, 0, 1, -1, 2, 0.5, 1e308, -1e308, 65536,
      2147483648, 4294967295, 4294967296, 9007199254740991, -9007199254740991, 9223372036854775807,
      -9223372036854775808, 18446744073709551615, "", " ", "*", "\u0000", "\ud83d\ude00", "..",
      "{}", "[]", "1", [], {}, [null], [""], [[]], [{}]])"));
  const auto any_of = [&](auto& choices) {
    return choices.begin() + static_cast<std::ptrdiff_t>(random() % choices.size());
  };
  std::vector<Json*> values;
  collect(root, values);
  auto& value = **any_of(values);
  const auto roll = random() % 4;
  if (roll == 0) {
    value = *any_of(extremes);
  } else if (!members_in(value).empty()) {
    as_object(value).erase(any_of(as_object(value)));
  } else if (!items_in(value).empty()) {
    as_array(value).emplace_back(*any_of(as_array(value)));
  } else if (roll > 1 && value.is_string()) {
    value = mutate(str(value), as_string(value).size() + 32, static_cast<unsigned>(random()));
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
