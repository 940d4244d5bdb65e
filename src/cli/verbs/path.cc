#include <fcntl.h>

#include "cordon/base/file.h"
#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "cordon/paths/normalize.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Json PathToJson(const paths::Normal& normal) {
  Json result = {{"path", normal.path},
                 {"inside", normal.relative.has_value()},
                 {"folds_case", normal.folds_case}};
  if (normal.relative) result["relative"] = *normal.relative;
  if (!normal.problem.empty()) result["unsafe"] = normal.problem;
  return result;
}

Result<int> RunPath(Arguments& arguments, const Environment& environment) {
  std::string flavor_name;
  std::string root_spelling;
  std::string spelling;
  bool json = false;
  static constexpr auto kFlavors = NamesOf(paths::Flavor());
  arguments.Choice("--flavor", kFlavors, flavor_name, "Whose rules apply; by default, ROOT's");
  arguments.Option("--root", "ROOT", root_spelling, "The directory that PATH must stay in",
                   Need::kRequired);
  arguments.Flag("--json", json, "The answer as JSON");
  arguments.Positional("PATH", spelling, "Absolute, or relative to ROOT");
  CORDON_TRY(arguments.Parse());

  const Fd top = CORDON_TRY(Open("/", O_PATH | O_DIRECTORY));
  const paths::DirectoryView view(top.get());
  const auto flavor = FromName<paths::Flavor>(flavor_name).value_or(paths::FlavorOf(root_spelling));
  paths::Context context{
      .flavor = flavor,
      .home = Lookup(environment, flavor == paths::Flavor::kWindows ? "USERPROFILE" : "HOME"),
      .view = &view};
  const std::string root = CORDON_TRY(paths::NormalizeRoot(root_spelling, context));
  context.root = root;

  const paths::Normal normal = paths::Normalize(spelling, context);
  json ? PrintJsonLine(PathToJson(normal)) : PrintLine(Printable(normal.path));
  if (!json && !normal.problem.empty()) {
    log::Info("unsafe: {}", normal.problem);
  } else if (!json && !normal.relative) {
    log::Info("outside {}", root);
  }
  return normal.relative ? 0 : 1;
}

}  // namespace

extern const Verb kPathVerb{"path", Group::kCheck,
                            "Print a path's normal form, and check that it stays in a directory",
                            RunPath};

}  // namespace cordon::cli
