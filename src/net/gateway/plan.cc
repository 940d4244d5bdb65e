#include <sys/random.h>

#include <array>

#include "cordon/base/secret.h"
#include "cordon/base/text.h"
#include "cordon/net/gateway.h"
#include "gateway/settings.h"
#include "gateway/shared_account.h"

namespace cordon::net {
namespace {

// Attached when there is a `detail` to give.
journal::Control GatewayControl(std::string name, std::string mechanism, std::string detail) {
  using enum journal::ControlState;
  const journal::ControlState state = detail.empty() ? kNotRequested : kAttached;
  return {std::move(name), state, std::move(mechanism), std::move(detail)};
}

std::string DescribeCeilings(const GatewaySettings& settings) {
  std::vector<std::string> clauses;
  if (settings.cap) clauses.push_back(fmt::format("${}", *settings.cap));
  for (const SharedBudget& budget : settings.shared) {
    clauses.push_back(fmt::format("{} of ${}", budget.name, budget.usd));
  }
  if (settings.capped() && settings.endpoint.subscription) clauses.emplace_back("notional");
  return Join(clauses, ", ");
}

std::vector<journal::Control> ListGatewayControls(const GatewaySettings* settings) {
  std::string endpoint;
  std::string cap;
  std::string models;
  std::string record;
  std::string redaction;
  std::string hooks;
  if (settings != nullptr) {
    const profile::Gateway& profile = settings->profile;
    endpoint = fmt::format("{}, with the credential from {}", settings->endpoint.base.Origin(),
                           settings->endpoint.source);
    cap = DescribeCeilings(*settings);
    models = Join(profile.models, ", ");
    if (profile.record) record = "every request and reply";
    if (!profile.redact.empty()) redaction = fmt::format("patterns: {}", profile.redact.size());
    if (settings->check_hooks) {
      hooks =
          profile.provider == profile::Provider::kOpenAi
              ? "the model's direct calls only: those made by a code-mode script cannot be matched"
              : "the harness's call ids are the model's";
    }
  }
  std::vector<journal::Control> controls = {
      GatewayControl("model_gateway", "loopback port", endpoint),
      GatewayControl("spend_cap", "reservation before each request", cap),
      GatewayControl("model_allow_list", "gateway", models),
      GatewayControl("model_record", "gateway", record),
      GatewayControl("redaction", "gateway", redaction),
      GatewayControl("hook_check", "tool results against decisions", hooks)};
  if (settings != nullptr && hooks.empty()) {
    controls.back().detail =
        "the worker's call ids cannot be matched with the model's, so a dead hook goes unnoticed";
  }
  return controls;
}

Result<std::string> MakePlaceholderKey() {
  std::array<unsigned char, 16> random{};
  if (::getrandom(random.data(), random.size(), 0) < 0) return FailErrno("cannot get random bytes");
  return "cordon-placeholder-" + Hex(random);
}

Status RequireNothingOfGateway(const profile::Profile& profile, bool shares_budget) {
  const profile::Gateway& gateway = profile.gateway;
  const char* asked = nullptr;
  if (!gateway.redact.empty()) asked = "redaction";
  if (!gateway.models.empty()) asked = "a list of models";
  // A plain command with no gateway has no key, so it can spend nothing of what it is offered.
  if (shares_budget && !profile.harness.name.empty()) asked = "a shared budget";
  if (!profile.limits.daily_usd.empty()) asked = "a daily budget";
  if (profile.limits.spend_usd) asked = "a spend cap";
  const profile::Harness& harness = profile.harness;
  if (!harness.key_inside.empty() && gateway.provider != profile::Provider::kNone) {
    asked = "[gateway] provider";
  }
  if (asked == nullptr) return {};
  if (!harness.key_inside.empty()) {
    return Fail(
        "{} needs model traffic to pass the gateway, and {}'s cannot: do without it, and set a "
        "limit on the key with its provider, or use another harness",
        asked, harness.name);
  }
  return Fail(
      "{} needs model traffic to pass the gateway, and this profile has none: set [gateway] "
      "provider to \"anthropic\", \"openai\" or \"gemini\"",
      asked);
}

GatewayPlan PlanNoGateway(const profile::Harness& harness, const Environment& environment) {
  GatewayPlan plan{.controls = ListGatewayControls(nullptr)};
  if (harness.key_inside.empty()) return plan;
  const std::string key(Lookup(environment, harness.key_inside));
  if (IsWorthHiding(key)) plan.secrets.push_back(key);
  for (journal::Control& control : plan.controls) {
    if (control.name == "model_gateway") {
      control.detail = fmt::format("{} cannot use it, so the key in {} is inside the sandbox",
                                   harness.name, harness.key_inside);
    }
    if (control.name == "spend_cap") control.detail = "spend is unmetered";
    if (!control.detail.empty()) control.state = journal::ControlState::kWaived;
  }
  return plan;
}

}  // namespace

std::vector<SharedBudget> WithDailyBudgets(std::vector<SharedBudget> budgets,
                                           const profile::Limits& limits, const Path& state) {
  for (const auto& [name, usd] : limits.daily_usd) {
    budgets.push_back({.name = fmt::format("the daily budget \"{}\"", name),
                       .ledger = state / "budgets" / ("daily-" + name),
                       .usd = usd,
                       .daily = true,
                       .setting = "[limits] daily_usd." + name});
  }
  return budgets;
}

Result<GatewayPlan> PlanGateway(const profile::Profile& profile, const Environment& environment,
                                bool call_ids_match, std::vector<SharedBudget> shared) {
  const profile::Provider provider = profile.gateway.provider;
  if (provider == profile::Provider::kNone || !profile.harness.key_inside.empty()) {
    CORDON_TRY(RequireNothingOfGateway(profile, !shared.empty()));
    return PlanNoGateway(profile.harness, environment);
  }

  GatewayPlan plan{.placeholder_key = CORDON_TRY(MakePlaceholderKey())};
  auto settings = std::make_shared<GatewaySettings>();
  settings->profile = profile.gateway;
  settings->cap = profile.limits.spend_usd;
  settings->shared = std::move(shared);
  settings->endpoint = CORDON_TRY(FindEndpoint(profile, environment));
  settings->outbound = CORDON_TRY(ReadOutboundSettings(environment));
  settings->redactor = CORDON_TRY(Redactor::Compile(profile.gateway.redact));
  settings->check_hooks = call_ids_match;
  if (profile.containment.backend == profile::Backend::kLandlock) {
    settings->required_key = plan.placeholder_key;
  }
  CORDON_TRY(ProxyFor(settings->outbound, settings->endpoint.base));

  const ProviderVariables variables = VariablesOf(provider);
  plan.environment[variables.key] = plan.placeholder_key;
  plan.environment[variables.base_url] = fmt::format(
      "http://127.0.0.1:{}{}", kGatewayPort, provider == profile::Provider::kOpenAi ? "/v1" : "");
  if (IsWorthHiding(settings->endpoint.secret)) plan.secrets.push_back(settings->endpoint.secret);
  plan.controls = ListGatewayControls(settings.get());
  plan.settings = std::move(settings);
  return plan;
}

Result<std::vector<Fd>> OpenSharedLedgers(const GatewayPlan& plan) {
  std::vector<Fd> ledgers;
  if (!plan.enabled()) return ledgers;
  for (const SharedBudget& budget : plan.settings->shared) {
    ledgers.push_back(CORDON_TRY(OpenSharedLedger(budget)));
  }
  return ledgers;
}

}  // namespace cordon::net
