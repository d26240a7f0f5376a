#include "schema/codec/cluster.hpp"

#include <boost/mp11/algorithm.hpp>
#include <wire/cluster_generated.h>

#include "schema/codec/codec.hpp"

namespace meshledger {
namespace {

template <class T>
using TableOf =
    std::tuple_element_t<boost::mp11::mp_find<std::tuple<Commit, Part, Binding, Mark>, T>::value,
                         std::tuple<wire::Commit, wire::Part, wire::Binding, wire::Mark>>;

}  // namespace

template <class T>
std::string encode(const T& value) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(codec::Writer{builder}.write<const TableOf<T>*>(value));
  return std::string{codec::finished(builder)};
}

template <class T>
T decode(const std::string& bytes) {
  const auto& table = codec::verified<TableOf<T>>(bytes, TableOf<T>::Traits::name);
  return codec::Reader{nullptr}.read<T>(&table);
}

template std::string encode(const Commit&);
template std::string encode(const Part&);
template std::string encode(const Binding&);
template std::string encode(const Mark&);
template Commit decode(const std::string&);
template Part decode(const std::string&);
template Binding decode(const std::string&);
template Mark decode(const std::string&);

}  // namespace meshledger
