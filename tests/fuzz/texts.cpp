// What people and workers write.

#include <memory>

#include "approvals/policy/policy.hpp"
#include "bridges/mail/letter.hpp"
#include "landing/remote/github.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/parse_time.hpp"
#include "settings/project.hpp"
#include "tests/fuzz/readers.hpp"
#include "workers/output/output_parser.hpp"
#include "workers/output/worker_result.hpp"

namespace meshledger::testing::fuzz {
namespace {

/// A run of each host, cut down to the fields that its adapter reads.
const std::vector<std::string>& transcripts() {
  static const std::vector<std::string> all{
      R"({"type":"step_start","sessionID":"s"}
{"type":"tool_use","sessionID":"s","part":{"tool":"bash","state":{"input":{"command":"ls"}}}}
{"type":"text","sessionID":"s","part":{"text":"done"}}
{"type":"step_finish","part":{"reason":"stop","cost":0.1,"tokens":{"input":1,"output":2}}}
{"type":"error","error":{"name":"APIError","data":{"message":"no","statusCode":402}}})",
      "level=INFO message=stream providerID=p modelID=m small=false agent=build mode=primary\n",
      "\x1b[0m> build · m\nError: \"it\" broke\n",
      R"({"type":"system","subtype":"init","session_id":"s","mcp_servers":[{"name":"meshledger"}]}
{"type":"assistant","message":{"model":"m","content":[{"type":"tool_use","name":"A","input":{}}]}}
{"type":"result","is_error":false,"result":"done","total_cost_usd":1,"usage":{"input_tokens":1}})",
      R"({"type":"thread.started","thread_id":"s"}
{"type":"item.completed","item":{"type":"agent_message","text":"done"}}
{"type":"turn.completed","usage":{"input_tokens":1,"output_tokens":2}}
{"type":"turn.failed","error":{"message":"unexpected status 402 Payment Required"}})",
      R"({"jsonrpc":"2.0","id":2,"result":{"sessionId":"s","models":{"currentModelId":"m"}}}
{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"tool_call","toolCallId":"1","kind":"edit","status":"completed","content":[{"type":"diff","path":"a","newText":"b"}]}}}
{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"text":"a\nb"}}}}
{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"usage_update","cost":{"amount":1,"currency":"USD"}}}}
{"jsonrpc":"2.0","id":4,"result":{"stopReason":"end_turn","usage":{"inputTokens":1,"totalTokens":2}}})",
      R"({"schema":"mf.agent.result/v1","outcome":"done","summary":"s","artifacts":["a"]})",
      R"({"schema":"mf.agent.text-result/v1","outcome":"done","summary":"s","output":"o"})",
      R"({"status":"achieved","summary":"s","evidence":["e"],"remainingProblems":[]})"};
  return all;
}

}  // namespace

Reader letters() {
  const auto read = [](std::string_view input) {
    const auto first = mail::read_letter(input, "bob");
    if (!first) return;
    const auto second = mail::read_letter(mail::file_for(first->letter, Time{}), "bob");
    expect(second && second->letter.body.content() == first->letter.body.content(),
           "a letter that is written again has the same body");
  };
  const LetterFiled letter{.letter = "id",
                           .sender = "alice",
                           .recipient = "bob",
                           .type = LetterType::consult,
                           .reply_to = "other",
                           .subject = Text::salted("a \"subject\""),
                           .body = Text::salted("a body\n---\n")};
  return {.seeds = {mail::file_for(letter, Time{})}, .read = read};
}

Reader times() {
  const auto read = [](std::string_view input) {
    const auto time = parse_time(input, from_milliseconds(1'800'000'000'000));
    if (!time) return;
    const auto text = format_rfc3339(*time);
    const auto again = parse_time(text);
    expect(!again || *again == *time, "a time is read as it is written: " + text);
  };
  return {.seeds = {"1800000000000", "2027-01-15", "2027-01-15T08:00:00.123456Z",
                    "2028-02-29T23:59:59-11:30", "90s", "1w"},
          .read = read};
}

Reader output() {
  const auto worker_settings =
      std::make_shared<workers::WorkerSettings>(Environment{}, "/bin/true");
  const auto read = [worker_settings](std::string_view input) {
    for (const auto& host : worker_settings->runtimes) {
      workers::WorkerOutput worker_output;
      workers::OutputParser parser{host, worker_output};
      parser.parse_output(input);
      parser.parse_errors(input);
      parser.finish();
      if (host.conclude == nullptr) continue;
      host.conclude({.agent = {},
                     .folder = {"/nonexistent", AttemptId{"a"}},
                     .directory = "/nonexistent",
                     .environment = worker_settings->environment,
                     .server = {}},
                    worker_output);
    }
    workers::find_result_in(input);
    for (const auto& worker_result :
         {workers::parse_text_result(input), workers::parse_report(input, workers::parse_result)}) {
      expect((worker_result.contract == ResultContract::ok) == worker_result.complaint.empty(),
             "a result is sound, or has a complaint");
    }
  };
  return {.seeds = transcripts(), .read = read};
}

Reader policies() {
  const auto read = [](std::string_view input) {
    allowing([&] {
      const auto policy = approvals::ApprovalPolicy::parse(std::string{input});
      const std::vector<std::string> files{"auth/a.js", "\xff/[x]",
                                           std::string{approvals::ApprovalPolicy::path}};
      const auto most = policy.for_files(files);
      expect(most.matches.size() == policy.paths.size(), "every rule guards the policy itself");
      expect(most.needs_council() || most.has_checks(), "a policy asks for something");
      expect(most.needed >= policy.needed && most.needed <= policy.approvers.size(),
             "a policy can be met");
    });
  };
  const auto entry = approvals::ApprovalPolicy::entry_for(
      {.name = AgentId{"p"}, .key = SecretKey::generate().public_key()});
  return {.seeds = {"approvers:\n" + entry + "\nneeded: 1\nrequired: [p]\n",
                    "approvers:\n" + entry +
                        "needed: 0\npaths:\n- {match: ['auth/**', '*.{c,[ch]pp}', /db/], needed: "
                        "1, required: p, tests: unit}\n"},
          .read = read};
}

Reader pull_requests() {
  const auto read = [](std::string_view input) {
    allowing<landing::GitHubError>([input] {
      expect(is_visible_ascii(landing::PullRequestAddress::parse(input).url),
             "an address is safe to print");
    });
    allowing<landing::GitHubError>([input] {
      expect(!landing::PullRequestState::parse(input).merged_as.value_or("").starts_with('-'),
             "a commit's id is no option");
    });
  };
  return {.seeds = {"https://github.com/team/project/pull/7",
                    R"({"state":"MERGED","mergeCommit":{"oid":"4ef170b6e605"}})"},
          .read = read};
}

Reader projects() {
  const auto read = [](std::string_view input) {
    allowing([input] {
      for (const auto& test : settings::Project::parse(std::string{input}).tests) {
        expect(!test.run.empty() && test.timeout > Duration{} &&
                   test.timeout <= limits::longest_test_timeout,
               "a test can be run, and ends");
      }
    });
  };
  return {.seeds = {"target: main\nsetup: npm ci\ntests:\n  unit: npm test\n"
                    "  lint: {run: xo, timeout: 1m30s, network: true, retries: 1, env: [A]}\n"
                    "env: B\nread: [~/data]\nmax_revisions: 2\nstrategy: merge\nsign_off: true\n"},
          .read = read};
}

}  // namespace meshledger::testing::fuzz
