#include "mcp/protocol/stdio.hpp"

#include <array>

#include <poll.h>

#include "mcp/protocol/lines.hpp"
#include "mcp/protocol/session.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using std::chrono::milliseconds;

class LineServer {
 public:
  LineServer(ToolExecutor& executor, const Services& services, const Listing& listed,
             const Descriptor& input, const Descriptor& output, const Descriptor& interrupt,
             const std::function<bool()>& has_successor)
      : executor_{executor},
        has_successor_{has_successor},
        input_{input},
        output_{output},
        interrupt_{interrupt},
        reader_{input},
        writer_{output},
        session_{executor, services, listed,
                 [this](const Json& message) { writer_.add(to_text(message)); }} {}

  void run() {
    try {
      while (has_work()) turn();
      session_.close();
      answer();
    } catch (const NewerLedger&) {
      if (has_successor_()) leave_streams_to_successor();
      writer_.flush();
      throw;
    }
    // Leave the tables current for SQLite clients, unless that would keep a host waiting.
    if (executor_.has_projection_work()) executor_.project_some();
    while (executor_.has_projection_work() && !wait(milliseconds{0}).is_interrupted)
      executor_.project_some();
  }

 private:
  struct Readiness {
    bool has_input = false;
    bool has_job_news = false;
    bool is_interrupted = false;
    /// Nobody is left to read a reply.
    bool is_disconnected = false;
    bool timed_out = false;
  };

  bool has_work() const {
    if (is_over_ || writer_.is_closed()) return false;
    return !reader_.has_ended() || executor_.jobs().running() > 0 ||
           executor_.pending_calls().size() > 0 || writer_.unsent() > 0;
  }

  /// Handles what is ready. Commands gather in one batch for as long as more input is waiting.
  void turn() {
    const bool was_writing = executor_.is_writing();
    const auto ready = wait(executor_.poll_timeout(is_idle_));
    is_over_ = ready.is_interrupted || (ready.is_disconnected && !ready.has_input);
    // An upgrade that is noticed before the input is read fails no request.
    if (!was_writing && has_successor_()) executor_.services().log.read().require_current_index();
    if (ready.has_job_news) executor_.jobs().deliver();
    if (ready.has_input) receive();
    if (!ready.has_input || !executor_.is_writing() || executor_.is_commit_due() ||
        reader_.has_ended())
      answer();

    is_idle_ = ready.timed_out && !was_writing;
    if (is_idle_) executor_.use_idle_time();
  }

  Readiness wait(milliseconds timeout) const {
    const bool wants_input = !reader_.has_ended() && writer_.unsent() < limits::unsent_reply_bytes;
    // poll(2) passes over a negative descriptor.
    std::array<pollfd, 5> watched{{
        {.fd = wants_input ? input_.number() : -1, .events = POLLIN, .revents = 0},
        {.fd = executor_.jobs().descriptor(), .events = POLLIN, .revents = 0},
        {.fd = interrupt_.number(), .events = POLLIN, .revents = 0},
        {.fd = output_.number(),
         .events = static_cast<short>(writer_.unsent() > 0 ? POLLOUT : 0),
         .revents = 0},
        {.fd = executor_.pending_calls().descriptor(), .events = POLLIN, .revents = 0},
    }};
    const int count = poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
    return {.has_input = watched[0].revents != 0,
            .has_job_news = watched[1].revents != 0,
            .is_interrupted = watched[2].revents != 0,
            .is_disconnected = (watched[3].revents & (POLLERR | POLLHUP)) != 0,
            .timed_out = count == 0};
  }

  void receive() {
    reader_.fill();
    receive_whole_lines();
  }

  void receive_whole_lines() {
    while (const auto line = reader_.next()) {
      if (line->is_oversized) {
        session_.refuse_oversized();
      } else {
        session_.receive(line->text);
      }
      if (!executor_.is_writing()) writer_.flush();
    }
  }

  void answer() {
    executor_.commit();
    executor_.pending_calls().answer_due();
    writer_.flush();
    if (writer_.unsent() == 0 && !writer_.is_closed()) executor_.follow_up();
  }

  void leave_streams_to_successor() {
    for (bool is_between_requests = false; !is_between_requests;) {
      try {
        receive_whole_lines();
        while (reader_.is_within_line()) receive();
        executor_.commit();
        is_between_requests = true;
      } catch (const NewerLedger&) {
        continue;  // The request that met it has been refused.
      }
    }
    session_.refuse_open_calls(refuse(
        Refusal::machine_failure,
        "meshledger was upgraded during this call, and has restarted. What the call had "
        "written stands. Repeat a wait or a read; before you repeat a write, call catch_up"));
    session_.close();
    writer_.drain();
  }

  ToolExecutor& executor_;
  const std::function<bool()>& has_successor_;
  const Descriptor& input_;
  const Descriptor& output_;
  const Descriptor& interrupt_;
  LineReader reader_;
  LineWriter writer_;
  Session session_;
  bool is_idle_ = false;
  bool is_over_ = false;
};

}  // namespace

void serve_lines(ToolExecutor& executor, const Services& services, const Listing& listed,
                 const Descriptor& input, const Descriptor& output, const Descriptor& interrupt,
                 const std::function<bool()>& has_successor) {
  LineServer{executor, services, listed, input, output, interrupt, has_successor}.run();
}

}  // namespace meshledger::mcp
