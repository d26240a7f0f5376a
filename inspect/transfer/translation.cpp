#include "inspect/transfer/translation.hpp"

#include <set>

#include "inspect/meshfleet/ballots.hpp"
#include "inspect/meshfleet/work_receipts.hpp"
#include "platform/formats/json/index.hpp"

namespace meshledger::inspect {
namespace {

class Translator {
 public:
  explicit Translator(const Document& document) : document_{document} {}

  /// Within one millisecond, events follow in the order of these calls.
  Translation run() && {
    each("fleets", &Translator::add_fleet);
    each("agents", &Translator::add_agent);
    each("capabilities", &Translator::add_capability);
    each("templates", &Translator::add_template);
    each("messages", &Translator::add_message);
    each("ratifications", &Translator::add_council);
    each("receipts", &Translator::add_receipt);
    each("routing_outcomes", &Translator::add_routing_outcome);
    each("work_receipts", &Translator::add_work_receipt);
    each("local_a2a_tasks", &Translator::add_nothing);
    each("runs", &Translator::add_nothing);
    events_.merge(endings_);
    events_.merge(fleet_endings_);
    correct_inboxes();
    return std::move(events_);
  }

 private:
  /// Returns false, having added nothing, for a record that can only be kept as it is.
  using Add = bool (Translator::*)(const std::string& key, RecordReader& record);

  void each(std::string_view collection, Add add) {
    place_ = Time::min();
    document_.for_each(collection, [&](std::string_view name, const Json& json) {
      const std::string key{name};
      try {
        RecordReader record{json};
        record.drop("assurance");  // Our own export has it, and it is no longer true.
        const bool is_whole = !(this->*add)(key, record);
        if (!is_whole && record.remainder().empty()) return;
        events_.emplace(
            place_,
            ImportedEvent{.body = RemainderImported{.collection = std::string{collection},
                                                    .key = key,
                                                    .fields = Text::salted(
                                                        is_whole ? to_text(json)
                                                                 : to_text(record.remainder())),
                                                    .is_whole = is_whole},
                          .time = std::nullopt});
      } catch (const std::invalid_argument& fault) {
        throw std::invalid_argument{fmt::format("the record {} of {} cannot be imported: {}", key,
                                                collection, fault.what())};
      }
    });
  }

  void add(Body body, std::optional<Time> time) {
    place_ = std::max(place_, time.value_or(place_));
    events_.emplace(place_, ImportedEvent{.body = std::move(body), .time = time});
  }

  /// For what happened later to the record in hand, which the next record need not wait for.
  void add_later(Translation& list, Body body, std::optional<Time> time) const {
    list.emplace(std::max(place_, time.value_or(place_)),
                 ImportedEvent{.body = std::move(body), .time = time});
  }

  bool add_fleet(const std::string& key, RecordReader& record) {
    const auto fleet = own_id<FleetId>(record, "id", key);
    const auto created = record.require<Time>("created_at");
    add(FleetCreated{.fleet = fleet, .repository = record.take<Repository>("repository")}, created);
    if (const auto timeout = record.take<std::uint32_t>("timeout_ms")) {
      add(FleetTimeoutSet{.fleet = fleet, .timeout = Duration{*timeout}}, created);
    }
    const auto status = record.require<FleetStatus>("status");
    if (status == FleetStatus::running) return true;
    add_later(fleet_endings_,
              FleetStatusChanged{.fleet = fleet,
                                 .status = status,
                                 .stopped_reason = record.take<StoppedReason>("stopped_reason")},
              record.take<Time>("completed_at"));
    return true;
  }

  bool add_agent(const std::string& key, RecordReader& record) {
    const auto agent = own_id<AgentId>(record, "id", key);
    const auto started = record.take<Time>("started_at");
    const auto completed = record.take<Time>("completed_at");
    const bool expects_artifact = record.peek("expects_artifact").json() == true;
    if (expects_artifact) record.drop("expects_artifact");
    add(AgentSpawned{.agent = agent,
                     .fleet = record.require<FleetId>("fleet_id"),
                     .role = record.require<std::string>("role"),
                     .prompt = record.require<Text>("prompt"),
                     .agent_file = record.take<std::string>("agent_file"),
                     .model = record.take<std::string>("requested_model"),
                     .expects_artifact = expects_artifact},
        started);
    add_later(endings_,
              OutcomeImported{.agent = agent,
                              .status = record.require<AgentStatus>("status"),
                              .started_at = started,
                              .completed_at = completed,
                              .pid = record.take<std::int32_t>("pid"),
                              .result_contract = record.take<ResultContract>("result_contract"),
                              .stopped_reason = record.take<StoppedReason>("stopped_reason"),
                              .output = record.take<Text>("output"),
                              .error = record.take<Text>("error"),
                              .diagnostics = record.take_list<ImportedDiagnostic>("diagnostics"),
                              .observed_model = record.take<std::string>("runtime_model"),
                              .observed_agent = record.take<std::string>("runtime_agent"),
                              .retry_count = record.take<std::uint32_t>("retry_count"),
                              .spawn_attempt = record.take<std::uint32_t>("spawn_attempt"),
                              .runtimes = record.take_list<std::string>("runtime_attempts"),
                              .artifacts = record.take_list<std::string>("result_artifacts")},
              completed ? completed : started);
    return true;
  }

  bool add_capability(const std::string& key, RecordReader& record) {
    const auto fleet = record.take<FleetId>("fleet_id");
    if (record.take<std::string>("agent_id") != key || !fleet) return false;
    add(CapabilityRegistered{.agent = AgentId{key},
                             .fleet = *fleet,
                             .role = record.require<std::string>("role"),
                             .skills = record.require<std::vector<std::string>>("skills"),
                             .model = record.take<std::string>("model"),
                             .context_window = record.take<double>("context_window")},
        record.take<Time>("registered_at"));
    return true;
  }

  bool add_template(const std::string& key, RecordReader& record) {
    const auto id = record.take<TemplateId>("id");
    const auto description = record.take<Text>("description");
    const TemplateSaved saved{.id = id.value_or(TemplateId{}),
                              .name = record.take<std::string>("name").value_or(""),
                              .version = record.take<std::uint32_t>("version").value_or(0),
                              .description = description.value_or(Text{}),
                              .agents = record.take_list<TemplateAgent>("agents")};
    if (!id || !description || saved.agents.empty() || saved.key() != key) return false;
    add(saved, record.take<Time>("created_at"));
    return true;
  }

  bool add_routing_outcome(const std::string& /*key*/, RecordReader& record) {
    add(RoutingOutcomeRecorded{.agent = record.require<AgentId>("agent_id"),
                               .capability_key = record.require<std::string>("capability_key"),
                               .success = record.require<bool>("success")},
        record.take<Time>("recorded_at"));
    return true;
  }

  bool add_work_receipt(const std::string& key, RecordReader& record) {
    try {
      auto [receipt, recorded_at] = take_work_receipt(key, record);
      add(std::move(receipt), recorded_at);
      return true;
    } catch (const std::invalid_argument&) {
      return false;  // The verifier names it.
    }
  }

  bool add_message(const std::string& key, RecordReader& record) {
    const auto to = record.require<AgentId>("to_agent_id");
    const auto listed =
        to == everyone() ? record.take<std::vector<AgentId>>("recipients") : std::nullopt;
    if (const auto& stray = record.peek("recipients").json();
        !stray.is_null() && stray != JsonArray{to_json(to)}) {
      throw std::invalid_argument{
          fmt::format("it goes to {}, and has the recipients {}", to, record.peek("recipients"))};
    }
    MessageSent sent{.message = own_id<MessageId>(record, "id", key),
                     .fleet = record.require<FleetId>("fleet_id"),
                     .sender = record.require<AgentId>("from_agent_id"),
                     .audience = listed ? Audience::fleet : Audience::direct,
                     .recipients = listed.value_or(std::vector{to}),
                     .type = record.require<MessageType>("type"),
                     .payload = record.require<Text>("payload"),
                     .correlation = record.take<CorrelationId>("correlation_id")};
    record.drop("acknowledged");  // The receipts say that.
    for (const auto& recipient : sent.recipients) inboxes_[recipient].insert(sent.message);
    const auto digest = sent.payload.digest();
    add(std::move(sent), record.require<Time>("timestamp"));
    messages_[key] = {.place = place_, .payload = digest};
    return true;
  }

  bool add_council(const std::string& key, RecordReader& record) {
    auto& proposal = messages_[key];
    CouncilOpened terms{
        .council = own_id<MessageId>(record, "message_id", key),
        .fleet = record.require<FleetId>("fleet_id"),
        .proposer = record.require<AgentId>("proposer"),
        .subject = record.require<Text>("subject"),
        .payload_digest = proposal.payload,
        .quorum = record.require<std::uint32_t>("quorum"),
        .voters = {},
        .required_signoffs = record.take_or<std::vector<AgentId>>("required_signoffs", {}),
        .deadline = record.take<Time>("deadline"),
        .silence_policy = record.take_or("silence_policy", SilencePolicy::abstain),
        .repository = record.take<Repository>("repository")};
    const auto voters = record.require<std::vector<AgentId>>("voters");
    const JsonIndex weights{members_in(record.peek("weights").json())};
    for (const auto& voter : voters) {
      terms.voters.push_back({.agent = voter,
                              .weight = std::optional<std::uint32_t>{
                                  Field{weights.value_of(voter.str())}.integer(1)}});
      proposal.ballots[voter];
    }
    if (const auto& given = record.peek("weights").json(); !given.is_object() || !given.empty())
      record.drop("weights");
    place_ = std::max(place_, proposal.place);
    add(terms, record.require<Time>("opened_at"));
    proposal.place = place_;

    const auto status = record.require<CouncilStatus>("status");
    if (status != CouncilStatus::open)
      add_resolution(terms, status, record.take<Time>("resolved_at"));
    return true;
  }

  void add_resolution(const CouncilOpened& terms, CouncilStatus status, std::optional<Time> time) {
    const auto proposal = document_.thread(terms.council.str());
    const auto ballots = counted_ballots(
        proposal, time ? std::optional<double>{to_milliseconds(*time)} : std::nullopt);
    CouncilResolved resolved{.council = terms.council, .status = status, .counted = {}};
    for (const auto& [voter, weight] : terms.voters) {
      if (ballots.contains(voter.str()))
        resolved.counted.push_back(vote_of(voter, ballots.at(voter.str())));
    }
    add_later(endings_, std::move(resolved), time);
  }

  bool add_receipt(const std::string& key, RecordReader& record) {
    const ReceiptWritten receipt{.message = record.require<MessageId>("message_id"),
                                 .agent = record.require<AgentId>("agent_id"),
                                 .action = record.require<std::string>("action"),
                                 .note = record.take<Text>("note")};
    const auto& [message, agent, action, note] = receipt;
    const auto time = record.require<Time>("timestamp");
    auto& subject = messages_[message.str()];
    place_ = std::max(place_, subject.place);

    // The rules take a voter's last ballot for the one that counts, so no other vote may be one.
    const auto ballot = Ballot::in(Field{document_.receipt(key)});
    const auto seat = subject.ballots.find(agent);
    if (ballot && seat != subject.ballots.end() &&
        (!seat->second || ballot->outranks(*seat->second))) {
      seat->second = ballot;
      add(
          BallotCast{
              .council = message, .vote = vote_of(agent, *ballot), .note = note, .action = action},
          time);
    } else if (action == "ack") {
      inboxes_[agent].erase(message);
      add(MessageAcknowledged{.message = message, .agent = agent, .note = note}, time);
    } else {
      add(receipt, time);
    }
    return true;
  }

  bool add_nothing(const std::string& /*key*/, RecordReader& /*record*/) {
    place_ = Time::max();
    return false;
  }

  void correct_inboxes() {
    std::map<AgentId, std::set<MessageId>> stated;
    document_.for_each("inboxes", [&](std::string_view owner, const Json& inbox) {
      const AgentId agent{std::string{owner}};
      inboxes_[agent];
      for (const auto& message : items_in(inbox))
        stated[agent].emplace(std::string{text_in(message)});
    });
    place_ = Time::max();
    for (const auto& [agent, implied] : inboxes_) {
      InboxImported correction{.agent = agent};
      std::ranges::set_difference(stated[agent], implied, std::back_inserter(correction.added));
      std::ranges::set_difference(implied, stated[agent], std::back_inserter(correction.removed));
      if (stated[agent] != implied) add(std::move(correction), std::nullopt);
    }
  }

  template <class Id>
  static Id own_id(RecordReader& record, std::string_view name, const std::string& key) {
    auto id = record.require<Id>(name);
    if (id.str() != key) throw std::invalid_argument{fmt::format("its {} is not its key", name)};
    return id;
  }

  static Vote vote_of(const AgentId& voter, const Ballot& ballot) {
    return {.voter = voter,
            .approve = ballot.approve,
            .sequence = static_cast<std::uint32_t>(ballot.sequence)};
  }

  struct Message {
    /// Of its event, or its council's.
    Time place = Time::min();
    Digest payload;
    /// For each seat of its council, the best so far.
    std::map<AgentId, std::optional<Ballot>> ballots{};
  };

  const Document& document_;
  Translation events_;
  /// Of agents and councils.
  Translation endings_;
  Translation fleet_endings_;
  /// Of the last event of the collection in hand.
  Time place_;
  std::map<std::string, Message> messages_;
  /// As the messages and acknowledgements so far imply them.
  std::map<AgentId, std::set<MessageId>> inboxes_;
};

}  // namespace

Translation translate(const Document& document) { return Translator{document}.run(); }

}  // namespace meshledger::inspect
