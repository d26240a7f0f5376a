#include "cli/approvals/evidence.hpp"

#include "cli/output/console.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"
#include "settings/ledger_key.hpp"

namespace meshledger::cli {
namespace {

/// The file's paths in the repository, both through symbolic links and with them resolved. A change
/// could edit either a link to the policy or the link's target.
std::set<Path> paths_within(const Path& repository, const Path& file) {
  const auto top = git::top_of(absolute(repository));
  if (!top) return {};
  const auto named = absolute(file).lexically_normal();
  std::error_code is_a_pipe;
  std::set<Path> paths;
  for (const auto& form : {named, canonical(named.parent_path(), is_a_pipe) / named.filename(),
                           canonical(file, is_a_pipe)}) {
    const auto path = form.lexically_relative(*top);
    if (!path.empty() && *path.begin() != "..") paths.insert(path);
  }
  return paths;
}

approvals::PolicyFile committed_policy(const git::Commits& commits,
                                       const std::optional<std::string>& target) {
  constexpr auto path = approvals::ApprovalPolicy::path;
  if (!target)
    throw std::invalid_argument{
        "cannot tell which is the repository's main branch; name the policy with --policy"};
  const auto text = commits.file_at(commits.refs().resolve(*target), path);
  if (!text) {
    throw std::invalid_argument{
        fmt::format("{} has no {}; {} one there, or name a file with --policy", *target, path,
                    git::Branch{*target}.is_remote() ? "commit and push" : "commit")};
  }
  try {
    return {.policy = approvals::ApprovalPolicy::parse(*text), .tracked_as = {path}};
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{
        fmt::format("the policy {} on {} cannot be used: {}", path, *target, fault.what())};
  }
}

}  // namespace

approvals::VerifierKey verifier_key_in(const std::string& value) {
  std::error_code is_no_path;
  const bool is_file = std::filesystem::exists(value, is_no_path);
  return approvals::VerifierKey::parse(is_file ? read_whole_file(value, limits::note_bytes)
                                               : value);
}

Outcome<approvals::Proven> read_proof(const Path& file, const approvals::VerifierKey& key) {
  try {
    auto proven = approvals::check_proof(read_whole_file(file, limits::proof_bytes), key);
    if (proven) return proven;
    return refuse(proven.refusal().code, "the proof {} is NOT valid: {}", file.string(),
                  proven.refusal().message);
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{
        fmt::format("{} is not a proof from `meshledger prove`: {}", file.string(), fault.what())};
  }
}

Parameter policy_parameter() {
  return {.name = "--policy",
          .placeholder = "FILE",
          .help =
              "The YAML file that says what a change needs. By default .meshledger/policy.yaml on "
              "the target branch"};
}

std::optional<std::string> main_branch_of(const git::Commits& commits) {
  const auto main = commits.refs().main_branch();
  return main ? std::optional{main->ref} : std::nullopt;
}

std::string target_in(const CliArguments& args, const git::Commits& commits) {
  if (auto target = args.has("--base") ? args.find("--base") : main_branch_of(commits))
    return *std::move(target);
  throw std::invalid_argument{
      "cannot tell which is the repository's main branch; name the target with --base"};
}

approvals::PolicyFile policy_in(const CliArguments& args, const git::Commits& commits,
                                const std::optional<std::string>& target) {
  if (!args.has("--policy")) return committed_policy(commits, target);
  const Path file{args.find("--policy").value_or("")};
  try {
    return {.policy = approvals::ApprovalPolicy::parse(read_whole_file(file, limits::policy_bytes)),
            .tracked_as = paths_within(repository_in(args), file)};
  } catch (const std::exception& fault) {
    throw std::invalid_argument{
        fmt::format("the policy {} cannot be used: {}", file.string(), fault.what())};
  }
}

std::optional<PublicKey> own_key_of(const CliArguments& args, const eventlog::Snapshot& log) {
  const auto key = settings::find_ledger_key(args.settings.keys(), mesh::History{log}.ledger());
  return key ? std::optional{key->public_key()} : std::nullopt;
}

Parameter repository_parameter() {
  return {.name = "--repo",
          .placeholder = "DIR",
          .help = "The git repository. By default, the one that contains the current folder"};
}

Path repository_in(const CliArguments& args) { return args.find("--repo").value_or("."); }

git::Commits commits_in(const CliArguments& args) {
  git::Commits commits{repository_in(args), args.settings.environment};
  if (commits.is_shallow())
    warn("this clone is shallow; if a commit is missing, run `git fetch --unshallow`");
  return commits;
}

}  // namespace meshledger::cli
