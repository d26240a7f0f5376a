#pragma once

#include <chrono>
#include <cstddef>

/// The bounds that the platform libraries keep to, each with its reason. schema/limits.hpp has the
/// product's own.
namespace meshledger::limits {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

// Formats.

/// Code that walks JSON recurses, and no tool's arguments come near this.
inline constexpr std::size_t json_depth = 64;
/// A value takes 2 bytes to write and some 50 to hold, so bytes alone do not bound the memory. This
/// is room for a hundred in each task of the largest run.
inline constexpr std::size_t json_values = 1'000'000;
/// An error quotes so much of the JSON key that it is about.
inline constexpr std::size_t quoted_key_bytes = 200;
/// A MeshFleet ledger may have a value for every so many bytes, spaces aside. Its own take 15 or
/// more.
inline constexpr std::size_t document_bytes_per_value = 12;
/// Lines at the end of an answer that are tried as the start of its report.
inline constexpr std::size_t report_starts = 1000;
/// Keys count too. yaml-cpp takes 500 bytes for each, and is ten times slower than JSON's reader.
inline constexpr std::size_t yaml_values = 300'000;
/// The longest single value in a YAML file. It has room for a whole prompt.
inline constexpr std::size_t yaml_scalar_bytes = mebibyte;

// SSH keys.

/// A shorter RSA key is too weak, and OpenSSH makes no longer one.
inline constexpr std::size_t least_rsa_bits = 2048;
inline constexpr std::size_t most_rsa_bits = 16384;
/// A public key, which for the longest RSA key takes half of this.
inline constexpr std::size_t ssh_key_bytes = 4 * kibibyte;
/// A signature, which holds its key too.
inline constexpr std::size_t ssh_signature_bytes = 2 * ssh_key_bytes;
/// A key or a signature as text. The longest private key takes 13 KiB.
inline constexpr std::size_t ssh_text_bytes = 64 * kibibyte;

// HTTP.

/// A request's line and headers together, or a response's.
inline constexpr std::size_t http_head_bytes = 16 * kibibyte;
/// A process commonly gets 1,024 descriptors, and starting workers takes some.
inline constexpr std::size_t http_connections = 800;
/// The bodies and unsent replies of all connections together: room for the longest body, and half
/// as much again.
inline constexpr std::size_t http_buffer_bytes = 128 * mebibyte;
/// Each connection may hold this much beside those, so that uploads cannot shut small calls out.
inline constexpr std::size_t http_own_bytes = 64 * kibibyte;
/// For a new connection's handshake and first head, which come before any token is shown.
inline constexpr std::chrono::seconds http_head_timeout{10};
/// For a request's body to arrive, as in MeshFleet.
inline constexpr std::chrono::seconds http_body_timeout{30};
/// Between two requests of one connection.
inline constexpr std::chrono::seconds http_idle_timeout{60};
/// A reader that takes nothing of its reply for so long is dropped.
inline constexpr std::chrono::seconds http_stall_timeout{10};
/// How long what a refused client still sends is discarded, so that it gets to read the refusal.
inline constexpr std::chrono::seconds http_linger{2};
/// Replies that a client has yet to read. Past this the server stops reading its requests.
inline constexpr std::size_t unsent_reply_bytes = 64 * mebibyte;
/// The pause between two signs of life on an event stream, which is MeshFleet's.
inline constexpr std::chrono::seconds heartbeat{30};
/// The pause after a connection could not be accepted, as when no descriptor is free.
inline constexpr std::chrono::milliseconds http_accept_pause{50};
/// How often a client that waits for a reply asks its caller whether it should give up.
inline constexpr std::chrono::milliseconds http_cancel_poll_interval{200};

// Processes, git and SQLite.

/// The least time between two reports of progress.
inline constexpr std::chrono::milliseconds progress_interval{100};
/// Paths on one command line of git. At PATH_MAX each, they fit the 2 MiB that Linux allows.
inline constexpr std::size_t paths_per_command = 400;
/// How long to wait for another SQLite client that has locked a database.
inline constexpr std::chrono::milliseconds sqlite_busy_wait{2000};

}  // namespace meshledger::limits
