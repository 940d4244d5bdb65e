#include "host/shebang.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "cordon/base/text.h"

namespace cordon::sandbox::host {

std::string InterpreterOf(const Path& program) {
  const Result<Fd> file = Open(program, O_RDONLY);
  std::array<char, 256> head{};  // all that the kernel reads
  const ssize_t size = file ? ::read(file->get(), head.data(), head.size()) : 0;
  std::string line(head.data(), std::max<ssize_t>(size, 0));
  if (!line.starts_with("#!")) return "";
  line = line.substr(2, line.find('\n') - 2);
  std::ranges::replace(line, '\t', ' ');

  const std::vector<std::string_view> words = Split(Trim(line), ' ');
  if (!words.front().ends_with("/env")) return std::string(words.front());
  const auto command = std::find_if(words.begin() + 1, words.end(), [](std::string_view word) {
    return !word.empty() && !word.starts_with('-') && word.find('=') == std::string_view::npos;
  });
  return command == words.end() ? "" : std::string(*command);
}

}  // namespace cordon::sandbox::host
