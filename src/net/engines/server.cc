#include "engines/server.h"

#include <utility>

#include "cordon/base/text.h"
#include "engines/omnigent.h"

namespace cordon::net::engines {
namespace {

using ReplyReader = std::function<Answer(const Json&)>;

Answer ReadOpaReply(const Json& reply) {
  // OPA leaves the member out when no rule gave the document a value.
  if (reply.is_object() && !reply.contains("result")) {
    return NoAnswer(Lapse::kUndefined, "the policy is undefined for this event");
  }
  return ReadAnswer(Member(reply, "result"));
}

Answer ReadResponse(const Result<Response>& response, Duration timeout, const ReplyReader& read) {
  if (!response) {
    const Error& error = response.error();
    if (error.code == ETIMEDOUT) return NoAnswerWithin(timeout);
    const bool garbled = error.code == EFBIG || error.code == EBADMSG;
    return NoAnswer(garbled ? Lapse::kUnintelligible : Lapse::kUnreachable, error.message);
  }
  // The body is not quoted: the worker reads the reason, and an error page may show credentials.
  if (response->status != 200) {
    return NoAnswer(Lapse::kUnreachable, fmt::format("it answered HTTP {}", response->status));
  }
  const Result<Json> reply = ParseJson(response->body);
  return reply ? read(*reply) : NoAnswer(Lapse::kUnintelligible, "its answer is not JSON");
}

class ServerEngine : public Engine {
 public:
  ServerEngine(HttpClient client, Request blank, const profile::Engine& settings)
      : client_(std::move(client)),
        blank_(std::move(blank)),
        type_(settings.type),
        timeout_(settings.timeout) {}

  void Ask(const policy::Event& event, const policy::State& state, Answered done) override {
    if (type_ == profile::EngineType::kOpa) {
      Post({{"input", Question(event, state)}}, ReadOpaReply, std::move(done));
    } else {
      Post(
          OmnigentRequest(event),
          [tool = OmnigentToolName(event)](const Json& reply) {
            return ReadOmnigentReply(reply, tool);
          },
          std::move(done));
    }
  }

 private:
  void Post(const Json& body, ReplyReader read, Answered done) {
    Request request = blank_;
    request.body = Dump(body);
    client_.Fetch(
        std::move(request), {timeout_, kMaxAnswerBytes},
        [timeout = timeout_, read = std::move(read), done = std::move(done)](
            const Result<Response>& response) { done(ReadResponse(response, timeout, read)); });
  }

  HttpClient client_;
  Request blank_;
  profile::EngineType type_;
  Duration timeout_;
};

}  // namespace

Result<std::unique_ptr<Engine>> ConnectToServer(boost::asio::io_context& io,
                                                const profile::Engine& settings,
                                                std::string_view token,
                                                const Environment& environment) {
  Request blank{.url = CORDON_TRY(ParseUrl(settings.url)),
                .fields = {{"content-type", "application/json"}}};
  if (!settings.session.empty()) {
    if (blank.url.target.ends_with('/')) blank.url.target.pop_back();
    blank.url.target += OmnigentEndpoint(settings.session);
  } else if (blank.url.target == "/") {
    return Fail("{}", settings.type == profile::EngineType::kOpa
                          ? "its url must name a document, such as /v1/data/cordon/decision"
                          : "it needs `session`, the id of a session on that server");
  }
  for (const auto& [name, value] : settings.headers) {
    blank.fields.emplace_back(AsciiLower(name), value);
  }
  if (!token.empty()) blank.fields.emplace_back("authorization", fmt::format("Bearer {}", token));
  CORDON_TRY(FormatHead("POST / HTTP/1.1", blank.fields));

  HttpClient client(io, CORDON_TRY(ReadOutboundSettings(environment)));
  return std::make_unique<ServerEngine>(std::move(client), std::move(blank), settings);
}

}  // namespace cordon::net::engines
