// What the views of bridges/web/views/views.hpp hold. Times are epoch milliseconds.

type Child = Node | string | number | false | null | undefined | Child[];
type Params = Record<string, string | number | null | undefined>;
type Assurance = "authenticated" | "asserted" | "imported";

interface Route {
  view: string;
  id: string;
  params: Record<string, string>;
}

/** Every answer of the listener. */
interface Moment {
  now: number;
  events: number;
  /** Why, if this is a replica that is cut off from its cluster. */
  may_be_stale?: string;
  may_act: boolean;
  /** For the fleet, agent or message that was asked for, if this browser may act. */
  offers?: Offers;
}

type ActionName = "send" | "answer" | "cancel" | "retry" | "revise" | "land";

/** What the operator may do with one thing. */
interface Offers {
  name: string;
  /** An action's request begins with this. */
  subject: { fleet_id: string; agent_id?: string; task_id?: string; message_id?: string };
  actions: ActionName[];
  /** Of a fleet: those who would read a message. */
  readers?: { id: string; name: string }[];
}

interface Claim {
  repository: string;
  pattern: string;
  holder: Party;
  claimed_at: number;
  expires_at: number;
  reason: string;
}

interface Claims {
  items: Claim[];
  is_cut: boolean;
}

interface Letter {
  position: number;
  id: string;
  from: string;
  to: string;
  type: string;
  reply_to?: string;
  automatic?: string;
  was_found: boolean;
  filed_at: number;
  read_at?: number;
  subject?: string;
  text: string;
}

interface LettersView extends Moment {
  letters: Letter[];
  chosen?: Letter;
  older?: number;
}

interface CostRow {
  key: string;
  title: string;
  /** Null unless all of it is known. */
  cost_usd: number | null;
  known_cost_usd: number;
  input_tokens: number;
  output_tokens: number;
  unpriced_tokens: number;
  unreported_attempts: number;
}

interface Costs extends Moment {
  by: string;
  rows: CostRow[];
  total: CostRow;
  landed?: CostRow;
  not_landed?: CostRow;
  unpriced_models: string[];
  from: number;
  days: number;
  is_cut: boolean;
  fault?: string;
}

interface Spending {
  tokens?: number;
  /** As in "$1.24", "at least $1.24" or "unknown". */
  cost: string;
}

interface Party {
  id: string;
  name: string;
  is_agent: boolean;
  is_machine: boolean;
}

interface Fleet extends Spending {
  id: string;
  kind: "fleet" | "team" | "goal" | "orchestration" | "landing" | "thread";
  title: string;
  status?: string;
  repository?: string;
  created_at?: number;
  completed_at?: number;
  first_step_at?: number;
  last_step_at?: number;
  agents: number;
  running: number;
  failed: number;
  tasks: number;
  done_tasks: number;
  unachieved_tasks: number;
}

interface Agent extends Spending {
  id: string;
  fleet_id: string;
  name: string;
  state: string;
  runtime?: string;
  started_at?: number;
  completed_at?: number;
  last_active_at?: number;
  last_output_at?: number;
  remark: string;
}

interface Concern {
  kind:
    | "question"
    | "lost"
    | "failed"
    | "refused"
    | "unjudged"
    | "blocked"
    | "not_achieved"
    | "denied"
    | "awaiting_approval"
    | "waiting_provider"
    | "budget_exhausted"
    | "budget_low"
    | "stuck"
    | "silent"
    | "deadline"
    | "unacknowledged";
  fleet_id: string;
  subject: string;
  detail: string;
  time: number;
  agent_id?: string;
  task_id?: string;
  message_id?: string;
  offers?: Offers;
}

interface OpenVote {
  id: string;
  fleet_id: string;
  subject: string;
  opened_at: number;
  deadline?: number;
  quorum: number;
  approving: number;
  silent: Party[];
  silent_count: number;
  people: string[];
}

interface Overview extends Moment {
  concerns: Concern[];
  votes: OpenVote[];
  fleets: Fleet[];
  older?: number;
  audit: AuditState;
}

/** Why nobody is there to acknowledge a message. */
type Absence = "no such agent" | "left" | "ended";

interface Arrow {
  id: string;
  from: string;
  to: string[];
  recipient_count: number;
  type: string;
  timestamp: number;
  acknowledged: boolean;
  absence?: Absence;
  glimpse: string;
}

interface Lane extends Agent {
  stints: { started_at: number; ended_at?: number; status: string }[];
}

interface Tally {
  status: string;
  approving: number;
  quorum: number;
  /** It was ratified at its deadline, with the weight of those who had not voted. */
  is_by_silence: boolean;
}

interface Review {
  reviewer: string;
  runtime: string;
  verdict: "approved" | "declined" | "pending" | "none";
  findings?: string;
}

interface Assessment {
  tests?: {
    name: string;
    status: "passed" | "failed" | "timed_out";
    exit_code: number | null;
    duration_ms: number;
    commit: string;
    flaky?: boolean;
  }[];
  failed_setup?: string;
  failing_on_base?: string[];
  sandbox?: "off";
  reviews?: Review[];
}

interface Landing extends Assessment {
  id: string;
  title: string;
  stage: string;
  queued_at: number;
  since: number;
  authors: string[];
  onto?: string;
  result?: string;
  pull_request?: string;
  council_id?: string;
  note?: string;
}

interface ChangedFile {
  path: string;
  old_path?: string;
  status: "added" | "deleted" | "renamed" | "modified";
  old_mode?: string;
  mode?: string;
  added: number;
  removed: number;
  is_binary: boolean;
  is_flagged: boolean;
  is_cut: boolean;
  /** Its hunks, as git prints them. */
  patch: string;
}

interface ReadContent {
  base?: string;
  commit: string;
  commit_count: number;
  commits: { id: string; subject: string; author: string; time: number }[];
  has_uncommitted_work: boolean;
  left_out_count: number;
  left_out: string[];
  file_count: number;
  files: ChangedFile[];
}

type ChangeContent = ReadContent | { absence: string };

interface Invitation {
  name: string;
  origin: string;
  challenge: string;
}

interface Passkey {
  voter: string;
  origin: string;
  id: string;
  /** Why an approval with it would be in vain. */
  warnings: string[];
}

/** Of an open council that takes passkeys, on the view that shows what its ballots sign. */
interface BallotForm {
  council_id: string;
  proposal: string;
  /** Why it can only be declined. */
  obstacle?: string;
  passkeys: Passkey[];
}

interface ChangeVote {
  takes_passkeys?: boolean;
  council_id: string;
  status: string;
  is_moot: boolean;
  quorum: number;
  voters: {
    name: string;
    verdict: "approved" | "declined" | "silent";
    is_required: boolean;
    is_person: boolean;
    is_machine: boolean;
    time?: number;
    is_signed?: boolean;
    note?: string;
  }[];
}

interface ChangeView extends Assessment {
  title: string;
  request: string;
  fleet: Fleet | null;
  authors: Party[];
  is_in_progress: boolean;
  test_output: { name: string; has_passed: boolean; text: string }[];
  approvals: ChangeVote[];
  ballot_form: BallotForm | null;
  landing?: {
    landing_id: string;
    target: string;
    status: string;
    since: number;
    place?: number;
    queue_length?: number;
    commit?: string;
    note?: string;
  };
  content: ChangeContent;
}

interface WorkStep {
  time: number;
  kind: "test_run" | "revision" | "landing" | "discard";
  action: string;
  agent?: Party;
  summary: string;
}

interface FleetView {
  fleet: Fleet;
  landings: Landing[];
  work: WorkStep[];
  agents: Lane[];
  claims: Claims;
  messages: Arrow[];
  has_earlier: boolean;
  parties: Party[];
  councils: (Tally & { id: string; subject: string; opened_at: number })[];
}

interface MessageView {
  id: string;
  from: Party;
  type: string;
  timestamp: number;
  assurance: Assurance;
  correlation_id?: string;
  payload: string;
  deliveries: {
    agent: Party;
    delivered_at: number;
    seen_at?: number;
    acked_at?: number;
    absence?: Absence;
  }[];
  receipts: {
    agent: Party;
    action: string;
    timestamp: number;
    assurance: Assurance;
    note?: string;
  }[];
}

interface Task {
  id: string;
  name: string;
  description: string;
  parent_id?: string;
  depends_on: string[];
  phase: string;
  since: number;
  attempts: number;
  reported_status?: string;
  /** Its tests, reviews and revisions, in brief. */
  work: string;
  remark: string;
}

interface TaskDetails extends Assessment {
  task_id: string;
  name: string;
  phase: string;
  executor: string;
  attempts: number;
  revisions?: number;
  description: string;
  brief: string;
  /** The failures that it has moved on from, oldest first. */
  setbacks: { attempt: number; failure_kind?: string; error: string }[];
  earlier_workers: string[];
  offers?: Offers;
  agent_id?: string;
  council_id?: string;
  remote_agent_id?: string;
  branch?: string;
  started_at?: number;
  finished_at?: number;
  reported_status?: string;
  progress?: string;
  result?: string;
  error?: string;
  failure_kind?: string;
  warning?: string;
  report?: {
    evidence: { claim: string; reference?: string }[];
    remaining_problems?: string[];
    output?: unknown;
  };
}

interface RunView {
  fleet: Fleet;
  run: { run_id: string; status: string; title: string; deadline?: number };
  success_criteria: string[];
  constraints: string[];
  steps: number;
  step: number;
  position: number;
  time: number;
  news: string;
  tasks: Task[];
  task_count: number;
  landings: Landing[];
  task?: TaskDetails;
}

interface AgentView extends Moment {
  has_change: boolean;
  agent: Agent;
  fleet: Fleet;
  task_id?: string;
  detail: {
    role: string;
    prompt: string;
    output?: string;
    error?: string;
    cwd?: string;
    runtime_model?: string;
    requested_model?: string;
    public_key?: string;
    revisions?: number;
    worktree?: { branch?: string; changed_count?: number };
  };
  landings: Landing[];
  attempts: (Assessment & {
    number: number;
    turn?: number;
    status: string;
    runtime: string;
    error?: string;
    log?: string;
    is_cut?: boolean;
    absence?: string;
    revision?: { cause: string; note: string };
    failing_output?: { name: string; text: string }[];
  })[];
}

interface Ballot {
  approve: boolean;
  time: number;
  assurance: Assurance;
  key?: string;
  key_label?: string;
  note?: string;
}

interface Seat {
  voter: Party;
  is_person: boolean;
  weight: number;
  is_required: boolean;
  seen_at?: number;
  ballots: Ballot[];
}

interface CouncilView extends Tally {
  id: string;
  fleet: Fleet;
  subject: string;
  proposal: string;
  proposer: Party;
  assurance: Assurance;
  opened_at: number;
  deadline?: number;
  silence_policy: "abstain" | "approve";
  requires_signatures: boolean;
  change?: string;
  /** The page fetches it apart, and a report has it for the newest councils. */
  content?: ChangeContent;
  run_id?: string;
  task_id?: string;
  resolved_at?: number;
  declining: number;
  pending: number;
  is_review: boolean;
  is_moot: boolean;
  landings: Landing[];
  seats: Seat[];
  /** The first is of a council on no commit, and the second of one on a commit. */
  ballot_form?: BallotForm | null;
  takes_passkeys?: boolean;
}

interface Finding {
  class: "caught" | "anomaly";
  check: string;
  explanation: string;
  /** In a report on one fleet, in place of all that it quotes: whether it is about that fleet. */
  place?: "here" | "elsewhere";
  subject?: string;
  detail?: string;
  about?: { kind: "council" | "message" | "agent" | "fleet"; id: string; fleet_id: string };
}

interface Audit {
  ok: boolean;
  checked_at: number;
  errors: number;
  warnings: number;
  findings: Finding[];
  undetectable: { id: string; detail: string }[];
  complete_as_of?: number | null;
  log: { ledger_id?: string; events: number; root: string | null; redactions: number };
}

interface AuditState {
  progress?: number;
  report?: Audit;
  error?: string;
}

interface SearchView extends Moment {
  fleets?: Fleet[];
  agents?: (Agent & { fleet: Fleet | null })[];
  tasks?: { id: string; name: string; run_id: string; fleet: Fleet | null }[];
  messages: {
    id: string;
    fleet_id: string;
    from: Party;
    to: Party;
    type: string;
    timestamp: number;
    /** Every second piece is a match. */
    excerpt: string[];
  }[];
  older?: number;
  is_indexing: boolean;
}

interface Chapter extends FleetView {
  run?: RunView;
  sittings: { items: CouncilView[]; is_cut: boolean };
  mail: { items: MessageView[]; is_cut: boolean };
}

interface WholeReport {
  now: number;
  is_of_one_fleet: boolean;
  has_older_fleets: boolean;
  audit: Audit;
  chapters: Chapter[];
}

interface Authorship {
  commit: string;
  git_author: string;
  author_kind: "agent" | "person" | "unknown";
  basis: "observed" | "claimed" | "none";
  agent: string | null;
  agent_id: string | null;
  prompt: string | null;
}

interface ExplainedPart extends Authorship {
  reason: string;
  host: string | null;
  model: string | null;
  earlier_prompts: string[];
  seen: { from: string; payload: string; assurance: string }[];
  subject: string;
  committed_at: number;
  ranges: { path: string; first: number; last: number }[];
  landed: { landing_id: string; target: string; timestamp: number } | null;
  tests: { name: string; status: string; ran_on: string }[];
  approvals: { voter: string; role: string; basis: string; council_id: string }[];
}

interface Blame {
  path: string;
  lines: (Authorship & { line: number; text: string })[];
  is_cut: boolean;
}

interface WhyView extends Moment {
  repositories: string[];
  /** Empty if there are none. */
  repository: string;
  why?: ExplainedPart & {
    others: ExplainedPart[];
    omitted: number;
    total_lines: number;
    agent_lines: number;
  };
  blame?: Blame;
  fault?: string;
}

/** A view, drawn. */
interface Scene {
  title: string;
  content: Child;
  /** How long the log was. Without it, the view does not change. */
  events?: number;
  /** In so many milliseconds it will have changed in a way that no event tells of. */
  staleIn?: number | false;
}

/** Fetches the data of the view with this name. */
type Ask = <Data>(view: string, params?: Params) => Promise<Data & Moment>;
type Show = (route: Route, ask: Ask, isFirst: boolean) => Promise<Scene>;
