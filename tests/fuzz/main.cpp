// fuzzer --reader=NAME [LIBFUZZER OPTIONS] [FOLDER OF INPUTS | INPUT]

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>

#include "tests/fuzz/mutation.hpp"
#include "tests/fuzz/readers.hpp"

namespace {

using namespace meshledger;
using namespace meshledger::testing::fuzz;

Reader& chosen_reader() {
  static Reader reader;
  return reader;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::map<std::string_view, Reader (*)()> readers{{"requests", requests},
                                                         {"records", records},
                                                         {"imports", imports},
                                                         {"exports", exports},
                                                         {"proofs", proofs},
                                                         {"checkpoints", checkpoints},
                                                         {"letters", letters},
                                                         {"times", times},
                                                         {"output", output},
                                                         {"policies", policies},
                                                         {"projects", projects},
                                                         {"pushed_ballots", pushed_ballots},
                                                         {"pull_requests", pull_requests},
                                                         {"ssh_keys", ssh_keys},
                                                         {"ssh_signatures", ssh_signatures},
                                                         {"passkeys", passkeys}};
  constexpr std::string_view option = "--reader=";
  static std::vector arguments(*words, *words + *count);
  expect(*count > 1 && std::string_view{arguments[1]}.starts_with(option), "--reader comes first");
  chosen_reader() = readers.at(arguments[1] + option.size())();

  // libFuzzer takes seeds only as files.
  static const TemporaryFolder seeds;
  static auto folder = seeds.path().string();
  for (const auto& seed : chosen_reader().seeds)
    write_file(seeds.path() / sha256({seed}).hex(), seed);
  if (!is_regular_file(Path{arguments.back()})) arguments.push_back(folder.data());
  *count = static_cast<int>(arguments.size());
  *words = arguments.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen_reader().read(as_chars({bytes, size}));
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size,
                                               std::size_t room, unsigned seed) {
  const auto mutant = mutate(std::string{as_chars({bytes, size})}, room, seed);
  std::ranges::copy(as_octets(mutant), bytes);
  return mutant.size();
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
