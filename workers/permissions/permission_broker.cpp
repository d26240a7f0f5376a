#include "workers/permissions/permission_broker.hpp"

#include <array>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "mesh/attempts/permissions.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/messages/mail_signer.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/messages/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/formats/unicode.hpp"
#include "workers/dispatch/wait_mark.hpp"

namespace meshledger::workers {
namespace {

/// "Yes, but not that file" is no consent.
bool is_consent(std::string_view answer) {
  constexpr std::array<std::string_view, 5> words{"yes", "y", "allow", "approve", "ok"};
  const auto word = boost::trim_right_copy_if(folded(trimmed(answer)), boost::is_any_of(".!"));
  return std::ranges::count(words, word) > 0;
}

std::string_view reason_of(PermissionGround ground) {
  if (ground == PermissionGround::no_answer) return "as no person answered";
  return ground == PermissionGround::person ? "by a person" : "by its access";
}

}  // namespace

PermissionBroker::PermissionBroker(eventlog::Log& log, const Assignment& assignment,
                                   const Path& directory, Duration timeout, Watch& watch,
                                   const Warn& report)
    : log_{log},
      assignment_{assignment},
      confines_{.access = assignment.agent.access,
                .directory = directory,
                .outbox = assignment.folder.outbox()},
      timeout_{timeout},
      watch_{watch},
      report_{report} {}

std::optional<bool> PermissionBroker::decide(const PermissionRequest& request) {
  try {
    return answer_to(request);
  } catch (const std::runtime_error& failure) {
    report_(fmt::format("denied, as the answer cannot be recorded: {}", failure.what()));
    question_.reset();
    return false;
  }
}

void PermissionBroker::withdraw() {
  if (!question_) return;
  question_->deadline = Instant::min();
  decide({.words = question_->words});
}

std::optional<bool> PermissionBroker::answer_to(const PermissionRequest& request) {
  const auto& words = request.words;
  if (!question_) {
    if (const auto coverage = coverage_of(request, confines_); coverage != Coverage::uncovered)
      return settle(words, coverage == Coverage::allowed, PermissionGround::access);
    if (timeout_ == Duration{} || words.size() > limits::permission_request_bytes)
      return settle(words, false, PermissionGround::no_answer);
    ask_operator(words);
  } else if (Instant::clock::now() >= question_->deadline) {
    timeout_ = {};
    return settle(words, false, PermissionGround::no_answer);
  } else if (const auto answer = operators_answer(question_->message)) {
    return settle(words, *answer, PermissionGround::person);
  }
  watch_.note_activity();
  mark_wait(assignment_.folder, system_time() + limits::wait_tick);
  return std::nullopt;
}

/// It is the worker's own question, so it shows and is answered wherever questions are.
void PermissionBroker::ask_operator(const std::string& words) {
  const auto id = MessageId::fresh();
  const mesh::Send question{.message = id,
                            .fleet = assignment_.agent.fleet,
                            .sender = assignment_.agent.agent,
                            .recipient = Actor::the_operator().id,
                            .type = MessageType::question,
                            .payload = Text::salted(fmt::format(
                                "Permission to {}\nAnswer yes within {} to allow it once.",
                                printable(words), format_duration(timeout_)))};
  const auto secret = SecretKey::from_token(assignment_.token);
  log_.transact([&](eventlog::Batch& batch) {
    const auto worker =
        secret ? mesh::identify(mesh::History{batch}, std::optional<Signer>{secret->public_key()})
               : refuse(Refusal::bad_token, "the worker has no token");
    const auto sent =
        worker ? mesh::execute(batch, *worker, mesh::rule_for(question)) : worker.refusal();
    if (!sent) throw std::runtime_error{sent.refusal().message};
    if (const auto key = mesh::MailKey::of(*worker, secret)) mesh::MailSigner{}.sign(batch, *key);
  });
  question_ = {.message = id, .words = words, .deadline = Instant::clock::now() + timeout_};
  report_(fmt::format("it asks for permission to {}; to allow that: meshledger send {} yes", words,
                      short_form(id.str())));
}

/// Only an answer that names the question counts, since a bare "yes" may be meant for another.
std::optional<bool> PermissionBroker::operators_answer(const MessageId& question) const {
  const auto snapshot = log_.read();
  const mesh::Present present{snapshot};
  const auto asked_at = present.known(mesh::keys::message(question)).position;
  for (const auto position : mesh::inbox_of(present, assignment_.agent.agent)) {
    if (position < asked_at) continue;
    const auto reply = present.fact<MessageSent>(position, Reading::with_text);
    if (reply.correlation == CorrelationId{question.str()} &&
        mesh::is_person(present, reply.sender))
      return is_consent(reply.payload.content());
  }
  return std::nullopt;
}

bool PermissionBroker::settle(const std::string& words, bool is_allowed, PermissionGround ground) {
  const auto question = std::exchange(question_, std::nullopt);
  mesh::record(log_, mesh::RecordPermission{
                         {.attempt = assignment_.attempt.attempt,
                          .agent = assignment_.agent.agent,
                          .request = Text::salted(without_typed_credentials(
                              start_of(words, limits::permission_request_bytes))),
                          .is_allowed = is_allowed,
                          .ground = ground,
                          .question = question ? std::optional{question->message} : std::nullopt}});
  report_(fmt::format("{} {}: {}", is_allowed ? "allowed" : "denied", reason_of(ground),
                      start_of(words, limits::remark_bytes)));
  return is_allowed;
}

}  // namespace meshledger::workers
