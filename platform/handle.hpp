#pragma once

#include <memory>

namespace meshledger {

template <auto Release>
struct ReleaseWith {
  void operator()(auto* resource) const { Release(resource); }
};

/// The owner of a C library's object, as in `Handle<sqlite3, sqlite3_close>`.
template <class Resource, auto Release>
using Handle = std::unique_ptr<Resource, ReleaseWith<Release>>;

}  // namespace meshledger
