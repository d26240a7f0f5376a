#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>

#include "eventlog/log.hpp"
#include "platform/os/reporting.hpp"
#include "projections/queries/router.hpp"
#include "projections/search/search.hpp"
#include "projections/store/file.hpp"

namespace meshledger::projections {

/// Answers queries from projections that reflect every event appended before the query began. It
/// rebuilds them when they are missing or damaged. For one thread, which must hold no Batch.
class Store {
 public:
  /// `log` must outlive the store. Nothing is opened until it is needed.
  Store(const eventlog::Log& log, Warn warn);

  /// Returns `query(database, arguments...)`, which may be run again after a repair. When the
  /// file cannot be written, as on a full disk, a replay in memory stands in for it.
  template <class Query, class... Arguments>
  auto ask(const Query& query, const Arguments&... arguments) {
    std::invoke_result_t<Query, sqlite::Database&, Arguments...> answer{};
    read([&](sqlite::Database& database) { answer = query(database, arguments...); });
    return answer;
  }

  /// Like `ask`, once the index of words has caught up too.
  std::vector<MessageRow> search(const search::Question& question, std::int64_t most);

  std::vector<mesh::Match> route(const mesh::RoutingQuestion& question);

  /// For a reader that writes its answer out as it goes, and so cannot be run twice.
  void stream(const std::function<void(sqlite::Database&)>& reader);

  /// Reads the file as it is, if there is one, with no catching up and no repair.
  void read_as_is(const std::function<void(sqlite::Database&)>& reader);

  /// Projects a bounded number of events, and returns whether any are left.
  bool advance();
  /// The same for the index of words.
  bool advance_index();

  /// Projects all that there are now.
  void advance_fully(const Progress& progress);

  /// Starts again from event 0. Returns how many events were projected.
  std::uint64_t rebuild(const Progress& progress);

 private:
  using Reader = std::function<void(sqlite::Database&)>;

  enum class Words : std::uint8_t { unneeded, indexed };

  void read(const Reader& reader, Words words = Words::unneeded);
  void read_in_memory(const Reader& reader, Words words, const std::exception& reason);
  /// Runs `work`, and once more on new projections if it finds these damaged.
  void with_repair(const std::function<void()>& work);
  void catch_up(const Progress& progress);
  bool is_caught_up();
  /// Returns the position reached.
  Position step();
  /// Returns whether the index still lacks a message before `goal`.
  bool step_index(Position goal);
  /// Leaves the file following the log, and returns its position.
  Position make_follow(const File::Lock& lock);
  void keep_as_evidence(const File::Lock& lock, const std::string& reason);

  const eventlog::Log& log_;
  Warn warn_;
  File file_;
  std::optional<sqlite::Database> in_memory_;
  Router router_;
  /// What the router has read may have been edited, and so goes with the file that it came from.
  std::uint64_t routers_connection_ = 0;
};

}  // namespace meshledger::projections
