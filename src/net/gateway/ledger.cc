#include "gateway/ledger.h"

#include <algorithm>

#include "cordon/base/text.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace {

constexpr std::size_t kMaxRequestFields = 256;
constexpr std::size_t kMaxRecordedError = 2000;
constexpr std::size_t kRoomForEdits = 256;

// A server written in Go reads "Model" as "model", and would so see another request than Cordon.
void VetFieldNames(Draft& draft) {
  for (const auto& member : draft.body.as_object()) {
    const std::string_view key = member.key();
    const auto odd = [](unsigned char c) { return (c >= 'A' && c <= 'Z') || c > '~'; };
    if (std::ranges::any_of(key, odd)) {
      draft.Invalid(fmt::format("`{}` is not a field of this API", Abbreviate(key, 80)));
    }
  }
}

void Identify(Draft& draft, const Route& route) {
  const bool in_path = !route.model.empty();
  draft.model = in_path ? route.model : TextAt(draft.body, {"model"});
  draft.stream = in_path ? route.stream : At(draft.body, {"stream"}) == true;
  if (!IsModelName(draft.model)) draft.Invalid("`model` must be the name of a model");
  if (!in_path) {
    VetFieldNames(draft);
  } else if (!TextAt(draft.body, {"model"}).ends_with("/" + draft.model)) {
    draft.Remove("model", "model");
  }
  // These search the web with no tool in the request.
  for (const char* mark : {"-search-", "deep-research", ":online"}) {
    if (draft.model.find(mark) != std::string::npos) draft.RequireTool("web_search");
  }
}

bool WasLowered(const Turn& turn) {
  return turn.reservation.tokens < turn.demand.wanted;
}

Json UsageToJson(const Usage& usage) {
  return {{"input", usage.input},
          {"output", usage.output},
          {"cache_read", usage.cache_read},
          {"cache_write", usage.cache_write},
          {"reasoning", usage.reasoning}};
}

// A provider that refuses a request, or fails before its model starts, bills nothing.
bool MayHaveBeenBilled(const Turn& turn) {
  if (turn.end != TurnEnd::kError) return turn.end != TurnEnd::kNotSent;
  return turn.status / 100 == 2 && !turn.reply.document.is_null();
}

void PutUnlessEmpty(Json& object, const char* key, std::string_view text) {
  if (!text.empty()) object[key] = Abbreviate(text, kMaxRecordedError);
}

std::vector<SharedAccount> AccountsIn(const std::vector<SharedBudget>& budgets,
                                      std::vector<Fd> ledgers) {
  std::vector<SharedAccount> accounts;
  accounts.reserve(budgets.size());
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    accounts.emplace_back(budgets[i], std::move(ledgers.at(i)));
  }
  return accounts;
}

}  // namespace

Refusal LedgerFailure(const Error& error) {
  return {
      .trouble = Trouble::kForbidden,
      .rule = "spend-cap",
      .reason = error.message,
      .stop = journal::Cause{.code = journal::CauseCode::kControlFailed, .control = "spend_cap"}};
}

Ledger::Ledger(const GatewaySettings& settings, std::vector<Fd> shared)
    : settings_(settings), budget_(settings.cap, AccountsIn(settings.shared, std::move(shared))) {}

tl::expected<std::unique_ptr<Turn>, Refusal> Ledger::Examine(Route route, std::string_view body) {
  auto parsed = ParseNode(body);
  if (!parsed || !parsed->is_object() || parsed->get_object().size() > kMaxRequestFields) {
    const std::string reason = parsed ? "not a model request" : parsed.error().message;
    return tl::unexpected(Refusal{Trouble::kInvalid, "gateway-request", "the body is " + reason});
  }
  const profile::Gateway& profile = settings_.profile;
  auto turn = std::make_unique<Turn>(std::move(route),
                                     Draft(*std::move(parsed), profile, settings_.capped()));
  Draft& draft = turn->draft;
  turn->redactions = settings_.redactor.Apply(draft.body);
  Identify(draft, turn->route);
  turn->route.format->vet(draft);
  if (const std::string& id = draft.needs.continues; !id.empty() && !estimator_.Knows(id)) {
    draft.RequireTool(kStoredData);
  }
  if (draft.refusal()) return tl::unexpected(*draft.refusal());

  if (!profile.models.empty() && !AnyGlobMatches(profile.models, draft.model)) {
    return tl::unexpected(
        Refusal{Trouble::kForbidden, "gateway-model",
                fmt::format("the profile does not allow the model {}", draft.model),
                fmt::format("[gateway] models = [\"{}\"]", draft.model)});
  }
  turn->text.reserve(body.size() + kRoomForEdits);
  ItemPlaces conversation{.list = &At(draft.body, {turn->route.format->conversation})};
  AppendSerialized(turn->text, draft.body, &conversation);
  if (auto refusal = Price(*turn)) return tl::unexpected(*std::move(refusal));
  if (turn->tariff && settings_.capped()) {
    turn->prefixes = prefix_lister_.List(draft, turn->text, conversation);
  }
  return turn;
}

std::optional<Refusal> Ledger::Price(Turn& turn) const {
  if (turn.route.billing == Billing::kFree) return std::nullopt;
  const Draft& draft = turn.draft;
  if (draft.needs.unpriced.empty()) turn.tariff = FindTariff(settings_.profile.prices, draft.model);
  if (turn.tariff || !settings_.capped()) return std::nullopt;

  Refusal refusal{Trouble::kForbidden, "gateway-price"};
  if (draft.needs.unpriced.empty()) {
    refusal.reason = fmt::format("the run has a spend cap, and {} has no price", draft.model);
    refusal.remedy =
        fmt::format("[[price]] model = \"{}\", with its input and output", draft.model);
  } else {
    refusal.reason = fmt::format("the run has a spend cap, and {} has no price with this `{}`",
                                 draft.model, draft.needs.unpriced);
  }
  return refusal;
}

std::optional<std::string> Ledger::FindBypass(const Turn& turn, const Overseer& overseer) const {
  if (proposed_calls_.empty()) return std::nullopt;
  for (const RanTool& tool : turn.route.format->ran_tools(turn.draft.body)) {
    std::string id(tool.call_id);
    if (!proposed_calls_.contains(id)) continue;
    if (!(tool.succeeded ? overseer.WasAllowed(id) : overseer.WasDecided(id))) return id;
  }
  return std::nullopt;
}

tl::expected<bool, Refusal> Ledger::Reserve(Turn& turn, bool patient) {
  if (turn.tariff) {
    const std::uint64_t prompt =
        estimator_.Prompt(turn.draft.needs, turn.text.size(), turn.prefixes);
    turn.demand = WorstCase(turn.draft.needs, *turn.tariff, prompt);
    if (turn.route.billing == Billing::kNoOutputLimit || !settings_.endpoint.takes_output_limit) {
      turn.demand.least = turn.demand.wanted = turn.tariff->max_output;
    }
  }
  turn.demand.patient = patient;
  const auto reservation = budget_.Reserve(turn.demand);
  if (!reservation) {
    const auto& [exhausted, failure] = reservation.error();
    if (exhausted) return tl::unexpected(Exhaustion(turn, *exhausted));
    if (failure) return tl::unexpected(LedgerFailure(*failure));
    return false;
  }
  turn.reservation = *reservation;
  if (WasLowered(turn)) {
    turn.route.format->limit_output(turn.draft, reservation->tokens);
    turn.text.clear();
    AppendSerialized(turn.text, turn.draft.body);
  }
  return true;
}

Refusal Ledger::Exhaustion(const Turn& turn, const Balance& balance) const {
  const double needed = turn.demand.Cost(turn.demand.least);
  std::string reason =
      fmt::format("{} of ${} is reached: ${:.4f} is spent, and the next request could cost ${:.4f}",
                  balance.name, balance.cap, balance.charged, needed);
  if (!settings_.endpoint.takes_output_limit) reason += ", as this endpoint takes no output limit";
  return {Trouble::kOutOfBudget, "spend-cap", std::move(reason),
          fmt::format("{} = {:.2f}", balance.setting, balance.charged + needed + 0.005)};
}

Json Ledger::Describe(const Turn& turn) const {
  Json input = {{"model", turn.draft.model},
                {"format", turn.route.format->name},
                {"stream", turn.draft.stream},
                {"bytes", turn.text.size()}};
  if (turn.reservation.tokens > 0) {
    input["reserved_usd"] = turn.reservation.usd;
    input["output_limit"] = turn.reservation.tokens;
  }
  if (settings_.endpoint.subscription) input["notional"] = true;
  if (!turn.draft.changes().empty()) input["changes"] = turn.draft.changes();
  if (!turn.redactions.empty()) input["redactions"] = turn.redactions;
  return input;
}

void Ledger::Remember(const Turn& turn, const Digest& digest) {
  if (settings_.check_hooks) proposed_calls_.insert(digest.call_ids.begin(), digest.call_ids.end());
  if (turn.end != TurnEnd::kComplete || turn.route.billing == Billing::kFree) return;
  last_reply_cut_short_ = digest.hit_output_limit && WasLowered(turn);
  estimator_.Learn(turn.draft.needs, turn.prefixes, digest);
}

journal::Record Ledger::Settle(const Turn& turn) {
  const Needs& needs = turn.draft.needs;
  Digest digest = turn.route.format->digest(turn.reply.document);
  if (turn.end != TurnEnd::kComplete && !turn.reply.finished) digest.usage.reset();
  if (digest.usage && needs.premiums.long_cache && digest.usage->long_cache_write == 0) {
    digest.usage->long_cache_write = digest.usage->cache_write;
  }
  const double measured =
      digest.usage && turn.tariff ? turn.tariff->Cost(*digest.usage, needs.premiums) : 0;
  const double unmeasured = !digest.usage && MayHaveBeenBilled(turn) ? turn.reservation.usd : 0;
  budget_.Settle(turn.reservation, measured + unmeasured);
  Remember(turn, digest);

  const auto elapsed = std::chrono::steady_clock::now() - turn.started;
  Json fields = {{"decision_seq", turn.decision.value_or(0)},
                 {"format", turn.route.format->name},
                 {"model", turn.draft.model},
                 {"status", turn.status},
                 {"end", Name(turn.end)},
                 {"spend_usd", measured},
                 {"unmeasured_usd", unmeasured},
                 {"priced", turn.tariff || turn.route.billing == Billing::kFree},
                 {"notional", settings_.endpoint.subscription},
                 {"duration_ms", std::chrono::round<Duration>(elapsed).count()},
                 {"call_ids", digest.call_ids}};
  PutUnlessEmpty(fields, "answered_by", digest.model);
  PutUnlessEmpty(fields, "stop_reason", digest.stop_reason);
  PutUnlessEmpty(fields, "error", turn.error);
  if (digest.usage) fields["usage"] = UsageToJson(*digest.usage);
  if (digest.hit_output_limit && WasLowered(turn)) fields["cut_by_cap"] = true;
  if (settings_.profile.record && turn.decision) {
    fields["request"] = transcript_.Add(turn.draft.body);
    fields["response"] = ParseJson(Serialize(turn.reply.document)).value_or(Json());
    if (turn.reply.abridged()) fields["response_abridged"] = true;
  }
  return {"model_turn", std::move(fields)};
}

}  // namespace cordon::net
