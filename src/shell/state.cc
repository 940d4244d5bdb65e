#include "state.h"

#include <algorithm>
#include <utility>

#include "cordon/base/text.h"

namespace cordon::shell {
namespace {

constexpr std::size_t kMaxPlaces = 16;
constexpr std::size_t kMaxBindings = 64;
constexpr Place kStart;

bool HasPlace(std::span<const Place> places, Place place) {
  if (std::ranges::count(places, place) != 0) return true;
  place.if_missing = {};
  return std::ranges::count(places, place) != 0;
}

}  // namespace

std::span<const Place> State::places() const {
  return places_ ? std::span<const Place>(*places_) : std::span(&kStart, 1);
}

void State::SetPlaces(std::vector<Place> places) {
  std::ranges::stable_partition(places,
                                [](const Place& place) { return place.if_missing.empty(); });
  std::vector<Place> distinct;
  for (const Place& place : places) {
    if (HasPlace(distinct, place)) continue;
    if (distinct.size() == kMaxPlaces) {
      distinct = {distinct.front(), {.directory = {}}};
      break;
    }
    distinct.push_back(place);
  }
  places_ = std::make_shared<std::vector<Place>>(std::move(distinct));
}

const Pieces* State::Find(std::string_view name) const {
  if (!bindings_) return nullptr;
  const auto found = std::ranges::find(*bindings_, name, &Binding::name);
  return found == bindings_->end() ? nullptr : found->value.get();
}

// Each assignment makes a value of its own, so one that two states share comes from before they
// parted.
bool State::Shares(const Binding& binding) const {
  return bindings_ &&
         std::ranges::find(*bindings_, binding.value, &Binding::value) != bindings_->end();
}

void State::Bind(std::string_view name, Pieces value) {
  auto bindings = bindings_ ? *bindings_ : std::vector<Binding>();
  std::erase_if(bindings, [&](const Binding& binding) { return binding.name == name; });
  if (bindings.size() == kMaxBindings) bindings.erase(bindings.begin());
  bindings.push_back({name, std::make_shared<Pieces>(std::move(value))});
  bindings_ = std::make_shared<std::vector<Binding>>(std::move(bindings));
}

void State::Forget(std::string_view name) {
  if (Find(name) == nullptr) return;
  auto bindings = *bindings_;
  std::erase_if(bindings, [&](const Binding& binding) { return binding.name == name; });
  bindings_ = std::make_shared<std::vector<Binding>>(std::move(bindings));
}

void State::ForgetMatches() {
  const auto is_match = [](const Field& field) { return field.Has(Piece::Kind::kMatch); };
  if (arguments && std::ranges::any_of(*arguments, is_match)) arguments = nullptr;
  if (!bindings_) return;
  auto bindings = *bindings_;
  std::erase_if(bindings, [](const Binding& binding) {
    return std::ranges::count(*binding.value, Piece::Kind::kMatch, &Piece::kind) != 0;
  });
  bindings_ = std::make_shared<std::vector<Binding>>(std::move(bindings));
}

void State::SetArguments(Fields fields) {
  const bool countable = std::ranges::none_of(
      fields, [](const Field& field) { return field.Splits() || field.Has(Piece::Kind::kBare); });
  arguments =
      countable ? std::make_shared<std::vector<Field>>(fields.begin(), fields.end()) : nullptr;
}

State Merge(const State& a, const State& b) {
  if (a.left != b.left) return a.left ? b : a;
  State merged = a;
  if (a.arguments != b.arguments) merged.arguments = nullptr;
  if (a.places_ != b.places_) {
    std::vector<Place> places(a.places().begin(), a.places().end());
    places.insert(places.end(), b.places().begin(), b.places().end());
    merged.SetPlaces(std::move(places));
  }
  if (a.bindings_ && a.bindings_ != b.bindings_) {
    auto bindings = *a.bindings_;
    std::erase_if(bindings, [&](const State::Binding& binding) { return !b.Shares(binding); });
    merged.bindings_ = std::make_shared<std::vector<State::Binding>>(std::move(bindings));
  }
  return merged;
}

bool State::Subsumes(const State& other) const {
  if (other.left) return true;
  const auto kept = [&](const Binding& binding) { return other.Shares(binding); };
  const auto covered = [&](const Place& place) {
    return HasPlace(places(), place) || HasPlace(places(), {.directory = {}});
  };
  return (!arguments || arguments == other.arguments) &&
         (!bindings_ || std::ranges::all_of(*bindings_, kept)) &&
         std::ranges::all_of(other.places(), covered);
}

Outcome Merge(const Outcome& a, const Outcome& b) {
  return {Merge(a.success, b.success), Merge(a.failure, b.failure)};
}

std::string PathFrom(std::string_view directory, const FileName& name) {
  if (name.anchored || directory == ".") return name.path;
  std::string path = name.pattern ? EscapePattern(directory) : std::string(directory);
  if (!path.ends_with('/')) path += '/';
  return path + name.path;
}

std::string CollapseDots(std::string_view path) {
  const bool absolute = path.starts_with('/');
  const bool from_home = path.starts_with('~');
  std::vector<std::string> names;
  for (const std::string_view name : Split(path, '/')) {
    if (name.empty() || name == ".") continue;
    const bool poppable = names.size() > (from_home ? 1 : 0) && names.back() != "..";
    if (name == ".." && poppable) {
      names.pop_back();
    } else if (name != ".." || !absolute) {
      names.emplace_back(name);
    }
  }
  const std::string joined = Join(names, "/");
  if (absolute) return '/' + joined;
  if (joined.starts_with('~') && !from_home) return "./" + joined;
  return joined.empty() ? "." : joined;
}

}  // namespace cordon::shell
