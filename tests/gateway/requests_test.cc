// What the gateway lets through, changes and refuses.
#include "gateway_test.h"

namespace cordon::test {
namespace {

class Requests : public GatewayTest {
 protected:
  Requests() { upstream.AlwaysRespond(200, MessageUsing(1, 1)); }
};

TEST_F(Requests, OneBeforeTheHooksAreLoadedStopsTheRun) {
  StartUnopened();
  EXPECT_EQ(Ask().Status(), 403);
  const journal::Cause cause = rig->told().stops.at(0);
  EXPECT_EQ(cause.code, journal::CauseCode::kControlFailed);
  EXPECT_EQ(cause.control, "hook_loaded");
  EXPECT_THAT(upstream.requests(), IsEmpty());
}

TEST_F(Requests, OnlyTheRoutesOfInferenceAreForwarded) {
  Start();
  for (const char* target : {"/v1/files", "/v1/messages/batches", "/v1/messages/../files",
                             "/v1/messages/", "//v1/messages", "/v1/messages%2f..%2ffiles",
                             "/v1/responses", "http://model.test/v1/messages"}) {
    EXPECT_EQ(rig->Post(target, AnthropicSample().request).Status(), 404) << target;
    EXPECT_EQ(LastOpinion().rule, "gateway-route");
  }
  EXPECT_THAT(upstream.requests(), IsEmpty());

  upstream.AlwaysRespond(200, R"({"input_tokens": 5})");
  EXPECT_EQ(rig->Post("/v1/messages/count_tokens", AnthropicSample().request).Status(), 200);
  EXPECT_EQ(rig->AfterTurns(1).Charged(), 0);
}

TEST_F(Requests, AGeminiModelCannotCarryAPath) {
  Start("gemini");
  for (const char* target : {"/v1beta/models/../files:generateContent", "/v1beta/models/m:predict",
                             "/v1beta/models/..%2ffiles%23:generateContent"}) {
    EXPECT_EQ(rig->Post(target, Json::object()).Status(), 404) << target;
  }
}

TEST_F(Requests, AWebSocketIsTurnedDownSoThatCodexFallsBack) {
  Start("openai");
  Peer worker = rig->Connect();
  worker.Send("GET /v1/responses HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
  EXPECT_EQ(worker.Read()->Status(), 426);
}

TEST_F(Requests, WhatIsForwardedIsWhatWasChecked) {
  gateway.models = {"m"};
  Start();
  Peer worker = rig->Connect();
  worker.Post("/v1/messages", R"({"model": "dear", "z": 1, "mod\u0065l": "m", "a": "\u00e9",
                                  "fallbacks": [{"model": "dear"}]})");
  EXPECT_EQ(worker.Read()->Status(), 200);
  EXPECT_THAT(upstream.requests().at(0).body, Not(HasSubstr("dear")));
  EXPECT_EQ(LastForwarded(), R"({"model": "m", "z": 1, "a": "é"})"_json);
  for (const char* fields :
       {R"({"Model": "dear"})", R"({"tools": [{"Type": "web_search"}]})",
        R"({"messages": [{"content": [{"\u017fource": {"type": "url"}}]}]})"}) {
    EXPECT_EQ(Ask(fields).Status(), 400) << fields;
  }
}

TEST_F(Requests, KeysKeepTheirOrder) {
  Start();
  Peer worker = rig->Connect();
  const std::string body = R"({"model":"m","tools":[{"input_schema":{"z":1,"a":2},"name":"t"}]})";
  worker.Post("/v1/messages", body);
  EXPECT_EQ(worker.Read()->Status(), 200);
  EXPECT_EQ(upstream.requests().at(0).body, body);
}

TEST_F(Requests, BadBodiesAreRefusedAndTheConnectionServesOn) {
  Start();
  Peer worker = rig->Connect();
  for (const std::string& body : std::vector<std::string>{
           "", "[]", "{}", "{\"model\": \"\xff\"}", R"({"model": "m\n"})", std::string(5000, '['),
           R"({"model": "m", "max_tokens": "9"})", R"({"model": "m", "max_tokens": -1})",
           R"({"model": "m", "max_tokens": 1e30})", R"({"model": "m", "tools": {"type": "x"}})"}) {
    worker.Post("/v1/messages", body);
    const HttpMessage reply = worker.Read().value();
    EXPECT_EQ(reply.Status(), 400) << body;
    EXPECT_EQ(reply.Body()["error"]["type"], "invalid_request_error");
  }
  EXPECT_THAT(upstream.requests(), IsEmpty());
}

TEST_F(Requests, OversizedOnesAreRefused) {
  Start();
  for (const std::string& body : {std::string(33 << 20, 'x'), std::string(2 << 20, ',')}) {
    Peer worker = rig->Connect();
    worker.Post("/v1/messages", body);
    EXPECT_EQ(worker.Read().value().Status(), 413);
  }
  Peer worker = rig->Connect();
  worker.Send("POST /v1/messages HTTP/1.1\r\nX: " + std::string(100'000, 'x'));
  EXPECT_EQ(worker.Read().value().Status(), 400);
  EXPECT_EQ(Ask().Status(), 200);
}

TEST_F(Requests, AHeadIsBoundedHoweverItIsCutUp) {
  Start();
  Peer worker = rig->Connect();
  worker.Send("POST /v1/messages HTTP/1.1\r\nX");
  for (int i = 0; i < 20; ++i) {
    worker.Send(": " + std::string(20'000, 'x') + "\r\nX");
    rig->Post("/elsewhere", {});  // lets the gateway take the piece by itself
  }
  worker.Send(": x\r\n\r\n");
  EXPECT_THAT(worker.Read().value().body, HasSubstr("malformed HTTP"));
}

TEST_F(Requests, OneOfManyLongListsIsKeptInFewParts) {
  Start();
  Json request = {{"model", "m"}};
  for (const char* field : {"a", "b", "c"}) request[field] = std::vector(15'000, field);
  rig->Post("/v1/messages", request);
  EXPECT_LT(rig->AfterTurns(1).turns[0]["request"]["parts"].size(), 20'000U);
}

TEST_F(Requests, AChunkedOneThatWaitsForLeaveIsServed) {
  Start();
  Peer worker = rig->Connect();
  worker.Send(
      "POST /v1/messages HTTP/1.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
  EXPECT_EQ(worker.ReadHead()->Status(), 100);
  for (const char* chunk : {R"({"model")", R"(: "m"})", ""}) worker.SendChunk(chunk);
  EXPECT_EQ(worker.Read()->Status(), 200);
}

TEST_F(Requests, TheOverseerCanDenyOne) {
  Start();
  rig->DenyAll();
  EXPECT_THAT(Ask().body, HasSubstr("a rule says no"));
  EXPECT_THAT(upstream.requests(), IsEmpty());
  EXPECT_THAT(rig->told().turns, IsEmpty());
}

TEST_F(Requests, OnTheHostsLoopbackTheyNeedTheRunsKey) {
  profile.containment.backend = profile::Backend::kLandlock;
  Start();
  EXPECT_EQ(Ask().Status(), 403);
  const std::string field = "x-api-key: " + plan.placeholder_key + "\r\n";
  EXPECT_EQ(rig->Post("/v1/messages", AnthropicSample().request, field).Status(), 200);
}

TEST_F(Requests, ProviderToolsAreOffUntilTheProfileNamesThem) {
  struct Case {
    int sample;
    std::string fields;
    std::string name;
  };
  const std::vector<Case> cases = {
      {0, R"({"tools": [{"type": "web_search_20250305"}]})", "web_search"},
      {0, R"({"tools": [{"type": "web_fetch_20260209"}]})", "web_fetch"},
      {0, R"({"tools": [{"type": "yet_to_come_20300101"}]})", "yet_to_come"},
      {0, R"({"mcp_servers": [{"url": "https://mcp.test"}]})", "mcp"},
      {0, R"({"messages": [{"content": [{"type": "tool_addition", "tool":
              {"type": "tool_definition", "definition": {"type": "web_search_20250305"}}}]}]})",
       "web_search"},
      {0, R"({"messages": [{"content": [{"type": "tool_result", "content":
              [{"type": "image", "source": {"type": "url", "url": "https://a.test"}}]}]}]})",
       "url_sources"},
      {0, R"({"messages": [{"content": [{"source": {"type": "file"}}]}]})", "stored_data"},
      {1, R"({"tools": [{"type": "web_search_preview"}]})", "web_search"},
      {1, R"({"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]})", "shell"},
      {1, R"({"input": [{"type": "additional_tools", "tools":
              [{"type": "namespace", "tools": [{"type": "mcp"}]}]}]})",
       "mcp"},
      {1, R"({"input": [{"content": [{"file_url": "https://a.test"}]}]})", "url_sources"},
      {1, R"({"previous_response_id": "of_another_run"})", "stored_data"},
      {1, R"({"input": [{"type": "item_reference", "id": "msg_1"}]})", "stored_data"},
      {1, R"({"input": [{"tools": [], "content": [{"file_url": "https://a.test"}]}]})",
       "url_sources"},
      {0,
       R"({"messages": [{"type": "tool_definition", "content": [{"source": {"type": "url"}}]}]})",
       "url_sources"},
      {2, R"({"web_search_options": {}})", "web_search"},
      {2, R"({"model": "gpt-4o-search-preview"})", "web_search"},
      {2, R"({"messages": [{"content": [{"image_url": {"url": "https://a.test"}}]}]})",
       "url_sources"},
      {3, R"({"tools": [{"google_search": {}}]})", "web_search"},
      {3, R"({"tools": [{"functionDeclarations": [], "urlContext": {}}]})", "web_fetch"},
      {3, R"({"contents": {"parts": {"file_data": {"file_uri": "https://a.test"}}}})",
       "url_sources"}};
  const auto samples = AllSamples();
  for (const Case& row : cases) {
    SCOPED_TRACE(row.fields);
    const Sample& sample = samples[row.sample];
    Json request = sample.request;
    request.update(Json::parse(row.fields));
    gateway.provider_tools = {};
    Start(sample.provider);
    EXPECT_GE(rig->Post(sample.target, request).Status(), 400);
    EXPECT_EQ(LastOpinion().remedy, "[gateway] provider_tools = [\"" + row.name + "\"]");

    gateway.provider_tools = {row.name};
    Start(sample.provider);
    EXPECT_EQ(rig->Post(sample.target, request).Status(), 200);
  }
  EXPECT_THAT(upstream.requests(), SizeIs(cases.size()));
}

TEST_F(Requests, AProviderToolAmongOthersIsTakenOutOnTheRecord) {
  Start();
  EXPECT_EQ(Ask(R"({"tools": [{"name": "ls"}, {"type": "web_search_20250305"}]})").Status(), 200);
  EXPECT_EQ(LastForwarded()["tools"], R"([{"name": "ls"}])"_json);
  EXPECT_EQ(rig->told().decisions.at(0).event.input["changes"],
            R"([{"field": "/tools", "from": {"type": "web_search_20250305"}, "to": null,
                 "why": "provider_tool"}])"_json);
}

TEST_F(Requests, ACallsOwnArgumentsAreNotMistakenForSources) {
  Start();
  const char* fields = R"({"messages": [{"content": [
      {"type": "tool_use", "input": {"source": {"type": "url"}}}]}]})";
  EXPECT_EQ(Ask(fields).Status(), 200);
}

TEST_F(Requests, AGeminiFieldInBothSpellingsIsRefused) {
  Start("gemini");
  const Json request =
      R"({"generationConfig": {"maxOutputTokens": 1, "max_output_tokens": 9}})"_json;
  EXPECT_EQ(rig->Post("/v1beta/models/m:generateContent", request).Status(), 400);
}

TEST_F(Requests, AChatStreamIsMeteredThoughItsClientAskedForNoUsage) {
  const Sample chat = AllSamples()[2];
  upstream.AlwaysStream(chat.AllEvents());
  Start("openai");
  Json request = chat.request;
  request["stream"] = true;
  EXPECT_THAT(rig->Post(chat.target, request).body, Not(HasSubstr("usage")));
  EXPECT_EQ(LastForwarded(), chat.stream_request);
  EXPECT_EQ(rig->AfterTurns(1).turns[0]["usage"]["output"], 50);
}

TEST_F(Requests, PatternsAreRedactedAndTheRecordSaysWhere) {
  gateway.redact = {"never", "AKIA[A-Z]{4}"};
  Start();
  Ask(R"({"messages": [{"content": [{"type": "thinking", "signature": "AKIASIGN"},
                                    {"type": "text", "text": "AKIAABCD, \u0041KIAEFGH"}]}]})");
  const Json content = LastForwarded()["messages"][0]["content"];
  EXPECT_EQ(content[0]["signature"], "AKIASIGN");
  EXPECT_EQ(content[1]["text"], "[redacted], [redacted]");
  const Told told = rig->AfterTurns(1);
  EXPECT_EQ(told.decisions[0].event.input["redactions"],
            R"([{"pattern": 1, "at": "/messages/0/content/1/text", "count": 2}])"_json);
  EXPECT_THAT(told.turns[0].dump(), Not(HasSubstr("ABCD")));
}

TEST_F(Requests, AConversationIsKeptInLinearSpace) {
  constexpr int kTurns = 40;
  Start();
  Json request = {{"model", "m"}, {"system", std::string(5000, 's')}, {"messages", Json::array()}};
  for (int i = 0; i < kTurns; ++i) {
    request["messages"].push_back({{"content", std::to_string(i) + std::string(1000, 'x')}});
    rig->Post("/v1/messages", request);
  }
  const auto turns = rig->AfterTurns(kTurns).turns;
  EXPECT_LT(turns.back().dump().size(), turns[1].dump().size() + 30);
  EXPECT_EQ(RebuildRequest(turns, kTurns - 1), request);
  EXPECT_EQ(RebuildRequest(turns, 7), upstream.requests()[7].Body());
}

TEST_F(Requests, AProfileCanKeepContentOffTheRecord) {
  gateway.record = false;
  Start();
  Ask();
  const Json turn = rig->AfterTurns(1).turns[0];
  EXPECT_FALSE(turn.contains("request") || turn.contains("response"));
  EXPECT_GT(turn["spend_usd"], 0);
}

TEST_F(Requests, AResultOfACallThatWasNotAllowedStopsTheRun) {
  struct Case {
    int sample;
    std::string ran;
    std::string failed;
  };
  const auto samples = AllSamples();
  for (const Case& row : std::vector<Case>{
           {0, R"({"messages": [{"content": [{"type": "tool_result", "tool_use_id": "call_1"}]}]})",
            R"({"messages": [{"content": [
                {"type": "tool_result", "tool_use_id": "call_1", "is_error": true}]}]})"},
           {1, R"({"input": [{"call_id": "call_1", "output": "Chunk ID: 1\nOutput: a"}]})",
            R"({"input": [{"call_id": "call_1", "output": "unsupported call: ls"}]})"},
           {2, R"({"messages": [{"role": "tool", "tool_call_id": "call_1", "content": "a"}]})",
            R"({"messages": [{"role": "tool", "tool_call_id": "call_1",
                              "content": "Tool ls not found"}]})"}}) {
    const Sample& sample = samples[row.sample];
    SCOPED_TRACE(sample.format);
    upstream.AlwaysRespond(200, sample.reply.dump());
    Start(sample.provider);
    const auto send = [&](const std::string& fields) {
      Json request = sample.request;
      request.update(Json::parse(fields));
      return rig->Post(sample.target, request).Status();
    };
    EXPECT_EQ(send(row.ran), 200) << "a call from before the run";
    EXPECT_EQ(send(row.failed), 200);
    EXPECT_THAT(rig->told().stops, IsEmpty());

    EXPECT_GE(send(row.ran), 400);
    EXPECT_EQ(rig->told().stops.at(0).code, journal::CauseCode::kHookBypassed);
    rig->NoteHookCall("call_1", /*allowed=*/false);
    EXPECT_EQ(send(row.ran) == 200, sample.format == "chat");
    rig->NoteHookCall("call_1", /*allowed=*/true);
    EXPECT_EQ(send(row.ran), 200);
  }
}

}  // namespace
}  // namespace cordon::test
