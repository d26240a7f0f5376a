#pragma once

#include <cstddef>

#include "platform/limits.hpp"

namespace meshledger::http {

/// The memory that all connections of a server hold, in bodies and in replies that are unsent.
class Budget {
 public:
  /// One connection's part. The budget must outlive it.
  class Share {
   public:
    explicit Share(Budget& budget) : budget_{budget} {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { hold(0); }

    /// Whether there is room for it to hold so much. Once replies have overdrawn the budget, there
    /// is none even for nothing.
    bool has_room_for(std::size_t bytes) const {
      return budget_.used_ - charged_ + charge_for(bytes) <= limits::http_buffer_bytes;
    }

    /// Whether holding so much would add to what others have overdrawn.
    bool would_exceed_further(std::size_t bytes) const {
      return charge_for(bytes) > charged_ && !has_room_for(0);
    }

    void hold(std::size_t bytes) {
      budget_.used_ -= charged_;
      charged_ = charge_for(bytes);
      budget_.used_ += charged_;
    }

   private:
    static std::size_t charge_for(std::size_t bytes) {
      return bytes > limits::http_own_bytes ? bytes : 0;
    }

    Budget& budget_;
    std::size_t charged_ = 0;
  };

 private:
  std::size_t used_ = 0;
};

}  // namespace meshledger::http
