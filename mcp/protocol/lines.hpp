#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "platform/os/file.hpp"
#include "platform/os/lines.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {

/// The lines of a stream of JSON-RPC.
class LineReader {
 public:
  /// `input` must outlive the reader.
  explicit LineReader(const Descriptor& input) : input_{input} {}

  /// Reads once, which waits unless the descriptor is ready. Call it when `next` has no line.
  void fill();
  /// The next line that has been read whole, good until the next `fill`.
  std::optional<LineSplitter::Line> next() { return lines_.next(); }
  bool has_ended() const { return has_ended_; }
  /// Whether part of a line has been read. Ask when `next` has no line.
  bool is_within_line() const { return lines_.has_remainder(); }

 private:
  const Descriptor& input_;
  LineSplitter lines_{limits::line_bytes};
  bool has_ended_ = false;
};

/// Queues lines, and writes what the reader has room for. A client that sends many requests
/// before it reads any reply would deadlock with a server that waited on it.
class LineWriter {
 public:
  /// `output` must outlive the writer.
  explicit LineWriter(const Descriptor& output) : output_{output} {}

  void add(std::string_view line);
  /// Does not wait.
  void flush();
  /// Waits until the reader has taken everything, or has gone.
  void drain();
  std::size_t unsent() const { return buffer_.size() - sent_; }
  /// Whether the reader has gone. What is added then is dropped.
  bool is_closed() const { return is_closed_; }

 private:
  const Descriptor& output_;
  std::string buffer_;
  std::size_t sent_ = 0;
  bool is_closed_ = false;
};

}  // namespace meshledger::mcp
