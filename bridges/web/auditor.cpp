#include "bridges/web/auditor.hpp"

#include <stdexcept>

#include "inspect/verify/report_views.hpp"
#include "inspect/verify/verify.hpp"
#include "landing/checkpoints.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {

JsonObject audit_of(const eventlog::Log& log, const Environment& environment,
                    const Progress& progress) {
  const auto started_at = log.now();
  constexpr auto most = limits::findings_per_reply;
  const auto find = [&](const eventlog::Log& its) {
    return landing::known_checkpoints(its, environment);
  };
  const auto report = inspect::verify(log, {.most_kept = most, .find_checkpoints = find}, progress);
  // Twice as many, so that what is caught cannot crowd out the anomalies.
  return object_of({{"checked_at", started_at}}, json_of(report, {.explains = true}, 2 * most));
}

void Auditor::begin() {
  if (progress_) return;
  progress_ = 0;
  jobs_.start([this, &log = log_, &environment = environment_,
               &jobs = jobs_](const std::stop_token& closing) {
    const auto progress = [&](std::uint64_t done, std::uint64_t total) {
      if (closing.stop_requested()) throw std::runtime_error{"the listener is closing"};
      const auto share = static_cast<double>(done) / static_cast<double>(std::max(total, 1UL));
      jobs.post([this, share] { progress_ = share; });
    };
    JsonObject result;
    try {
      set_member(result, "report", audit_of(log, environment, progress));
    } catch (const std::exception& failure) {
      set_member(result, "error", failure.what());
    }
    return [this, result = std::move(result)]() mutable {
      result_ = std::move(result);
      progress_.reset();
      ended_at_ = Instant::clock::now();
    };
  });
}

void Auditor::begin_if_cheap() {
  constexpr std::chrono::minutes freshness{1};
  const bool is_fresh = ended_at_ && Instant::clock::now() - *ended_at_ < freshness;
  if (!is_fresh && log_.read().end().index <= limits::events_verified_unasked) begin();
}

JsonObject Auditor::state() const { return object_of({{"progress", progress_}}, result_); }

}  // namespace meshledger::web
