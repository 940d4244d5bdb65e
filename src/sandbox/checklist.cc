#include "checklist.h"

#include <algorithm>

#include "cordon/base/text.h"

namespace cordon::sandbox {
namespace {

// Without any of the others there is no containment. A limit is waived to share a profile with a
// host that cannot enforce it.
constexpr std::array kWaivable = {
    ControlId::kUtsNamespace, ControlId::kCgroupNamespace, ControlId::kRootFiles,
    ControlId::kPrivateProc,  ControlId::kMaskWatch,       ControlId::kSessionKeyring,
    ControlId::kProcessLimit, ControlId::kMemoryLimit,     ControlId::kLandlock};

bool CanBeWaived(ControlId id) {
  return std::ranges::find(kWaivable, id) != kWaivable.end();
}

std::string WaivableNames() {
  std::vector<std::string> names;
  names.reserve(kWaivable.size());
  for (const ControlId id : kWaivable) names.emplace_back(Name(id));
  return Join(names, ", ");
}

}  // namespace

Checklist::Checklist() {
  entries_.fill(NotReached());
}

Result<Checklist> Checklist::Make(std::span<const std::string> waived) {
  Checklist checklist;
  for (const std::string& name : waived) {
    const std::optional<ControlId> id = FromName<ControlId>(name);
    if (!id || !CanBeWaived(*id)) {
      return Fail("cannot waive \"{}\": {}; [containment] waive takes {}", name,
                  id ? "there is no containment without it" : "no control has that name",
                  WaivableNames());
    }
    checklist.Record(*id,
                     {.detail = "waived by the profile", .state = journal::ControlState::kWaived});
  }
  return checklist;
}

void Checklist::Record(ControlId id, Attached attached) {
  if (!Waived(id)) entries_.at(static_cast<std::size_t>(id)) = std::move(attached);
}

void Checklist::RecordFailure(ControlId id, const Error& error) {
  std::string detail = error.message;
  if (CanBeWaived(id)) {
    detail += fmt::format("; to do without, set [containment] waive = [\"{}\"]", Name(id));
  }
  Record(id, {At(id).mechanism, std::move(detail), journal::ControlState::kFailed});
}

std::string Checklist::Encode() const {
  std::string encoded;
  for (const Attached& entry : entries_) {
    encoded.append(Name(entry.state)) += '\0';
    encoded.append(entry.mechanism) += '\0';
    encoded.append(entry.detail, 0, entry.detail.find('\0')) += '\0';
  }
  return encoded;
}

Status Checklist::Decode(std::string_view encoded) {
  const std::vector<std::string_view> fields = Split(encoded, '\0');
  if (fields.size() != 3 * entries_.size() + 1) return Fail("the set-up's report is malformed");
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    entries_[i] = {
        std::string(fields[3 * i + 1]), std::string(fields[3 * i + 2]),
        FromName<journal::ControlState>(fields[3 * i]).value_or(journal::ControlState::kFailed)};
  }
  return {};
}

std::vector<journal::Control> Checklist::Controls() const {
  std::vector<journal::Control> controls;
  controls.reserve(entries_.size());
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    controls.push_back({std::string(Name(static_cast<ControlId>(i))), entries_[i].state,
                        entries_[i].mechanism, entries_[i].detail});
  }
  return controls;
}

}  // namespace cordon::sandbox
