#pragma once

#include <optional>
#include <string>

#include <gmock/gmock.h>

#include "gateway/fixture/rig.h"
#include "gateway/fixture/samples.h"
#include "gateway/fixture/upstream.h"
#include "support/process.h"

namespace cordon::test {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

inline constexpr const char* kOperatorKey = "made-up/operator-key-0123456789";

// A gateway in front of `upstream`. The model "m" costs a dollar for a million tokens in, ten cents
// from the cache, and ten dollars out.
class GatewayTest : public testing::Test {
 protected:
  GatewayTest() {
    gateway.prices = {
        {.model = "m", .input = 1, .output = 10, .cache_read = 0.1, .cache_write = 1}};
    for (const char* name : {"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"}) {
      environment[name] = kOperatorKey;
    }
  }

  void StartUnopened(std::string_view provider = "anthropic") {
    gateway.provider = FromName<profile::Provider>(provider).value();
    if (gateway.base_url.empty()) gateway.base_url = upstream.url() + "/prefix/";
    plan = Must(net::PlanGateway(profile, environment, /*call_ids_match=*/true));
    rig.emplace(plan);
  }
  void Start(std::string_view provider = "anthropic") {
    StartUnopened(provider);
    rig->With([](net::Gateway& running) { running.Open(); });
  }

  // Posts an Anthropic request with these fields in place of the sample's.
  HttpMessage Ask(std::string_view fields = "{}") {
    Json request = AnthropicSample().request;
    request.update(Json::parse(fields));
    return rig->Post("/v1/messages", request);
  }

  Json LastForwarded() const {
    return upstream.requests().at(upstream.requests().size() - 1).Body();
  }
  policy::Opinion LastOpinion() { return rig->told().decisions.back().opinion; }

  Upstream upstream;
  profile::Profile profile;
  profile::Gateway& gateway = profile.gateway;
  Environment environment;
  net::GatewayPlan plan;
  std::optional<Rig> rig;
};

}  // namespace cordon::test
