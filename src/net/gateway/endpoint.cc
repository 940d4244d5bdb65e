#include "gateway/endpoint.h"

#include <algorithm>
#include <chrono>

#include "cordon/base/base64.h"
#include "cordon/base/text.h"
#include "cordon/profile/provider_keys.h"

namespace cordon::net {
namespace {

using profile::KeyVariable;
using profile::kKeyVariables;
using profile::Provider;

constexpr std::string_view kChatGptPath = "/backend-api/codex";

const KeyVariable& UsualKeyVariable(Provider provider) {
  return *std::ranges::find(kKeyVariables, provider, &KeyVariable::provider);
}

Result<Endpoint> WithKey(Url base, const KeyVariable& kind, std::string_view key,
                         std::string_view source) {
  const std::string secret(Trim(key));
  if (std::ranges::any_of(secret, [](unsigned char c) { return c < ' ' || c > '~'; })) {
    return Fail("{} holds a character that no key has; copy the key again", source);
  }
  Endpoint endpoint{.base = std::move(base),
                    .secret = secret,
                    .source = std::string(source),
                    .subscription = kind.subscription};
  endpoint.credentials.emplace_back(kind.field,
                                    kind.field == "authorization" ? "Bearer " + secret : secret);
  if (kind.subscription && kind.provider == Provider::kAnthropic) {
    endpoint.credentials.emplace_back("anthropic-beta", "oauth-2025-04-20");
  }
  return endpoint;
}

bool TokenHasExpired(std::string_view token) {
  const auto pieces = Split(token, '.');
  if (pieces.size() != 3) return false;
  std::string encoded(pieces[1]);
  std::ranges::replace(encoded, '-', '+');
  std::ranges::replace(encoded, '_', '/');
  encoded.resize((encoded.size() + 3) / 4 * 4, '=');
  const std::string claims = DecodeBase64(encoded).value_or("");
  const auto expiry = IntegerMember(ParseJson(claims).value_or(Json()), "exp");
  return expiry &&
         *expiry <= std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

// The login is only read. A refresh token works once, so using it would log the user out.
Result<Endpoint> WithCodexLogin(Url base, bool is_default, const Environment& environment) {
  const Path home = Lookup(environment, "CODEX_HOME");
  const Path path =
      (home.empty() ? Path(Lookup(environment, "HOME")) / ".codex" : home) / "auth.json";
  const Json login = ParseJson(ReadFile(path, 1 << 20).value_or("")).value_or(Json());
  KeyVariable kind = UsualKeyVariable(Provider::kOpenAi);
  if (const auto key = StringMember(login, "OPENAI_API_KEY"); !key.empty()) {
    return WithKey(std::move(base), kind, key, path.native());
  }

  const Json& tokens = Member(login, "tokens");
  const std::string_view token = StringMember(tokens, "access_token");
  if (token.empty()) return Fail("no OpenAI credential: run `codex login`, or set OPENAI_API_KEY");
  if (TokenHasExpired(token)) return Fail("the login in {} has expired: run `codex login`", path);
  if (is_default) base = CORDON_TRY(ParseUrl(fmt::format("https://chatgpt.com{}", kChatGptPath)));
  const bool local = base.host == "localhost" || base.host == "127.0.0.1" || base.host == "::1";
  if (!local && !base.target.starts_with(kChatGptPath)) {
    return Fail("a ChatGPT login is not for {}: set OPENAI_API_KEY to its key", base.Origin());
  }

  kind.subscription = true;
  Endpoint endpoint = CORDON_TRY(WithKey(std::move(base), kind, token, path.native()));
  endpoint.credentials.emplace_back("chatgpt-account-id", StringMember(tokens, "account_id"));
  endpoint.takes_output_limit = false;
  return endpoint;
}

std::string_view DefaultBaseUrl(Provider provider) {
  if (provider == Provider::kAnthropic) return "https://api.anthropic.com";
  if (provider == Provider::kOpenAi) return "https://api.openai.com/v1";
  return "https://generativelanguage.googleapis.com";
}

}  // namespace

Url Endpoint::Join(std::string_view path, std::string_view query) const {
  const auto mark = std::min(base.target.find('?'), base.target.size());
  std::string_view prefix = std::string_view(base.target).substr(0, mark);
  while (prefix.ends_with('/')) prefix.remove_suffix(1);
  Url url = base;
  url.target = fmt::format("{}{}{}", prefix, path, base.target.substr(mark));
  if (!query.empty()) {
    url.target += fmt::format("{}{}", mark < base.target.size() ? '&' : '?', query);
  }
  return url;
}

ProviderVariables VariablesOf(Provider provider) {
  const std::string key(UsualKeyVariable(provider).name);
  if (provider == Provider::kAnthropic) return {"ANTHROPIC_BASE_URL", key};
  return {provider == Provider::kOpenAi ? "OPENAI_BASE_URL" : "GOOGLE_GEMINI_BASE_URL", key};
}

Result<Endpoint> FindEndpoint(const profile::Profile& profile, const Environment& environment) {
  const profile::Gateway& gateway = profile.gateway;
  const Provider provider = gateway.provider;
  const ProviderVariables variables = VariablesOf(provider);
  const bool in_profile = !gateway.base_url.empty();
  const auto given = Trim(in_profile ? gateway.base_url : Lookup(environment, variables.base_url));
  auto base = ParseUrl(given.empty() ? DefaultBaseUrl(provider) : given);
  if (!base) {
    return Fail("{}: {}", in_profile ? "[gateway] base_url" : variables.base_url,
                base.error().message);
  }

  const KeyVariable& usual = UsualKeyVariable(provider);
  if (!gateway.key.empty()) return WithKey(*base, usual, gateway.key, "[gateway] key");
  if (const std::string& name = gateway.key_env; !name.empty()) {
    const std::string_view key = Trim(Lookup(environment, name));
    if (key.empty()) return Fail("the profile's key is not set: run `export {}=...`", name);
    const auto* known = std::ranges::find(kKeyVariables, name, &KeyVariable::name);
    const bool fits = known != kKeyVariables.end() && known->provider == provider;
    return WithKey(*base, fits ? *known : usual, key, name);
  }
  for (const KeyVariable& variable : kKeyVariables) {
    const std::string_view key = Trim(Lookup(environment, variable.name));
    if (variable.provider != provider || key.empty()) continue;
    return WithKey(*base, variable, key, variable.name);
  }

  if (provider == Provider::kOpenAi && profile.harness.name == "codex") {
    return WithCodexLogin(*base, given.empty(), environment);
  }
  if (provider == Provider::kAnthropic && profile.harness.name == "claude") {
    return Fail(
        "no Anthropic credential: run `claude setup-token` and export its token as "
        "CLAUDE_CODE_OAUTH_TOKEN, or set ANTHROPIC_API_KEY");
  }
  return Fail("no key for the model gateway: run `export {}=...`", variables.key);
}

}  // namespace cordon::net
