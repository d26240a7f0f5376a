#include "projections/store/store.hpp"

#include <system_error>

#include "projections/store/marker.hpp"
#include "projections/store/replay.hpp"
#include "projections/store/tables.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections {
namespace {

using Cause = sqlite::Error::Cause;
using Mode = sqlite::Database::Mode;

}  // namespace

Store::Store(const eventlog::Log& log, Warn warn)
    : log_{log}, warn_{std::move(warn)}, file_{log.folder(), Mode::write} {}

bool Store::advance() {
  Position reached;
  with_repair([&] { reached = step(); });
  return reached < log_.read().end();
}

bool Store::advance_index() {
  bool trails = false;
  with_repair([&] { trails = step_index(log_.read().end()); });
  return trails;
}

std::vector<MessageRow> Store::search(const search::Question& question, std::int64_t most) {
  std::vector<MessageRow> found;
  read([&](sqlite::Database& database) { found = search::find(database, question, most); },
       Words::indexed);
  return found;
}

std::vector<mesh::Match> Store::route(const mesh::RoutingQuestion& question) {
  return ask([&](sqlite::Database& database) {
    if (std::exchange(routers_connection_, file_.connections()) != file_.connections())
      router_ = {};
    return router_.matches_for(database, question);
  });
}

void Store::advance_fully(const Progress& progress) {
  with_repair([&] { catch_up(progress); });
}

void Store::stream(const Reader& reader) {
  bool has_begun = false;
  read([&](sqlite::Database& database) {
    if (std::exchange(has_begun, true))
      throw std::runtime_error{"the output was cut off; try again"};
    reader(database);
  });
}

void Store::read_as_is(const Reader& reader) {
  if (!file_.is_current() && !file_.connect(file_.lock())) return;
  const sqlite::Transaction moment{file_.database(), Mode::read};
  reader(file_.database());
}

std::uint64_t Store::rebuild(const Progress& progress) {
  with_repair([this] {
    const auto lock = file_.lock();
    if (file_.connect(lock) && read_marker(file_.database()).version == version) make_follow(lock);
    file_.recreate(lock);
  });
  catch_up(progress);
  return read_marker(file_.database()).end.index;
}

void Store::read(const Reader& reader, Words words) {
  try {
    with_repair([&] {
      if (!is_caught_up()) catch_up(ignore_progress);
      if (words == Words::indexed) {
        const auto goal = read_marker(file_.database()).end;
        while (search::trails(file_.database(), goal)) step_index(goal);
      }
      const sqlite::Transaction moment{file_.database(), Mode::read};
      reader(file_.database());
    });
    in_memory_.reset();
  } catch (const sqlite::Error& error) {
    if (error.cause != Cause::unavailable) throw;
    read_in_memory(reader, words, error);
  } catch (const std::system_error& error) {
    read_in_memory(reader, words, error);
  }
}

void Store::read_in_memory(const Reader& reader, Words words, const std::exception& reason) {
  if (!in_memory_) {
    warn_(fmt::format("{}; answering from memory", reason.what()));
    in_memory_ = sqlite::Database::in_memory();
    create_tables(*in_memory_);
    create_query_indexes(*in_memory_);
  }
  const auto log = log_.read();
  project_range(*in_memory_, log, read_marker(*in_memory_).end, log.end());
  while (words == Words::indexed && search::trails(*in_memory_, log.end()))
    search::extend_index(*in_memory_);
  reader(*in_memory_);
}

void Store::with_repair(const std::function<void()>& work) {
  try {
    work();
    return;
  } catch (const sqlite::Error& error) {
    if (error.cause == Cause::unavailable) {
      throw sqlite::Error{error.cause,
                          fmt::format("cannot update the projections ({})", error.what())};
    }
    const auto lock = file_.lock();
    // Otherwise another process has found the damage too, and was first.
    if (file_.is_current()) {
      if (error.cause == Cause::altered) {
        keep_as_evidence(lock, fmt::format("the projections were altered ({})", error.what()));
      } else {
        warn_(fmt::format("the projections are damaged ({}); rebuilding them", error.what()));
      }
      file_.recreate(lock);
    }
  }
  work();
}

void Store::catch_up(const Progress& progress) {
  // The goal is fixed first, so that busy writers cannot keep a reader waiting.
  const auto goal = log_.read().end();
  for (Position reached; reached < goal;) {
    reached = std::min(step(), goal);
    progress(reached.index, goal.index);
  }
}

bool Store::is_caught_up() {
  if (!file_.is_current()) return false;
  const auto marker = read_marker(file_.database());
  const auto log = log_.read();
  return marker.end == log.end() && projection_state_of(marker, log) == ProjectionState::follows;
}

Position Store::step() {
  const auto lock = file_.lock();
  const auto start = make_follow(lock);
  const auto log = log_.read();
  const auto end = std::min(log.end(), Position{start.index + limits::events_per_projection_step});
  project_range(file_.database(), log, start, end);
  return end;
}

bool Store::step_index(Position goal) {
  const auto lock = file_.lock();
  make_follow(lock);
  if (search::trails(file_.database(), goal)) search::extend_index(file_.database());
  return search::trails(file_.database(), goal);
}

Position Store::make_follow(const File::Lock& lock) {
  if (file_.connect(lock)) {
    const auto marker = read_marker(file_.database());
    const auto log = log_.read();
    switch (projection_state_of(marker, log)) {
      case ProjectionState::follows:
        return marker.end;
      case ProjectionState::ahead:
      case ProjectionState::foreign:
        keep_as_evidence(lock, describe_conflict(marker, log));
        break;
      case ProjectionState::outdated:
        break;
    }
  }
  file_.recreate(lock);
  return {};
}

void Store::keep_as_evidence(const File::Lock& lock, const std::string& reason) {
  warn_(fmt::format("{}; kept them as {}, and rebuilding", reason, file_.set_aside(lock).string()));
}

}  // namespace meshledger::projections
