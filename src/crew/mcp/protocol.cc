#include "mcp/protocol.h"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "cordon/base/file.h"
#include "cordon/base/names.h"
#include "cordon/base/text.h"

namespace cordon::crew {
namespace {

constexpr std::size_t kMaxMessage = std::size_t{16} << 20;
// The replies to a batch are held together, and each can be far longer than its request.
constexpr std::size_t kMaxBatchedRequests = 100;

// In this revision each request names its version. The earlier ones agree on one in `initialize`.
constexpr std::string_view kStatelessVersion = "2026-07-28";
constexpr auto kHandshakeVersions = Names("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParams = -32602;
constexpr int kUnsupportedVersion = -32022;

bool IsRequestId(const Json& id) {
  return id.is_string() || id.is_number();
}

Json ErrorReply(const Json& id, int code, const std::string& message) {
  Json reply = {{"jsonrpc", "2.0"}, {"error", {{"code", code}, {"message", Printable(message)}}}};
  // MCP leaves out an id that could not be read, where JSON-RPC has null.
  if (IsRequestId(id)) reply["id"] = id;
  return reply;
}

Json ServerInfo() {
  return {{"name", "cordon"}, {"version", CORDON_VERSION}};
}

Json ResultReply(const Json& id, bool stateless, Json result) {
  if (stateless) {
    result["resultType"] = "complete";
    result["_meta"]["io.modelcontextprotocol/serverInfo"] = ServerInfo();
  }
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

// Another server of the same name may have other profiles.
Json Uncached(Json result) {
  result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
  return result;
}

Json ToolResult(const Result<Json>& result) {
  const std::string text = result ? Dump(*result) : Printable(result.error().message);
  Json reply = {{"content", Json::array({{{"type", "text"}, {"text", text}}})},
                {"isError", !result}};
  if (result) reply["structuredContent"] = *result;
  return reply;
}

}  // namespace

void McpConnection::Read() {
  std::vector<char> block(std::size_t{64} << 10);
  const ssize_t size = ::read(input_, block.data(), block.size());
  if (size < 0 && (errno == EINTR || errno == EAGAIN)) return;
  if (size <= 0) {
    TakeLine();
    open_ = false;
    return;
  }
  bool first = true;
  for (const std::string_view piece : Split(std::string_view(block.data(), size), '\n')) {
    if (!std::exchange(first, false)) TakeLine();
    overlong_ |= line_.size() + piece.size() > kMaxMessage;
    if (!overlong_) line_ += piece;
  }
}

void McpConnection::TakeLine() {
  const std::string line = std::exchange(line_, {});
  if (std::exchange(overlong_, false)) {
    Send(ErrorReply({}, kInvalidRequest, "a message may take at most 16 MiB"));
    return;
  }
  if (Trim(line).empty()) return;
  const Result<Json> message = ParseJson(line);
  if (!message) {
    Send(ErrorReply({}, kParseError, message.error().message));
  } else if (!message->is_array() || message->empty()) {
    Handle(*message, [this](const Json& reply) { Send(reply); });
  } else if (message->size() > kMaxBatchedRequests) {
    Send(ErrorReply({}, kInvalidRequest,
                    fmt::format("a batch may hold at most {} requests", kMaxBatchedRequests)));
  } else {
    // A batch, which only 2025-03-26 has. It is answered when the last call lets go of it.
    const std::shared_ptr<Json> replies(new Json(Json::array()), [this](Json* all) {
      const std::unique_ptr<Json> owned(all);
      if (!owned->empty()) Send(*owned);
    });
    for (const Json& one : *message) {
      Handle(one, [replies](const Json& reply) { replies->push_back(reply); });
    }
  }
}

void McpConnection::Handle(const Json& message, const Sink& sink) {
  const Json& id = Member(message, "id");
  const Json& method = Member(message, "method");
  // This server asks nothing, so no response means anything to it.
  if (method.is_null() && (message.contains("result") || message.contains("error"))) return;
  if (StringMember(message, "jsonrpc") != "2.0" || !method.is_string() ||
      (message.contains("id") && !IsRequestId(id))) {
    sink(ErrorReply(id, kInvalidRequest, "this is not a JSON-RPC 2.0 request"));
  } else if (message.contains("id")) {
    Answer(message, sink);
  } else if (method == "notifications/cancelled") {
    tools_.Cancel(Member(Member(message, "params"), "requestId"));
  }
}

void McpConnection::Answer(const Json& request, const Sink& sink) {
  const Json& id = Member(request, "id");
  const Json& params = Member(request, "params");
  const std::string_view method = StringMember(request, "method");
  const std::string_view version =
      StringMember(Member(params, "_meta"), "io.modelcontextprotocol/protocolVersion");
  const bool stateless = !version.empty() || method == "server/discover";
  const auto succeed = [=](Json result) { sink(ResultReply(id, stateless, std::move(result))); };
  const Json capabilities = {{"tools", Json::object()}};
  const Json supported = Json::array({kStatelessVersion});

  if (method == "initialize") {
    const auto* const asked =
        std::ranges::find(kHandshakeVersions, StringMember(params, "protocolVersion"));
    succeed(
        {{"protocolVersion", asked == kHandshakeVersions.end() ? kHandshakeVersions[0] : *asked},
         {"capabilities", capabilities},
         {"serverInfo", ServerInfo()},
         {"instructions", tools_.Instructions()}});
  } else if (!version.empty() && version != kStatelessVersion) {
    Json reply = ErrorReply(id, kUnsupportedVersion, "unsupported protocol version");
    reply["error"]["data"] = {{"supported", supported}, {"requested", version}};
    sink(reply);
  } else if (method == "server/discover") {
    succeed(Uncached({{"supportedVersions", supported},
                      {"capabilities", capabilities},
                      {"instructions", tools_.Instructions()}}));
  } else if (method == "ping") {
    succeed(Json::object());
  } else if (method == "tools/list") {
    const Json list = {{"tools", tools_.List()}};
    succeed(stateless ? Uncached(list) : list);
  } else if (method == "tools/call") {
    const std::string_view name = StringMember(params, "name");
    const Json& arguments = Member(params, "arguments");
    if (std::ranges::none_of(
            tools_.List(), [&](const Json& tool) { return StringMember(tool, "name") == name; })) {
      sink(ErrorReply(id, kInvalidParams, "there is no tool " + Abbreviate(name, 100)));
    } else if (!arguments.is_null() && !arguments.is_object()) {
      sink(ErrorReply(id, kInvalidParams, "the arguments must be an object"));
    } else {
      tools_.Call(name, arguments, id,
                  [succeed](const Result<Json>& result) { succeed(ToolResult(result)); });
    }
  } else {
    sink(ErrorReply(id, kMethodNotFound, "there is no method " + Abbreviate(method, 100)));
  }
}

void McpConnection::Send(const Json& message) {
  output_.Add(Dump(message) + '\n');
}

}  // namespace cordon::crew
