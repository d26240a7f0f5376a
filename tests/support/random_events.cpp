#include "tests/support/random_events.hpp"

#include <random>

#include <boost/pfr/core.hpp>

#include "platform/concepts.hpp"
#include "schema/codec/record.hpp"

namespace meshledger::testing {
namespace {

class RandomFiller {
 public:
  RandomFiller(unsigned seed, Position start) : seed_{seed}, random_{seed}, position_{start} {}

  template <class... Kind>
  std::vector<Body> bodies_of(std::type_identity<std::variant<Kind...>> /*kinds*/) {
    return {next_body<Kind>()...};
  }

 private:
  template <class Kind>
  Body next_body() {
    Kind body{};
    fill(body);
    position_ = position_.next();
    return body;
  }

  /// Numbers, times, digests and keys keep their defaults.
  template <class T>
  void fill(T& value) {
    if constexpr (std::same_as<T, Text>) {
      value = Text::salted(secret_at(position_));
    } else if constexpr (std::same_as<T, std::string> || Identifier<T>) {
      value = T{fmt::format("name{}", seed_)};
    } else if constexpr (std::same_as<T, Position>) {
      value = seed_ % 2 == 0 ? Position{position_.index - 1} : Position{0};
    } else if constexpr (std::same_as<T, bool>) {
      value = is_chosen();
    } else if constexpr (State<T>) {
      value = static_cast<T>(seed_ % names_of<T>().size());
    } else if constexpr (Optional<T>) {
      if (is_chosen()) fill(value.emplace(typename T::value_type{}));
    } else if constexpr (List<T>) {
      fill(value.emplace_back());
    } else if constexpr (std::is_aggregate_v<T> && !ByteString<T>) {
      boost::pfr::for_each_field(value, [this](auto& field) { this->fill(field); });
    }
  }

  bool is_chosen() { return random_() % 4 != 0; }

  unsigned seed_;
  std::mt19937 random_;
  Position position_;
};

}  // namespace

std::vector<Body> random_bodies(unsigned seed, Position start) {
  return RandomFiller{seed, start}.bodies_of(std::type_identity<Kinds>{});
}

std::string secret_at(Position position) { return fmt::format("secret{}word", position.index); }

KindNames kinds_missing_from(const KindNames& covered) {
  KindNames missing;
  for (const auto& body : random_bodies(0, {1})) {
    if (!covered.contains(kind_of(body))) missing.insert(kind_of(body));
  }
  return missing;
}

}  // namespace meshledger::testing
