#include "tests/support/bodies.hpp"

#include <algorithm>

namespace meshledger::testing {
namespace {

AttemptEnded whole_ending() {
  return {.attempt = AttemptId{"attempt"},
          .agent = AgentId{"agent"},
          .status = AgentStatus::failed,
          .result_contract = ResultContract::ok,
          .stopped_reason = StoppedReason::process_lost,
          .output = Text::salted("output"),
          .error = Text::salted("error"),
          .summary = Text::salted("summary"),
          .artifacts = {{.path = "path", .digest = Digest::random()}, {.path = "folder"}},
          .diagnostics = {{.code = "code", .message = Text::salted("message")}},
          .output_file = OutputFile{.bytes = 9, .digest = Digest::random(), .is_answer_cut = true},
          .last_output_at = from_milliseconds(3),
          .observed_model = "observed_model",
          .observed_agent = "observed_agent",
          .usage = Usage{.input_tokens = 1,
                         .output_tokens = 2,
                         .cost = 0,
                         .cache_read_tokens = 3,
                         .cache_write_tokens = 4},
          .worktree = WorktreeState{.path = "path",
                                    .branch = "branch",
                                    .base = "base",
                                    .commit = "commit",
                                    .has_uncommitted_changes = true,
                                    .changed_files = {"a"},
                                    .changed_count = 2},
          .usage_limit =
              UsageLimit{.host = "host", .runtime = "runtime", .until = from_milliseconds(5)},
          .failure = FailureKind::tests_failed,
          .tests = TestRunId{"tests"},
          .base_tests = TestRunId{"base_tests"},
          .review = FleetId{"review"}};
}

Change whole_change() {
  return {.commit = "commit",
          .tree = "tree",
          .patch = Digest::random(),
          .base = "base",
          .origin = "origin",
          .commits = 2,
          .last_patch = Digest::random(),
          .pushed_to = "pushed_to"};
}

std::vector<Body> those_of_landings() {
  const Repository repository{"repository"};
  const AgentId agent{"agent"};
  const TestResult result{.name = "name",
                          .command = Digest::random(),
                          .status = TestStatus::timed_out,
                          .exit_code = 0,
                          .duration = Duration{2},
                          .tries = 3,
                          .has_network = true,
                          .output_bytes = 4,
                          .output_digest = Digest::random(),
                          .output_end = Text::salted("output_end")};
  return {
      TestsRan{.id = TestRunId{"id"},
               .commit = "commit",
               .tree = "tree",
               .purpose = TestPurpose::restored,
               .agent = agent,
               .sandbox = Sandbox::off,
               .setup = result,
               .results = {result},
               .seal = {.key = PublicKey::random(), .signature = Signature::random()}},
      RevisionRequested{.agent = agent,
                        .cause = RevisionCause::conflict,
                        .note = Text::salted("note"),
                        .merge = "merge"},
      LandingQueued{.landing = LandingId{"landing"},
                    .repository = repository,
                    .target = "target",
                    .host = "host",
                    .directory = "directory",
                    .commit = "commit",
                    .branch = "branch",
                    .agent = agent,
                    .run = RunId{"run"},
                    .message = Text::salted("message"),
                    .pushes = true,
                    .accepts_flagged = true,
                    .opens_pull_request = true},
      LandingMoved{.landing = LandingId{"landing"},
                   .stage = LandingStage::moving,
                   .authors = {{.agent = agent, .commit = "commit"}},
                   .onto = "onto",
                   .result = "result",
                   .change = whole_change(),
                   .tests = TestRunId{"tests"},
                   .review = FleetId{"review"},
                   .council = MessageId{"council"},
                   .awaited = "awaited",
                   .code = "code",
                   .note = Text::salted("note"),
                   .pull_request = "pull_request"},
      WorkDiscarded{
          .repository = repository, .branch = "branch", .commit = "commit", .agent = agent},
      RepositoryNoted{.subject = "subject", .repository = repository},
  };
}

std::vector<Body> those_of_runs() {
  const RunId run{"run"};
  const GraphId graph{"graph"};
  const auto text = Text::salted("text");
  return {
      RunOpened{.run = run,
                .session = "session",
                .parent = AgentId{"parent"},
                .goal = Goal{.statement = text, .success_criteria = {text}, .constraints = {text}},
                .title = text,
                .scene = FleetId{"scene"},
                .permits = 2,
                .task_limit = 3,
                .deadline = from_milliseconds(4),
                .needs_achievement = true},
      RunMoved{.run = run, .status = RunStatus::partial, .session = "session"},
      RunPatched{.run = run, .version = 2, .patch = text},
      GraphOpened{.graph = graph,
                  .run = run,
                  .mode = FailureMode::quorum,
                  .quorum = 2,
                  .parent = TaskId{"parent"},
                  .size = 3},
      GraphStopped{.graph = graph, .reason = GraphEnding::cancelled},
      GraphEnded{.graph = graph, .reason = GraphEnding::failed_fast},
  };
}

TaskAdded whole_task() {
  const auto text = Text::salted("text");
  return {
      .task = TaskId{"task"},
      .run = RunId{"run"},
      .graph = GraphId{"graph"},
      .ordinal = 2,
      .key = "key",
      .role = "role",
      .brief = {.name = text,
                .description = text,
                .objective = text,
                .acceptance_criteria = {text},
                .expected_outputs = {text},
                .context = text},
      .dependencies = {TaskId{"dependency"}},
      .dependency_failure = DependencyFailure::hold,
      .executor = Executor::remote_mesh,
      .assignee = AgentId{"assignee"},
      .worker = WorkerOrder{.runtime = "runtime",
                            .host = "host",
                            .directory = "directory",
                            .allowance = {.overall = 3, .per_runtime = 4},
                            .agent_file = "agent_file",
                            .model = "model",
                            .access = FileAccess::read,
                            .isolation = Isolation::worktree,
                            .parent = AgentId{"parent"},
                            .depth_limit = 5,
                            .base = "base",
                            .review = ReviewTerms{{"runtime"}}},
      .max_attempts = 6,
      .timeout = Duration{7},
      .approval =
          ApprovalTerms{.voters = {AgentId{"voter"}}, .quorum = 8, .require_authenticated = true},
      .author = AgentId{"author"},
      .delegate_host = "delegate_host",
      .budget = Budget{.cost = 1, .tokens = 2}};
}

std::vector<Body> those_of_tasks() {
  const auto text = Text::salted("text");
  return {
      whole_task(),
      TaskMoved{
          .task = TaskId{"task"},
          .run = RunId{"run"},
          .graph = GraphId{"graph"},
          .from = TaskPhase::ready,
          .to = TaskPhase::claimed,
          .attempts = 1,
          .retries_left = 2,
          .agent = AgentId{"agent"},
          .permit = 0,
          .deadline = from_milliseconds(3),
          .lease = Duration{4},
          .message = MessageId{"message"},
          .failure = FailureKind::unknown,
          .reason = text,
          .headcount = {.engaged = 5, .running = 6, .ended = 7, .completed = 8, .failed = 9},
          .host = "host",
          .shortfall = ReportedStatus::blocked,
          .abandoned_limit =
              UsageLimit{.host = "host", .runtime = "runtime", .until = from_milliseconds(5)}},
      TaskReported{.task = TaskId{"task"},
                   .attempt = 2,
                   .agent = AgentId{"agent"},
                   .report = TaskReport{.status = ReportedStatus::blocked,
                                        .summary = text,
                                        .evidence = {{.claim = text, .reference = text}},
                                        .output = text,
                                        .remaining_problems = std::vector<Text>{}},
                   .failure = FailureKind::timeout,
                   .note = text},
  };
}

std::vector<Body> those_of_workers() {
  const FleetId fleet{"fleet"};
  const AgentId agent{"agent"};
  const AttemptId attempt{"attempt"};
  const TurnSlot slot{.discussion = DiscussionId{"discussion"},
                      .number = 2,
                      .head = MessageId{"head"},
                      .deadline = from_milliseconds(7),
                      .hourly_quota = 60};
  return {
      FleetCreated{.fleet = fleet,
                   .repository = Repository{"repository"},
                   .name = "name",
                   .budget = Budget{.cost = 1}},
      FleetStatusChanged{.fleet = fleet,
                         .status = FleetStatus::abandoned,
                         .stopped_reason = StoppedReason::server_crash},
      FleetTimeoutSet{.fleet = fleet, .timeout = Duration{8}},
      AgentSpawned{.agent = agent,
                   .fleet = fleet,
                   .role = "role",
                   .prompt = Text::salted("prompt"),
                   .agent_file = "agent_file",
                   .model = "model",
                   .workspace_binding = "workspace_binding",
                   .expects_artifact = true,
                   .access = FileAccess::read,
                   .isolation = Isolation::worktree,
                   .parent = AgentId{"parent"},
                   .depth_limit = 4,
                   .base = "base",
                   .review = ReviewTerms{{"runtime"}},
                   .review_council = MessageId{"review_council"}},
      AttemptQueued{.attempt = attempt,
                    .agent = agent,
                    .runtime = "runtime",
                    .host = "host",
                    .directory = "directory",
                    .allowance = {.overall = 5, .per_runtime = 6},
                    .number = 2,
                    .backoff = Duration{9},
                    .requester = AgentId{"requester"},
                    .turn = slot},
      AttemptStarted{
          .attempt = attempt, .agent = agent, .key = PublicKey::random(), .signs_mail = true},
      WorkerLaunched{.attempt = attempt, .agent = agent, .pid = 7},
      SessionReported{.attempt = attempt, .agent = agent, .session = "session"},
      StopRequested{.attempt = attempt, .agent = agent},
      whole_ending(),
      DiscussionEscalated{.discussion = slot.discussion, .head = slot.head},
  };
}

std::vector<Body> those_of_sessions() {
  const AgentId agent{"agent"};
  const SessionId session{"session"};
  const Repository repository{"repository"};
  return {SessionStarted{.agent = agent,
                         .session = session,
                         .host = "host",
                         .repository = repository,
                         .model = "model",
                         .returns_to = FleetId{"returns_to"}},
          SessionEnded{.agent = agent,
                       .session = session,
                       .reason = "reason",
                       .away_from = FleetId{"away_from"},
                       .staying = {AgentId{"peer"}}},
          PromptGiven{.agent = agent, .session = session, .prompt = Text::salted("prompt")},
          CommandRan{.agent = agent, .session = session, .command = Text::salted("command")},
          FileEdited{.agent = agent,
                     .session = session,
                     .repository = repository,
                     .checkout = "checkout",
                     .path = "path",
                     .means = EditMeans::copy,
                     .began_at = from_milliseconds(3),
                     .model = "model",
                     .source = "source",
                     .hunks = {{.before = {1}, .added = {2, UINT32_MAX}, .after = {3}}},
                     .anchors = {4}},
          EditsMissed{.agent = agent, .session = session, .repository = repository},
          UsageReported{.agent = agent,
                        .session = session,
                        .model = "model",
                        .usage = {.input_tokens = 1, .output_tokens = 2, .cost = 3}}};
}

std::vector<Body> those_of_budgets() {
  const AttemptId attempt{"attempt"};
  const AgentId agent{"agent"};
  const Account account{.kind = AccountKind::task, .id = "id"};
  return {
      BudgetSet{.account = account, .budget = {.cost = 1, .tokens = 2}},
      UsageCharged{.attempt = attempt,
                   .agent = agent,
                   .models = {{.model = "model", .usage = {.input_tokens = 1, .output_tokens = 2}}},
                   .balances = {{.account = account, .cost = 3, .tokens = 4}}},
      PermissionDecided{.attempt = attempt,
                        .agent = agent,
                        .request = Text::salted("request"),
                        .is_allowed = true,
                        .ground = PermissionGround::person,
                        .question = MessageId{"question"}}};
}

std::vector<Body> those_of_bridges() {
  return {DelegationMoved{.task = TaskId{"task"},
                          .run = RunId{"run"},
                          .attempt = 2,
                          .stage = DelegationStage::accepted,
                          .origin = "origin",
                          .remote_task = "remote_task"},
          A2aMessageReceived{.task = FleetId{"task"},
                             .addressee = "addressee",
                             .context = "context",
                             .message = "message",
                             .parts = {{.content = Text::salted("{}"), .is_data = true}}},
          LetterFiled{.letter = "letter",
                      .sender = "sender",
                      .recipient = "recipient",
                      .type = LetterType::exec_2,
                      .reply_to = "reply_to",
                      .automatic = AutomaticReply::bounce,
                      .subject = Text::salted("subject"),
                      .body = Text::salted("body"),
                      .was_found = true},
          LetterRead{.filing = {3}}};
}

std::vector<Body> those_of_imports() {
  const AgentId agent{"agent"};
  return {
      CapabilityRegistered{.agent = agent,
                           .fleet = FleetId{"fleet"},
                           .role = "role",
                           .skills = {"a"},
                           .model = "model",
                           .context_window = 0.5},
      TemplateSaved{.id = TemplateId{"id"},
                    .name = "name",
                    .version = 2,
                    .description = Text::salted("description"),
                    .agents = {{.role = "role",
                                .prompt = Text::salted("prompt"),
                                .agent_file = "agent_file",
                                .runtime = "runtime",
                                .model = "model",
                                .access = FileAccess::write,
                                .cwd = "cwd",
                                .isolation = Isolation::worktree,
                                .workspace_binding = "workspace_binding",
                                .expects_artifact = false,
                                .base = "base",
                                .review = ReviewTerms{{"runtime"}}}},
                    .repository = Repository{"repository"}},
      RoutingOutcomeRecorded{.agent = agent, .capability_key = "capability_key", .success = true},
      WorkReceiptRecorded{.task = "task",
                          .run = 2,
                          .assignee = "assignee",
                          .outcome = WorkOutcome::blocked,
                          .result_contract = ResultContract::absent,
                          .quality_gate = QualityGate::failed,
                          .completed_at = 3,
                          .evidence = {{.kind = EvidenceKind::external,
                                        .handle = "handle",
                                        .digest = Digest::random()}},
                          .payload_digest = Digest::random()},
      ImportBegan{.source = "source", .events = 3},
      OutcomeImported{.agent = agent,
                      .status = AgentStatus::failed,
                      .started_at = from_milliseconds(1),
                      .completed_at = from_milliseconds(2),
                      .pid = 3,
                      .result_contract = ResultContract::ok,
                      .stopped_reason = StoppedReason::server_crash,
                      .output = Text::salted("output"),
                      .error = Text::salted("error"),
                      .diagnostics = {{.severity = "severity",
                                       .code = "code",
                                       .message = Text::salted("message")}},
                      .observed_model = "observed_model",
                      .observed_agent = "observed_agent",
                      .retry_count = 0,
                      .spawn_attempt = 1,
                      .runtimes = {"a"},
                      .artifacts = {"b"}},
      InboxImported{.agent = agent, .added = {MessageId{"a"}}, .removed = {MessageId{"b"}}},
      RemainderImported{
          .collection = "collection", .key = "key", .fields = Text::salted("{}"), .is_whole = true},
      AgentLost{agent},
  };
}

}  // namespace

std::vector<Body> one_of_each() {
  const auto text = Text::salted("text");
  const Vote vote{.voter = AgentId{"voter"}, .approve = true, .sequence = 3};
  const FleetId fleet{"fleet"};
  const AgentId agent{"agent"};
  const MessageId message{"message"};
  const MessageId council{"council"};
  const Turn turn{.number = 1,
                  .attempt = AttemptId{"attempt"},
                  .reply_to = MessageId{"reply_to"},
                  .closes = true,
                  .policy = DiscussionPolicy{.max_turns = 3,
                                             .deadline = from_milliseconds(2),
                                             .turn_timeout = Duration{1},
                                             .escalates = true}};
  std::vector<Body> bodies{
      LedgerCreated{.ledger = LedgerId{"ledger"}},
      RequestKeyed{.tool = "tool", .key = "key", .fingerprint = text},
      MessageSent{.message = message,
                  .fleet = fleet,
                  .sender = AgentId{"sender"},
                  .audience = Audience::fleet,
                  .recipients = {agent, AgentId{"other"}},
                  .type = MessageType::alert,
                  .payload = text,
                  .correlation = CorrelationId{"correlation"},
                  .turn = turn},
      MessageSeen{.message = message, .agent = agent},
      MessageAcknowledged{.message = message, .agent = agent, .note = Text::salted("note")},
      ReceiptWritten{
          .message = message, .agent = agent, .action = "action", .note = Text::salted("note")},
      MailSigned{.agent = agent,
                 .first = {2},
                 .previous = Position{1},
                 .seal = {.key = PublicKey::random(), .signature = Signature::random()},
                 .delegation = Seal{.key = PublicKey::random(), .signature = Signature::random()}},
      CouncilOpened{.council = council,
                    .fleet = fleet,
                    .proposer = AgentId{"proposer"},
                    .subject = text,
                    .payload_digest = Digest::random(),
                    .quorum = 2,
                    .voters = {{.agent = agent, .weight = 5}, {.agent = AgentId{"other"}}},
                    .required_signoffs = {agent},
                    .deadline = from_milliseconds(0),
                    .silence_policy = SilencePolicy::approve,
                    .repository = Repository{"repository"},
                    .change = whole_change(),
                    .require_authenticated = true,
                    .is_review = true,
                    .pinned = std::vector{ApproverEnrolled{
                        .name = agent, .key = PublicKey::random(), .is_machine = true}}},
      BallotCast{.council = council,
                 .vote = vote,
                 .note = Text::salted("note"),
                 .seal = Seal{.key = PublicKey::random(), .signature = Signature::random()},
                 .action = "action"},
      CouncilResolved{.council = council, .status = CouncilStatus::expired, .counted = {vote}},
      ApproverEnrolled{.name = AgentId{"name"}, .key = PublicKey::random(), .is_machine = true},
      ApproverReleased{AgentId{"name"}},
      AgentJoined{.agent = AgentId{"agent"},
                  .fleet = FleetId{"fleet"},
                  .name = "name",
                  .role = "role",
                  .key = PublicKey::random(),
                  .signs_mail = true,
                  .is_for_session = true},
      RoleChanged{.agent = AgentId{"agent"}, .role = "role"},
      AgentLeft{AgentId{"agent"}},
      PathClaimed{.repository = Repository{"repository"},
                  .pattern = "pattern",
                  .agent = AgentId{"agent"},
                  .expires_at = from_milliseconds(7),
                  .reason = text,
                  .may_be_folder = true},
      ClaimEnded{.repository = Repository{"repository"},
                 .pattern = "pattern",
                 .agent = AgentId{"agent"},
                 .has_lapsed = true},
      TextRedacted{.event = {2}, .reason = text},
  };
  std::ranges::move(those_of_workers(), std::back_inserter(bodies));
  std::ranges::move(those_of_runs(), std::back_inserter(bodies));
  std::ranges::move(those_of_tasks(), std::back_inserter(bodies));
  std::ranges::move(those_of_landings(), std::back_inserter(bodies));
  std::ranges::move(those_of_sessions(), std::back_inserter(bodies));
  std::ranges::move(those_of_budgets(), std::back_inserter(bodies));
  std::ranges::move(those_of_bridges(), std::back_inserter(bodies));
  std::ranges::move(those_of_imports(), std::back_inserter(bodies));
  return bodies;
}

Event event_with(Body body) {
  return {.position = {9},
          .time = from_milliseconds(5),
          .ends_command = false,
          .actor = Actor::the_operator(),
          .original_time = from_milliseconds(4),
          .body = std::move(body),
          .salt = Salt{{7}}};
}

}  // namespace meshledger::testing
