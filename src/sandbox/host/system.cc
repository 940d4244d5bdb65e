#include "host/system.h"

#include "cordon/base/names.h"

namespace cordon::sandbox::host {
namespace {

// /usr is first, so that on a merged system the next few turn out to be links into it.
constexpr auto kSystemDirectories =
    Names("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store",
          "/gnu/store", "/run/current-system", "/sys/devices/system/cpu",
          // Debian keeps these languages' installed packages outside /usr.
          "/var/lib/gems", "/var/lib/ghc", "/var/lib/texmf");

// An allow list, because anyone may leave a world-readable secret in /etc under any name. Left out
// on purpose: package managers' settings, which hold registry tokens, and /etc/profile, which
// would reset PATH in the login shells that harnesses use. On NixOS the rest lead through `static`.
constexpr auto kSystemSettings =
    Names("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "ld-musl-*", "localtime",
          "os-release", "debian_version", "services", "protocols", "mime.types", "fonts",
          "crypto-policies", "java", "java-*", ".java", "python3.*", "R", "php", "php.ini", "php.d",
          "mono", "texmf", "groff", "xml", "ImageMagick-*", "fpc*.cfg", "gnucobol", "octave*",
          "clang", "dotnet", "ocamlfind.conf*", "ldc2.conf", "nim", "racket", "matplotlibrc",
          "ghostscript", "chromium.d", "static");

// These lie beside private keys or passwords.
constexpr auto kNestedSystemSettings =
    Names("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/tls/cert.pem",
          "pki/tls/openssl.cnf", "pki/ca-trust/extracted", "pki/java", "ca-certificates/extracted",
          "maven/m2.conf", "maven/logging");

}  // namespace

void ShowSystem(Visibility& visibility) {
  for (const std::string_view directory : kSystemDirectories) visibility.Show(Path(directory));
  const Path etc = "/etc";
  for (const DirectoryEntry& entry : List(etc)) {
    if (MatchesAny(kSystemSettings, entry.name)) visibility.Show(etc / entry.name);
  }
  for (const std::string_view name : kNestedSystemSettings) visibility.Show(etc / name);
  // Alpine keeps its terminal descriptions here, and Debian only a note.
  if (visibility.Resolve("/etc/terminfo/x").exists()) visibility.Show(etc / "terminfo");
  visibility.KeepLinks({.links = {{"/etc/mtab", "../proc/self/mounts"}}});
}

void GenerateNames(Visibility& visibility, const Plan& plan) {
  const std::string_view user = Lookup(plan.environment, "USER");
  // Files of every other owner appear as 65534's, the kernel's overflow id.
  const std::string_view root = plan.uid == 0 ? "" : "root:x:0:0::/root:/bin/sh\n";
  visibility.Generate("/etc/passwd", fmt::format("{}{}:x:{}:{}::{}:{}\n"
                                                 "nobody:x:65534:65534::/nonexistent:/bin/false\n",
                                                 root, user, plan.uid, plan.gid, plan.home,
                                                 Lookup(plan.environment, "SHELL")));
  visibility.Generate("/etc/group",
                      fmt::format("root:x:0:\n{}:x:{}:\nnogroup:x:65534:\n", user, plan.gid));
  visibility.Generate("/etc/hostname", plan.hostname + "\n");
  visibility.Generate(
      "/etc/hosts",
      fmt::format("127.0.0.1 localhost\n127.0.1.1 {}\n::1 ip6-localhost\n", plan.hostname));
  visibility.Generate("/etc/resolv.conf", "nameserver 127.0.0.1\n");
  visibility.Generate("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n");
}

}  // namespace cordon::sandbox::host
