// scripted_model SCRIPT.json
//
// Prints the endpoint's URL, then each request's body on a line, until its standard input ends.

#include <cstdio>
#include <exception>
#include <iostream>
#include <limits>

#include "cordon/base/file.h"
#include "model/model.h"

namespace {

namespace model = cordon::test::model;

void PrintLine(const std::string& line) {
  fmt::print("{}\n", line);
  static_cast<void>(std::fflush(stdout));
}

cordon::Status Serve(const cordon::Path& script) {
  const std::string text = CORDON_TRY(cordon::ReadFile(script, std::size_t{1} << 26));
  model::ScriptedModel endpoint;
  endpoint.Follow(
      model::ScriptFromJson(CORDON_TRY(cordon::ParseJson(text))),
      [](const model::Request& request, const model::Cue&) { PrintLine(request.body); });
  PrintLine(endpoint.url());
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
  return {};
}

}  // namespace

int main(int argc, char** argv) try {
  const cordon::Status served =
      argc == 2 ? Serve(argv[1]) : cordon::Fail("usage: scripted_model SCRIPT.json");
  if (!served) std::cerr << served.error().message << '\n';
  return served ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
