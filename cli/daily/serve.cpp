#include "bridges/listener/listener.hpp"
#include "bridges/web/passkeys/address.hpp"
#include "cli/hosts/meshfleet_import.hpp"
#include "cli/hosts/toolsets.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "platform/formats/terminal.hpp"
#include "settings/settings.hpp"

namespace meshledger::cli {
namespace {

http::Binding address_in(const CliArguments& args) {
  auto binding = bridges::binding_in(args.settings.environment);
  binding.host = args.find("--host").value_or(binding.host);
  binding.port =
      static_cast<std::uint16_t>(args.find_number("--port", 0, UINT16_MAX).value_or(binding.port));

  const auto chain = args.find("--cert");
  const auto key = args.find("--key");
  if (chain.has_value() != key.has_value())
    throw std::invalid_argument{"give both --cert and --key, or neither"};
  if (chain && key) binding.certificate = {.chain = *chain, .key = *key};
  binding.may_be_plain = args.has("--insecure");
  return binding;
}

std::optional<http::Url> published_in(const CliArguments& args) {
  const auto text = args.find("--public-url");
  auto url = text ? http::Url::parse(*text) : std::nullopt;
  if (text && (!url || !url->query.empty()))
    throw std::invalid_argument{"--public-url must be a URL such as https://mesh.example.com"};
  return url;
}

std::string greeting(const bridges::Listener& listener, const bridges::Listener::Options& options) {
  using bridges::Tokens;
  // A browser sends no fragment, so no proxy's log gets the ticket that can act.
  const auto acting_link =
      options.page_may_act
          ? listener.base() + "/#act=" + listener.tokens().operators_ticket(Tokens::acting_scope())
          : "none; --act gives one";
  std::vector<std::vector<std::string>> rows{
      {"Listening on", listener.base()},
      {"Bearer token", "in " + listener.tokens().source()},
      {"Web page",
       listener.base() + "/?token=" + listener.tokens().operators_ticket(Tokens::page_scope())},
      {"Acting link", acting_link},
      {"MCP", listener.base() + "/mcp"}};
  for (const auto& agent : options.agents) {
    rows.push_back({"A2A " + agent.name, fmt::format("{}/a2a/{}/.well-known/agent-card.json",
                                                     listener.base(), agent.name)});
  }
  return columns(rows);
}

int run_serve(const CliArguments& args) {
  args.settings.require_operator("serve HTTP");
  const auto toolsets = toolsets_in(args);
  bridges::Listener::Options options{.binding = address_in(args),
                                     .published = published_in(args),
                                     .page_may_act = args.has("--act")};
  if (settings::is_for_audit.in(args.settings.environment))
    throw CommandRefused{"the audit profile serves no HTTP; use `meshledger mcp`"};
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  adopt_meshfleet_ledger(workspace.log(), args.settings.environment);
  const auto& process = workspace.executor().services();
  std::ignore = process.tool_filter.taxonomy();
  options.listed = process.tool_filter.listing(toolsets);
  options.agents = a2a::served_agents(process);

  const auto& interrupt = interruption();
  bridges::Listener listener{process, options};
  const auto announcement = web::announce_page(workspace.log().folder(), listener.base());
  print(greeting(listener, options));
  listener.run(interrupt);
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::serve() {
  return {
      .name = "serve",
      .summary = "Serve the web page, MCP, event streams and A2A over HTTP",
      .examples = {"meshledger serve", "meshledger serve --port 8080"},
      .parameters =
          {{.name = "--act",
            .help = "Also print a link whose holder can send, cancel, retry, revise and land on "
                    "the web page",
            .takes = Parameter::Takes::nothing},
           {.name = "--host",
            .placeholder = "ADDRESS",
            .help = "The address to listen on. By default 127.0.0.1"},
           {.name = "--port",
            .placeholder = "PORT",
            .help = "The port to listen on, or 0 for any free port. By default 13579"},
           {.name = "--cert",
            .placeholder = "FILE",
            .help = "Serve HTTPS with this certificate chain, in PEM"},
           {.name = "--key",
            .placeholder = "FILE",
            .help = "The certificate's private key, in PEM"},
           {.name = "--insecure",
            .help = "Allow plain HTTP on an address other than loopback. Tokens then travel "
                    "unencrypted",
            .takes = Parameter::Takes::nothing},
           {.name = "--public-url",
            .placeholder = "URL",
            .help = "The URL that clients use, if they come through a proxy or by another name"},
           toolsets_parameter()},
      .run = run_serve};
}

}  // namespace meshledger::cli
