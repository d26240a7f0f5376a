#pragma once

#include <functional>
#include <vector>

#include "mesh/sessions/rules.hpp"
#include "workers/sessions/look.hpp"

namespace meshledger::workers {

/// Says by what means a new line, given by its number, came into a file.
using MeansOfLine = std::function<EditMeans(const ChangedFile&, std::size_t line)>;

/// The record of the changes. `author` gives the fields that say who made them, where and when.
/// Lines that were only moved, within a file or between two, are a `copy` whatever their means.
std::vector<mesh::RecordActivity> record_of(const Changes& changes, const FileEdited& author,
                                            const MeansOfLine& means_of);

}  // namespace meshledger::workers
