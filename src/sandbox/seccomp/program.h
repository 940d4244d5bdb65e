#pragma once

#include <linux/filter.h>
#include <seccomp.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

// For build time only: one seccomp program, as libseccomp compiles it.
namespace cordon::sandbox {

inline constexpr std::uint32_t kAllow = SCMP_ACT_ALLOW;
inline constexpr std::uint32_t kRefuse = SCMP_ACT_ERRNO(EPERM);

inline void Require(bool holds, const std::string& what) {
  if (holds) return;
  std::cerr << "compile_filter: cannot " << what << '\n';
  std::exit(EXIT_FAILURE);
}

inline scmp_arg_cmp Is(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_EQ, value};
}

inline scmp_arg_cmp Masked(unsigned argument, std::uint64_t mask, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

class Program {
 public:
  explicit Program(std::uint32_t otherwise) : context_(::seccomp_init(otherwise)) {
    constexpr std::uint32_t kBinaryTree = 2;
    // Numbers differ between ABIs, so only the native one runs. The default kills just one thread.
    Require(::seccomp_attr_set(context_, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) == 0 &&
                ::seccomp_attr_set(context_, SCMP_FLTATR_CTL_OPTIMIZE, kBinaryTree) == 0,
            "set up libseccomp");
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { ::seccomp_release(context_); }

  void Add(std::uint32_t action, const std::string& calls,
           const std::vector<scmp_arg_cmp>& conditions = {}) {
    std::istringstream names(calls);
    for (std::string name; names >> name;) {
      const int number = ::seccomp_syscall_resolve_name(name.c_str());
      Require(number != __NR_SCMP_ERROR, "resolve " + name);
      if (number < 0) continue;  // not on this architecture
      Require(::seccomp_rule_add_array(context_, action, number,
                                       static_cast<unsigned>(conditions.size()),
                                       conditions.data()) == 0,
              "add a rule for " + name);
    }
  }

  void Print(std::ostream& out, const std::string& name) const {
    std::FILE* program = std::tmpfile();
    Require(program != nullptr && ::seccomp_export_bpf(context_, ::fileno(program)) == 0 &&
                std::fseek(program, 0, SEEK_SET) == 0,
            "export " + name);
    out << "inline constexpr sock_filter " << name << "[] = {\n";
    for (sock_filter step{}; std::fread(&step, sizeof step, 1, program) == 1;) {
      out << "    {" << step.code << ", " << +step.jt << ", " << +step.jf << ", " << step.k
          << "},\n";
    }
    out << "};\n";
    std::fclose(program);
  }

 private:
  scmp_filter_ctx context_;
};

}  // namespace cordon::sandbox
