#include "workers/output/output_parser.hpp"

#include "platform/formats/gist.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::workers {
namespace {

std::string plain_text_of(const LineSplitter::Line& line) {
  if (line.is_oversized) return "(a line too long to show)";
  auto plain = without_colours(line.text);
  // A code in the middle of a credential, as `grep --color` puts one, hid it from the masker.
  return plain.size() == line.text.size() ? plain : SecretMasker{}(plain);
}

}  // namespace

OutputParser::OutputParser(const Runtime& runtime, WorkerOutput& worker_output, Dialog* dialog)
    : runtime_{runtime},
      worker_output_{worker_output},
      dialog_{dialog},
      output_{runtime.parse_event != nullptr ? limits::line_bytes : limits::log_line_bytes},
      errors_{limits::log_line_bytes} {}

void OutputParser::parse_output(std::string_view bytes) {
  output_.add(bytes);
  pass_on();
}

void OutputParser::parse_errors(std::string_view bytes) {
  errors_.add(bytes);
  pass_on();
}

void OutputParser::finish_output() {
  output_.finish();
  pass_on();
  worker_output_.finish_line();
}

void OutputParser::finish() {
  finish_output();
  errors_.finish();
  pass_on();
}

void OutputParser::pass_on() {
  while (const auto line = output_.next()) {
    if (!is_event(line->text)) take_stray(*line);
  }
  while (const auto line = errors_.next()) runtime_.parse_log(plain_text_of(*line), worker_output_);
}

void OutputParser::take_stray(const LineSplitter::Line& line) {
  constexpr std::size_t quoted_bytes = 200;
  const auto text = plain_text_of(line);
  worker_output_.narrate(text);
  if (runtime_.speaks_acp && !worker_output_.breach && !is_blank(text)) {
    worker_output_.breach =
        "wrote a line that is no message of its protocol: " + start_of(text, quoted_bytes);
  }
}

bool OutputParser::is_event(std::string_view line) {
  if (runtime_.parse_event == nullptr || !line.starts_with('{')) return false;
  auto event = parse_json(line);
  // A host may pass on a tool's output as it came, and one bad byte should not lose the event.
  if (!event) event = parse_json(as_utf8(std::string{line}));
  if (!event || !runtime_.parse_event(*event, worker_output_)) return false;
  worker_output_.has_events = true;
  if (dialog_ != nullptr) dialog_->hear(*event, worker_output_);
  return true;
}

}  // namespace meshledger::workers
