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
             const Descriptor& input, const Descriptor& output, const Descriptor& interrupt)
      : executor_{executor},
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
    const auto ready = wait(executor_.patience(is_idle_));
    is_over_ = ready.is_interrupted || (ready.is_disconnected && !ready.has_input);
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

  ToolExecutor& executor_;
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
                 const Descriptor& input, const Descriptor& output, const Descriptor& interrupt) {
  LineServer{executor, services, listed, input, output, interrupt}.run();
}

}  // namespace meshledger::mcp
