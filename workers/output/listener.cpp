#include "workers/output/listener.hpp"

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {

Listener::Listener(const Runtime& runtime, Testimony& testimony)
    : runtime_{runtime},
      testimony_{testimony},
      output_{runtime.hear_event != nullptr ? limits::line_bytes : limits::log_line_bytes},
      errors_{limits::log_line_bytes} {}

void Listener::hear_output(std::string_view bytes) {
  output_.add(bytes);
  pass_on();
}

void Listener::hear_errors(std::string_view bytes) {
  errors_.add(bytes);
  pass_on();
}

void Listener::finish() {
  output_.finish();
  errors_.finish();
  pass_on();
}

void Listener::pass_on() {
  constexpr std::string_view oversized = "(a line too long to show)";
  while (const auto line = output_.next()) {
    if (!is_event(line->text)) testimony_.narrate(line->is_oversized ? oversized : line->text);
  }
  while (const auto line = errors_.next())
    runtime_.hear_log(line->is_oversized ? oversized : line->text, testimony_);
}

bool Listener::is_event(std::string_view line) {
  if (runtime_.hear_event == nullptr || !line.starts_with('{')) return false;
  auto event = parse_json(line);
  // A host may pass on a tool's output as it came, and one bad byte should not lose the event.
  if (!event) event = parse_json(as_utf8(std::string{line}));
  if (!event || !runtime_.hear_event(*event, testimony_)) return false;
  testimony_.has_events = true;
  return true;
}

}  // namespace meshledger::workers
