#include "cli/setup/demo/script.hpp"

#include <map>
#include <stdexcept>
#include <thread>

#include "cli/client.hpp"

namespace meshledger::cli::demo {
namespace {

class Player {
 public:
  explicit Player(const Settings& settings) : client_{settings} {
    const auto status = client_.call("fleet_status");
    for (const auto& agent : as_array(status.at("agents"))) {
      ids_.emplace(as_string(agent.at("role")), as_string(agent.at("id")));
    }
  }

  /// `to` is a role, or "*".
  void send(const std::string& to, std::string_view type, std::string_view payload) {
    client_.call("send_message", {{"to_agent_id", to == "*" ? to : ids_.at(to)},

                                  {"type", type},
                                  {"payload", payload}});
  }

  /// Waits for the next message, acknowledges it and returns its id.
  std::string receive() {
    JsonArray messages;
    wait_until([&] {
      messages = as_array(client_.call("get_inbox").at("messages"));
      return !messages.empty();
    });
    std::string message{as_string(messages.front().at("id"))};
    client_.call("ack_message", {{"message_id", message}});
    return message;
  }

  void propose(std::string_view subject) {
    client_.call("open_ratification", {

                                          {"subject", subject},
                                          {"quorum", 3},
                                          {"weights", object_of({{ids_.at("reviewer"), 2}})}});
  }

  /// Takes the proposal from the inbox, and votes once `earlier` others have.
  void vote(std::size_t earlier, bool approve, std::string_view note) {
    const auto council = receive();
    wait_until([&] {
      const auto tally = client_.call("tally_ratification", {{"message_id", council}}).at("tally");
      return as_array(tally.at("pending")).size() + earlier < roles.size();
    });
    client_.call("cast_vote", {{"message_id", council}, {"approve", approve}, {"note", note}});
  }

 private:
  static void wait_until(const auto& is_ready) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (!is_ready()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error{"no peer answered"};
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
  }

  Client client_;

  std::map<std::string, std::string> ids_;
};

}  // namespace

std::string play(const std::string& role, const Settings& settings) {
  Player player{settings};
  if (role == "planner") {
    player.send("builder", "handoff", "Retry failed uploads, with backoff.");
    player.receive();
    player.propose("Merge the retry patch");
    return "Handed the task on, and put the patch to a vote.";
  }
  player.receive();
  if (role == "builder") {
    player.send("*", "result", "The retry patch is ready.");
    player.vote(0, true, "It is my patch.");
    return "Made the patch, and approved it.";
  }
  if (role == "tester") {
    player.vote(1, false, "No test covers the last retry.");
    return "Declined the patch.";
  }
  player.vote(2, true, "Sound. The test can follow.");
  return "Approved the patch, with a weight of 2.";
}

}  // namespace meshledger::cli::demo
