#pragma once

#include "schema/refusal.hpp"

/// Why a landing was refused, or what went wrong after it had landed. docs/guides/landing.md lists
/// these, so a released one never changes.
namespace meshledger::landing::codes {

inline constexpr Refusal::Code work_failed{"work_failed"};
inline constexpr Refusal::Code nothing_to_land{"nothing_to_land"};
inline constexpr Refusal::Code unlanded_base{"unlanded_base"};
inline constexpr Refusal::Code superseded{"superseded"};
inline constexpr Refusal::Code broken_settings{"broken_settings"};
inline constexpr Refusal::Code no_policy{"no_policy"};
inline constexpr Refusal::Code conflict{"conflict"};
inline constexpr Refusal::Code flagged{"flagged"};
inline constexpr Refusal::Code review_declined{"review_declined"};
inline constexpr Refusal::Code review_failed{"review_failed"};
inline constexpr Refusal::Code declined{"declined"};
inline constexpr Refusal::Code behind_remote{"behind_remote"};
inline constexpr Refusal::Code checkout_in_the_way{"checkout_in_the_way"};
inline constexpr Refusal::Code not_pushed{"not_pushed"};
inline constexpr Refusal::Code no_pull_request{"no_pull_request"};
inline constexpr Refusal::Code branch_changed{"branch_changed"};
inline constexpr Refusal::Code closed{"closed"};
inline constexpr Refusal::Code edited{"edited"};
inline constexpr Refusal::Code unchecked{"unchecked"};
inline constexpr Refusal::Code cannot_judge{"cannot_judge"};

}  // namespace meshledger::landing::codes
