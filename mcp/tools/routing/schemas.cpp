#include "mcp/tools/routing/schemas.hpp"

#include <algorithm>

#include "platform/formats/unicode.hpp"

namespace meshledger::mcp::advice {
namespace {

using namespace schemas;
using mesh::advice::Tags;

// These two are in the order of their enumerations, which `level_in` relies on.
InputSchema privacy() { return one_of({"local_only", "network_ok", "unrestricted"}); }
InputSchema locality() { return one_of({"same_host", "same_fleet", "any"}); }
InputSchema coordination() { return one_of({"solo", "pair_discussion"}); }

template <class Level>
Level level_in(const Json& name, const InputSchema& levels) {
  return static_cast<Level>(std::ranges::find(levels.choices, text_in(name)) -
                            levels.choices.begin());
}

Tags tags_in(const Json& object, std::string_view key, Tags usual = {}) {
  const auto tags = Arguments{object}.find<std::vector<std::string>>(key);
  return tags ? Tags{tags->begin(), tags->end()} : std::move(usual);
}

InputSchema identity_with(std::vector<Property> more) {
  more.insert(more.begin(),
              {optional("runtime", long_name(), ""), optional("model", long_name(), "")});
  return closed(std::move(more)).where("", "must have a runtime or a model", [](Field identity) {
    return identity["runtime"].is_present() || identity["model"].is_present();
  });
}

std::optional<mesh::advice::Budget> budget_in(const Json& budget) {
  if (member_of(budget, "measured") != true) return std::nullopt;
  const Arguments args{budget};
  mesh::advice::Budget measured{
      .used = args.get<double>("used"), .total = args.get<double>("total"), .window = {}};
  if (const auto window = args.find<Arguments>("window")) {
    measured.window = {.start = window->get<Time>("starts_at_ms"),
                       .end = window->get<Time>("ends_at_ms")};
  }
  return measured;
}

mesh::advice::Candidate candidate_in(const Json& candidate) {
  const Arguments args{candidate};
  std::optional<mesh::TrackRecord> record;
  if (const auto outcomes = args.find<Arguments>("observed_outcomes")) {
    record = {.successes = outcomes->get<std::int64_t>("successes"),
              .failures = outcomes->get<std::int64_t>("failures")};
  }
  return {.id = args.get<std::string>("candidate_id"),
          .capabilities = tags_in(candidate, "capabilities"),
          .privacy = level_in<mesh::advice::Privacy>(candidate.at("privacy"), privacy()),
          .locality = level_in<mesh::advice::Locality>(candidate.at("locality"), locality()),
          .coordination_modes = tags_in(candidate, "coordination_modes", {"solo"}),
          .policy_tags = tags_in(candidate, "policy_tags"),
          .context_window = args.find<std::int64_t>("context_window"),
          .outcomes = record,
          .budget = budget_in(member_of(candidate, "budget")),
          .quality_tags = tags_in(candidate, "quality_tags")};
}

}  // namespace

InputSchema closed_hiding_keys(std::vector<Property> properties) {
  return closed(std::move(properties)).naming_unknown_keys("<unknown-member>");
}

InputSchema token(std::int64_t longest) {
  return label(longest).matching("^[a-z0-9][a-z0-9._:-]*$");
}
InputSchema tokens(std::int64_t least, std::int64_t most) {
  return list_of(token(), least, most).distinct();
}
InputSchema short_name() { return label(128); }
InputSchema long_name() { return label(256); }

InputSchema lifetime() { return integer(1, 600'000); }

bool is_lifetime(Field start, Field end) {
  const auto length = as_integer(end.json()) - as_integer(start.json());
  return length >= lifetime().least && length <= lifetime().most;
}

InputSchema task_schema() {
  const auto is_not_required = [](Field task, Field wish) {
    return std::ranges::count(items_in(task["required_capabilities"].json()), wish.json()) == 0;
  };
  return closed(
             {required("required_capabilities", tokens(1), "A candidate must have all of these."),
              optional("optional_capabilities", tokens(0),
                       "Each that a candidate has raises its rank."),
              required("privacy", privacy(), "The least private level that is allowed."),
              required("locality", locality(), "The most remote locality that is allowed."),
              optional("coordination", coordination(), "A candidate must support this mode."),
              optional("policy_tags", tokens(0), "A candidate must have all of these."),
              optional("min_context_tokens", integer(0),
                       "The smallest context_window that is allowed.")})
      .where_each("optional_capabilities", "", "must not repeat a required capability",
                  is_not_required);
}

InputSchema preference_schema() {
  return closed(
      {required("objective", one_of({"prefer_near_reset"}),
                "Breaks ties in favour of the candidate whose unused budget expires soonest."),
       required("now_ms", integer(), "The current time, for comparing budget windows.")});
}

InputSchema window_schema() {
  return closed({required("starts_at_ms", integer(), ""), required("ends_at_ms", integer(), "")})
      .where("ends_at_ms", "must be after starts_at_ms",
             [](Field window) { return window["starts_at_ms"].is_before(window["ends_at_ms"]); });
}

Property outcomes_property() {
  const auto count = integer(0, 1'000'000);
  return optional("observed_outcomes",
                  closed({required("successes", count, ""), required("failures", count, "")}),
                  "The candidate's past successes and failures.");
}

Property requested_identity_property() {
  return optional("requested_identity", identity_with({}),
                  "The runtime and model that were requested. Not used in ranking.");
}

Property observed_identity_property() {
  return optional(
      "observed_identity",
      identity_with({required("source", long_name(), "Where the observation comes from.")}),
      "The runtime and model that were observed. Not used in ranking.");
}

InputSchema candidates_with(std::vector<Property> more, std::int64_t least) {
  more.insert(more.begin(),
              {required("candidate_id", short_name(), "A unique id."),
               required("capabilities", tokens(1), "What it can do."),
               required("privacy", privacy(), "How far a task's data would travel."),
               required("locality", locality(), "Where it runs."),
               optional("coordination_modes", list_of(coordination(), 1, 2).distinct(),
                        "By default, solo."),
               optional("policy_tags", tokens(0), "The policies that it meets."),
               optional("context_window", integer(0), "In tokens.")});
  return list_of(closed(std::move(more)), least, most_candidates).distinct("candidate_id");
}

std::vector<Property> evidence_properties() {
  using enum InputSchema::Sign;
  auto budget = closed({required("measured", boolean(), ""),
                        required("used", number(not_negative), "").when("measured", true),
                        required("total", number(positive), "").when("measured", true),
                        optional("window", window_schema(), "").when("measured", true)});
  return {outcomes_property(),
          optional("budget", std::move(budget), "How much of the candidate's budget is spent."),
          requested_identity_property(), observed_identity_property()};
}

mesh::advice::Task task_in(const Json& task) {
  const Arguments args{task};
  return {.required_capabilities = tags_in(task, "required_capabilities"),
          .optional_capabilities = tags_in(task, "optional_capabilities"),
          .privacy = level_in<mesh::advice::Privacy>(task.at("privacy"), privacy()),
          .locality = level_in<mesh::advice::Locality>(task.at("locality"), locality()),
          .coordination = args.find<std::string>("coordination"),
          .policy_tags = tags_in(task, "policy_tags"),
          .least_context = args.find<std::int64_t>("min_context_tokens")};
}

std::vector<mesh::advice::Candidate> candidates_in(const Json& candidates) {
  std::vector<mesh::advice::Candidate> all;
  std::ranges::transform(items_in(candidates), std::back_inserter(all), candidate_in);
  return all;
}

std::optional<Time> preferred_time_in(const Json& input) {
  const auto preference = Arguments{input}.find<Arguments>("preference");
  return preference ? preference->find<Time>("now_ms") : std::nullopt;
}

JsonObject none_of(std::initializer_list<std::string_view> actions, JsonObject base) {
  for (const auto action : actions) set_member(base, action, false);
  return base;
}

JsonObject no_effects() {
  return none_of({"persisted", "executed", "authorized", "woke_agents", "contacted_providers"});
}

JsonArray sorted(JsonArray items, std::string_view key) {
  std::ranges::sort(items, precedes_in_utf16, [key](const Json& item) {
    return text_in(key.empty() ? item : member_of(item, key));
  });
  return items;
}

Json with_sorted_keys(const Json& json) {
  if (json.is_array()) {
    JsonArray items;
    std::ranges::transform(as_array(json), std::back_inserter(items), with_sorted_keys);
    return items;
  }
  if (!json.is_object()) return json;
  std::vector<const JsonMember*> order;
  for (const auto& member : as_object(json)) order.push_back(&member);
  std::ranges::sort(order, precedes_in_utf16, &JsonMember::first);
  JsonObject members;
  for (const auto* member : order)
    append_member(members, member->first, with_sorted_keys(member->second));
  return members;
}

const Json& item_with(const Json& list, std::string_view key, const Json& value) {
  static const Json none;
  const auto& items = items_in(list);
  const auto found =
      std::ranges::find_if(items, [&](const Json& item) { return member_of(item, key) == value; });
  return found == items.end() ? none : *found;
}

JsonObject picked(const Json& object, std::initializer_list<std::string_view> keys,
                  JsonObject base) {
  for (const auto key : keys) {
    if (const auto member = Field{object}[key]; member.is_present())
      set_member(base, key, member.json());
  }
  return base;
}

std::string hash_of(const Json& json) { return sha256({to_text(json)}).hex(); }

}  // namespace meshledger::mcp::advice
