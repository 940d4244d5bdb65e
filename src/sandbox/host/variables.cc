#include "host/variables.h"

#include <algorithm>

#include "cordon/base/names.h"
#include "cordon/profile/provider_keys.h"
#include "host/survey.h"

namespace cordon::sandbox::host {
namespace {

constexpr auto kHarmlessVariables =
    Names("PATH", "LANG", "LANGUAGE", "LC_*", "TZ", "TZDIR", "TERM", "COLORTERM", "NO_COLOR",
          // Where toolchains are, and which version of each is chosen.
          "CC", "CXX", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "JAVA_HOME", "GOROOT", "DOTNET_ROOT",
          "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "PYENV_ROOT", "PYENV_VERSION", "RBENV_ROOT",
          "RBENV_VERSION", "NODENV_ROOT", "NODENV_VERSION", "VOLTA_HOME", "VIRTUAL_ENV",
          "CONDA_PREFIX", "UV_PYTHON_INSTALL_DIR", "ASDF_DIR", "ASDF_DATA_DIR", "ASDF_*_VERSION",
          "MISE_DATA_DIR", "MISE_*_VERSION", "ELAN_HOME", "LOCALE_ARCHIVE", "NIX_LD",
          "NIX_LD_LIBRARY_PATH", "NIX_CFLAGS_COMPILE", "NIX_LDFLAGS", "NIX_*_WRAPPER_TARGET_*");

// Anything shorter is a placeholder such as "x", and would turn up in innocent values.
constexpr std::size_t kShortestKey = 12;

Environment Credentials(const profile::Profile& profile, const Environment& caller) {
  std::vector<std::string_view> names(profile::kKeyVariables.size());
  std::ranges::transform(profile::kKeyVariables, names.begin(), &profile::KeyVariable::name);
  if (!profile.gateway.key_env.empty()) names.emplace_back(profile.gateway.key_env);
  for (const profile::Engine& engine : profile.engines) {
    if (!engine.token_env.empty()) names.emplace_back(engine.token_env);
  }
  Environment credentials;
  for (const std::string_view name : names) credentials.emplace(name, Lookup(caller, name));
  return credentials;
}

bool Reveals(std::string_view value, const Environment& credentials) {
  return std::ranges::any_of(credentials, [&](const auto& credential) {
    const std::string& key = credential.second;
    return key.size() >= kShortestKey && value.find(key) != std::string_view::npos;
  });
}

Failure RefuseCredential(std::string_view key, std::string_view name) {
  return Fail("[env] cannot {} {}: it holds a credential that Cordon keeps out of the sandbox", key,
              name);
}

}  // namespace

Result<Environment> WorkerVariables(const profile::Profile& profile, const Environment& caller,
                                    const Environment& own) {
  const Environment credentials = Credentials(profile, caller);
  const std::vector<std::string_view> passed(profile.env.pass.begin(), profile.env.pass.end());
  Environment worker = own;
  for (const auto& [name, value] : caller) {
    const bool named = std::ranges::count(passed, name) != 0;
    if (credentials.contains(name) || Reveals(value, credentials)) {
      if (named) return RefuseCredential("pass", name);
    } else if (named) {
      worker.insert_or_assign(name, value);
    } else if (MatchesAny(kHarmlessVariables, name) || MatchesAny(passed, name)) {
      worker.emplace(name, value);
    }
  }
  for (const auto& [name, value] : profile.env.set) {
    if (Reveals(value, credentials)) return RefuseCredential("set", name);
    worker.insert_or_assign(name, value);
  }
  if (Lookup(worker, "PATH").empty()) worker["PATH"] = "/usr/local/bin:/usr/bin:/bin";
  return worker;
}

}  // namespace cordon::sandbox::host
