#include "cli/setup/demo/extra_scenarios.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <thread>

#include "cli/client.hpp"
#include "cli/output/console.hpp"
#include "cli/setup/demo/script.hpp"

namespace meshledger::cli::demo {
namespace {

struct Part {
  std::string_view key;
  std::string_view objective;
  /// Empty for the one that fails.
  std::string_view summary;
};

constexpr auto parts = std::to_array<Part>({
    {.key = "survey",
     .objective = "Find every place that uploads a file.",
     .summary = "Three callers upload, and none retries."},
    {.key = "design",
     .objective = "Choose how an upload is resumed.",
     .summary = "Chunks of 8 MiB, each with its offset and checksum."},
    {.key = "build",
     .objective = "Make both sides resume.",
     .summary = "Both sides are done, and agree on offsets."},
    {.key = "client",
     .objective = "Send from the last confirmed offset.",
     .summary = "The client resumes after a dropped connection."},
    {.key = "server",
     .objective = "Keep partial uploads for a day.",
     .summary = "Partial uploads are kept, and swept after a day."},
    {.key = "docs",
     .objective = "Describe resuming in the manual.",
     .summary = "The manual has a page on resuming."},
    {.key = "load-test", .objective = "Upload 500 files over a lossy link.", .summary = ""},
    {.key = "review",
     .objective = "Read the change and its evidence.",
     .summary = "The change is sound, but has not been tried under load."},
    {.key = "release", .objective = "Tag the release.", .summary = "Tagged."},
});

JsonObject task_called(std::string_view key, std::initializer_list<JsonField> more = {}) {
  const auto objective = std::ranges::find(parts, key, &Part::key)->objective;
  return object_of(more,
                   object_of({{"key", key},
                              {"description", key},
                              {"objective", objective},
                              {"acceptance_criteria", JsonArray(1, "It cites its evidence.")}}));
}

JsonField after(std::initializer_list<std::string_view> keys) {
  return {"depends_on", JsonArray(keys.begin(), keys.end())};
}

/// Long enough for one thing to be seen to follow another.
void pause(int beats = 1) { std::this_thread::sleep_for(beats * Duration{40}); }

class Team {
 public:
  explicit Team(const Settings& settings) {
    for (const auto* name : {"frontend", "backend", "qa", "security"}) {
      members_.try_emplace(name, settings);
      const auto joined = call(name, "join_fleet", {{"fleet", "checkout"}, {"name", name}});
      ids_.emplace(name, as_string(joined.at("agent_id")).c_str());
    }
  }

  AgentId id_of(const std::string& member) const { return ids_.at(member); }

  Json call(const std::string& member, std::string_view tool,
            std::initializer_list<JsonField> arguments = {}) {
    pause();
    return members_.at(member).call(tool, arguments);
  }

  void send(const std::string& from, std::string_view to, std::string_view type,
            std::string_view payload) {
    call(from, "send_message", {{"to_agent_id", to}, {"type", type}, {"payload", payload}});
  }

  void acknowledge_mail(const std::string& member) {
    const auto inbox = call(member, "get_inbox");
    for (const auto& message : as_array(inbox.at("messages")))
      call(member, "ack_message", {{"message_id", message.at("id")}});
  }

  void vote(const std::string& member, const Json& council, bool approve, std::string_view note) {
    call(member, "cast_vote", {{"message_id", council}, {"approve", approve}, {"note", note}});
  }

 private:
  std::map<std::string, Client> members_;
  std::map<std::string, AgentId> ids_;
};

}  // namespace

void run_goal(const Settings& settings, const AgentId& approver) {
  const auto goal =
      object_of({{"statement", "Make uploads resume after a dropped connection"},
                 {"success_criteria", JsonArray(1, "No byte is sent twice, and none is lost.")}});
  const JsonArray tasks{
      task_called("survey"),
      task_called("design", {after({"survey"})}),
      task_called("build", {after({"design"})}),
      task_called("docs", {after({"design"})}),
      task_called("load-test", {after({"build"})}),
      task_called("review", {after({"docs", "load-test"}), {"dependency_failure", "partial"}}),
      task_called("release", {after({"review"}),
                              {"approval", object_of({{"voters", std::vector{approver}}})}})};
  Client client{settings};
  const auto run =
      client.call("goal_mesh",
                  {{"goal", goal}, {"tasks", tasks}, {"runtime", "command"}, {"background", true}});
  const auto status = client.call("orchestration_status", {{"run_id", run.at("run_id")}});
  const auto& review = as_array(status.at("tasks")).at(tasks.size() - 2);
  client.call("orchestration_status", {{"run_id", run.at("run_id")},
                                       {"task_id", review.at("task_id")},
                                       {"wait_ms", Duration{timeout}.count()}});
}

std::optional<std::string> play_task(const std::string& prompt, const Settings& settings) {
  const auto* part = std::ranges::find_if(
      parts, [&](const Part& each) { return prompt.find(each.objective) != std::string::npos; });
  if (part == parts.end()) return std::nullopt;
  print(fmt::format("Working on it: {}\n", part->objective));
  pause(3);
  if (part->summary.empty()) throw std::runtime_error{"41 of 500 uploads timed out at 2% loss"};
  if (part->key == "build") {
    Client{settings}.call(
        "goal_mesh",
        {{"tasks", JsonArray{task_called("server"), task_called("client", {after({"server"})})}}});
  }
  return std::string{part->summary};
}

AgentId start_team(const Settings& settings) {
  Team team{settings};
  team.send("frontend", "backend", "question", "Does /cart return the tax, or do I add it?");
  team.acknowledge_mail("backend");
  team.send("backend", "frontend", "result", "It does, as tax_cents, from this morning on.");
  team.acknowledge_mail("frontend");
  team.send("frontend", "qa", "handoff", "The new checkout is on staging. Try expired cards.");
  team.acknowledge_mail("qa");
  team.send("qa", "*", "alert", "A second click on Pay charges the card twice.");
  team.acknowledge_mail("backend");
  team.acknowledge_mail("frontend");
  team.send("backend", "security", "request_help", "May an idempotency key be logged?");
  team.call("security", "get_inbox");

  const auto council =
      team.call("backend", "open_ratification",
                {{"subject", "Ship the new checkout"},
                 {"payload", "Payments now carry an idempotency key. Ship to all users today."},
                 {"quorum", 3},
                 {"weights", object_of({{"security", 2}})},
                 {"required_signoffs", JsonArray(1, "security")},
                 {"deadline", system_time() + std::chrono::minutes{45}}})
          .at("message_id");
  team.vote("frontend", council, true, "The button is disabled while it pays.");
  team.vote("qa", council, false, "I have not seen the fix on staging.");
  team.send("backend", "qa", "result", "The fix is on staging now.");
  team.acknowledge_mail("qa");
  team.vote("qa", council, true, "Two clicks, one charge.");
  return team.id_of("qa");
}

}  // namespace meshledger::cli::demo
