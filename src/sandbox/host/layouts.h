#pragma once

#include <array>
#include <string_view>

#include "cordon/base/names.h"

// What is known of how toolchains are laid out on disk.
namespace cordon::sandbox::host {

// A directory with one of these names holds the programs of the installation above it.
inline constexpr auto kProgramDirectories = Names("bin", "sbin", "shims", "condabin", "libexec");

// What any installation shows. All else in it, `etc` and `var` above all, stays absent.
inline constexpr auto kInstallationParts =
    Names("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg",
          "*-linux-*", "targets", "nvvm");

// Where tools keep credentials within an installation.
inline constexpr auto kInstallationSecrets =
    Names("etc/npmrc", "etc/gitconfig", "etc/pip.conf", "pip.conf", ".condarc", "condarc",
          "conda-meta/state", "etc/conda/activate.d", "bin/postactivate", "vars", "credentials",
          "credentials.toml", "conf/settings.xml", "conf/settings-security.xml");

// Credentials by their usual names, in a directory on PATH that is shown whole.
inline constexpr auto kLooseSecrets =
    Names(".env", ".env.*", ".envrc", ".netrc", ".npmrc", ".pypirc", ".condarc", ".git",
          ".git-credentials", ".ssh", ".aws", "credentials", "credentials.json", "credentials.toml",
          "id_rsa", "id_ecdsa", "id_ed25519");

// An installation that needs more than kInstallationParts. Lists are separated by spaces.
struct Layout {
  // A pattern for an entry that only such an installation has.
  std::string_view marker;
  // "." is the whole of it.
  std::string_view parts;
  // Patterns for the installations that it manages, whose credentials are withheld in turn.
  std::string_view managed;
};

inline constexpr std::array kLayouts = {
    Layout{"pyenv.d", ".", "versions/* versions/*/envs/*"},
    Layout{"rbenv.d", ".", "versions/*"},
    Layout{"nodenv.d", ".", "versions/*"},
    Layout{"shims", "shims versions version plugins", "versions/*"},
    Layout{"installs", "shims installs plugins", "installs/*/*"},  // asdf, mise
    Layout{"layout.v*", "tools", "tools/image/*/*"},               // Volta
    Layout{"conda-meta", "condabin compiler_compat ssl/cacert.pem ssl/cert.pem ssl/openssl.cnf"},
    Layout{"Cellar", "Cellar opt etc/ca-certificates etc/openssl@3/cert.pem"},  // Homebrew
    Layout{"go.env", "go.env VERSION api pkg src"},
    Layout{"release", "release conf jmods"},  // a JDK
    Layout{"boot", "boot conf"},              // Maven
    Layout{"dotnet", "host shared sdk sdk-manifests packs templates"},
};

// What a program on PATH reads from the user's home, with no link to say so.
struct Companion {
  std::string_view program;
  // The variable that moves `directory`, which is otherwise relative to the home.
  std::string_view variable;
  std::string_view directory;
  std::string_view parts;
  std::string_view managed;
};

inline constexpr std::array kCompanions = {
    Companion{"rustup", "RUSTUP_HOME", ".rustup", "."},
    Companion{"uv", "UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ".", "*"},
    Companion{"asdf", "ASDF_DATA_DIR", ".asdf", "shims installs plugins", "installs/*/*"},
    Companion{"asdf", "", ".tool-versions", "."},
    Companion{"mise", "MISE_DATA_DIR", ".local/share/mise", "shims installs plugins",
              "installs/*/*"},
    Companion{"mise", "", ".tool-versions", "."},
    Companion{"ghcup", "", ".ghcup", "ghc"},
    Companion{"elan", "ELAN_HOME", ".elan", "toolchains settings.toml"},
};

// Names in /usr/bin that people point at an installation of their own.
inline constexpr auto kOftenRedirected = Names("java", "python", "python3", "node", "go");

// The variables that name an installation which need not be on PATH.
inline constexpr auto kInstallationVariables = Names("JAVA_HOME", "GOROOT", "DOTNET_ROOT");

}  // namespace cordon::sandbox::host
