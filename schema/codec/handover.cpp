#include "schema/codec/handover.hpp"

#include <wire/handover_generated.h>

#include "schema/codec/codec.hpp"

namespace meshledger {
namespace {

template <class Table, class T>
std::string encode_as(const T& value) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(codec::Writer{builder}.write<const Table*>(value));
  return std::string{codec::finished(builder)};
}

template <class Table, class T>
T decode_as(const std::string& bytes) {
  return codec::Reader{nullptr}.read<T>(&codec::verified<Table>(bytes, Table::Traits::name));
}

}  // namespace

std::string encode_controls(const AttemptControls& controls) {
  return encode_as<wire::AttemptControls>(controls);
}

std::string encode_outcome(const SavedOutcome& outcome) {
  return encode_as<wire::SavedOutcome>(outcome);
}

AttemptControls decode_controls(const std::string& bytes) {
  return decode_as<wire::AttemptControls, AttemptControls>(bytes);
}

SavedOutcome decode_outcome(const std::string& bytes) {
  return decode_as<wire::SavedOutcome, SavedOutcome>(bytes);
}

}  // namespace meshledger
