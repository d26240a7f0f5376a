#include "inspect/meshfleet/discussion/envelope.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "projections/project/envelope.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect::discussion {
namespace {

std::optional<Envelope::Policy> policy_in(Field policy) {
  const auto names = policy["participants"].items();
  const auto turns = policy["max_turns"].integer(limits::fewest_turns, limits::most_turns);
  const auto timeout = policy["turn_timeout_ms"].integer(limits::shortest_discussion.count(),
                                                         limits::longest_turn.count());
  const auto deadline = policy["conversation_deadline"].number();
  if (!turns || !timeout || !deadline || names.size() != 2 || names[0].text().empty() ||
      names[1].text().empty() || names[0].is_same_as(names[1])) {
    return std::nullopt;
  }
  return Envelope::Policy{
      .participants = {std::string{names[0].text()}, std::string{names[1].text()}},
      .max_turns = *turns,
      .turn_timeout = *timeout,
      .deadline = *deadline};
}

struct ActionParts {
  std::string state;
  std::int64_t turn = 0;
  std::string attempt;
};

/// Of an action that reads `STATE.v1:TURN:ATTEMPT` after the prefix.
std::optional<ActionParts> parts_of(std::string_view action, std::string_view prefix) {
  constexpr std::string_view suffix = ".v1";
  constexpr std::int64_t largest_exact_number = (std::int64_t{1} << 53) - 1;  // In JavaScript.
  if (!action.starts_with(prefix)) return std::nullopt;
  std::vector<std::string> parts;
  boost::split(parts, action.substr(prefix.size()), boost::is_any_of(":"));
  if (parts.size() != 3 || !parts[0].ends_with(suffix) || parts[2].empty()) return std::nullopt;

  const auto turn = from_decimal<std::int64_t>(parts[1]);
  if (!turn || *turn < 1 || *turn > largest_exact_number) return std::nullopt;
  return ActionParts{.state = parts[0].substr(0, parts[0].size() - suffix.size()),
                     .turn = *turn,
                     .attempt = parts[2]};
}

}  // namespace

std::optional<Envelope> Envelope::in(Field message) {
  const auto json = parse_javascript_json(message["payload"].text());
  if (!json) return std::nullopt;
  const Field fields{*json};
  const auto reply_to = fields["reply_to"];
  Envelope envelope{.version = std::string{fields[projections::envelope_key].text()},
                    .discussion = std::string{fields["discussion_id"].text()},
                    .attempt = std::string{fields["attempt_id"].text()},
                    .turn = fields["turn"].integer(1).value_or(0),
                    .reply_to = std::optional<std::string>{reply_to.string()},
                    .kind = std::string{fields["kind"].text()},
                    .closes = fields["close"].json() == true,
                    .policy = policy_in(fields["policy"])};

  const bool has_names =
      !envelope.version.empty() && !envelope.discussion.empty() && !envelope.attempt.empty();
  const bool has_place = envelope.turn > 0 && reply_to.is_present() &&
                         (reply_to.json().is_null() || !reply_to.text().empty());
  const bool has_content = (envelope.kind == "question" || envelope.kind == "result") &&
                           fields["body"].string() && fields["close"].json().is_boolean();
  if (!has_names || !has_place || !has_content ||
      (fields["policy"].is_present() && !envelope.policy))
    return std::nullopt;
  return envelope;
}

std::optional<WakeAction> WakeAction::parse(std::string_view action) {
  const auto parts = parts_of(action, "discussion.wake.");
  const auto state = parts ? state_named<WakeState>(parts->state) : std::nullopt;
  if (!parts || !state) return std::nullopt;
  return WakeAction{.state = *state, .turn = parts->turn, .attempt = parts->attempt};
}

bool is_sending_of(const Envelope& root, std::string_view action) {
  const auto parts = parts_of(action, "discussion.turn.");
  return parts && parts->state == "sent" && parts->turn == 1 && parts->attempt == root.attempt;
}

}  // namespace meshledger::inspect::discussion
