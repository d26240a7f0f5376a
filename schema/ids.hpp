#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace meshledger {

/// A UUIDv7. Those of one thread ascend, which keeps index writes at the end of their B-trees.
std::string fresh_uuid();

inline constexpr std::size_t short_id_length = 8;

/// Whether `word` has the form of a short id.
bool is_short_id(std::string_view word);
/// The last 8 characters of an id that ends in as many hex digits, as a UUID does. UUIDv7s of the
/// same minute begin alike. Other ids have none, since the end of one may be the whole of another.
std::optional<std::string_view> short_id_of(std::string_view id);
/// The short id, or the whole of an id that has none. Every tool and command accepts it.
std::string short_form(std::string_view id);

/// The name of one kind of thing. Ours are UUIDs, but callers and imports may bring any string.
template <class Tag>
class Id {
 public:
  Id() = default;
  explicit Id(std::string name) : name_{std::move(name)} {}

  static Id fresh() { return Id{fresh_uuid()}; }

  const std::string& str() const { return name_; }
  auto operator<=>(const Id&) const = default;

 private:
  std::string name_;
};

using LedgerId = Id<struct LedgerTag>;
using FleetId = Id<struct FleetTag>;
using AgentId = Id<struct AgentTag>;
using AttemptId = Id<struct AttemptTag>;
using TemplateId = Id<struct TemplateTag>;
/// A council goes by the id of its proposal.
using MessageId = Id<struct MessageTag>;
using CorrelationId = Id<struct CorrelationTag>;
/// A discussion goes by the correlation id of its messages.
using DiscussionId = CorrelationId;
/// A run goes by the id of its workers' fleet.
using RunId = FleetId;
using GraphId = Id<struct GraphTag>;
using TaskId = Id<struct TaskTag>;
using TestRunId = Id<struct TestRunTag>;
using LandingId = Id<struct LandingTag>;
/// A host's own id for a conversation.
using SessionId = Id<struct SessionTag>;
/// The name of a git repository and all its worktrees. It stays when the folder moves, so though it
/// is made from a path, it is none to open.
using Repository = Id<struct RepositoryTag>;

/// What callers write for "the whole fleet". No agent can have it as a name.
inline AgentId everyone() { return AgentId{"*"}; }

template <class T>
concept Identifier = requires(const T& id) { []<class Tag>(const Id<Tag>&) {}(id); };

}  // namespace meshledger

template <class Tag>
struct fmt::formatter<meshledger::Id<Tag>> : formatter<std::string_view> {
  auto format(const meshledger::Id<Tag>& id, format_context& context) const {
    return formatter<std::string_view>::format(id.str(), context);
  }
};
