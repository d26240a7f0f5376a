#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "bridges/a2a/agents_file.hpp"
#include "bridges/a2a/protocol.hpp"
#include "platform/http/client.hpp"

namespace meshledger::a2a {

/// A remote agent answered with an error, or with what is no answer.
struct RemoteError : std::runtime_error {
  explicit RemoteError(const std::string& what, std::optional<Refusal::Code> code = std::nullopt)
      : std::runtime_error{what}, reason{code} {}

  std::optional<Refusal::Code> reason;
};

/// Calls one remote agent in A2A 1.0, and never any other origin than that of its card. Every call
/// may throw RemoteError or http::NetworkFailure.
class Client {
 public:
  /// Returns whether more results are wanted.
  using Listen = std::function<bool(const Json& result)>;

  /// Reads the card. `on_wait` is as for an http::Errand.
  Client(RemoteAgent agent, std::function<void()> on_wait);

  bool streams() const { return streams_; }

  /// Gives `listen` the one result, or each event of a stream.
  void call(Operation operation, JsonObject params, const Listen& listen) const;
  Json call(Operation operation, JsonObject params) const;

 private:
  void choose_interface(const Json& card);
  http::ClientRequest request_to(http::Url url) const;
  http::ClientRequest request_for_operation(Operation operation, JsonObject params) const;
  Json result_in(std::string_view text, unsigned status, bool is_wrapped) const;

  RemoteAgent agent_;
  std::function<void()> on_wait_;
  http::Url endpoint_;
  bool is_rest_ = false;
  std::string tenant_;
  bool streams_ = false;
};

}  // namespace meshledger::a2a
