#include "eventlog/cluster/nats/login.hpp"

#include <fcntl.h>

#include "eventlog/log.hpp"
#include "mesh/core/keys.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

/// A replica as format 1 left it: its password is in the log, and in the pages that it has freed.
struct OldReplica {
  OldReplica() {
    auto log = open(eventlog::Access::write);
    for (std::uint64_t sequence = 1; sequence < 9; ++sequence) {
      auto batch = log.write();
      batch.bind(binding);
      batch.advance_mark({.sequence = sequence, .author = "us"});
      std::move(batch).commit();
    }
    root = log.read().root(log.read().end());
  }

  eventlog::Log open(eventlog::Access access) const {
    return {folder.path(), access, mesh::indexer()};
  }

  std::vector<Path> files_with_password() const {
    std::vector<Path> files;
    for (const auto& file : std::filesystem::recursive_directory_iterator{folder.path()}) {
      if (read_file(file, SIZE_MAX).find("hunter2") != std::string::npos)
        files.push_back(file.path().filename());
    }
    return files;
  }

  TemporaryFolder folder;
  Binding binding{.address = {.servers = {"nats://ann:hunter2@127.0.0.1:1"}, .stream = "s"},
                  .subject = "s",
                  .host = "here",
                  .timeout = std::chrono::seconds{1}};
  Digest root;
};

}  // namespace

TEST_CASE_METHOD(OldReplica, "an upgraded replica has its password in one private file alone") {
  REQUIRE(files_with_password() == std::vector<Path>{"log.mdb"});
  for (const auto access : {eventlog::Access::write, eventlog::Access::read}) {
    const auto log = open(access);
    CHECK(log.binding().value_or(Binding{}).address.servers == binding.address.servers);
    CHECK(log.read().mark().sequence == 8);
    CHECK(log.read().root(log.read().end()) == root);
  }
  CHECK(files_with_password() == std::vector<Path>{"nats-urls"});
  using enum std::filesystem::perms;
  CHECK(status(eventlog::login_file_in(folder.path())).permissions() == (owner_read | owner_write));
}

TEST_CASE_METHOD(OldReplica, "a replica that others have open keeps its file until it is alone") {
  {
    const FileLock other{Descriptor::open(folder.path(), O_RDONLY), FileLock::Mode::shared};
    CHECK(open(eventlog::Access::write).binding().has_value());
    CHECK(files_with_password() == std::vector<Path>{"log.mdb"});
  }
  open(eventlog::Access::write);
  CHECK(files_with_password() == std::vector<Path>{"nats-urls"});
}

}  // namespace meshledger::testing
