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
    ControlId::kProcessLimit, ControlId::kMemoryLimit,     ControlId::kLandlock,
    ControlId::kMasks,        ControlId::kPrivatePaths,    ControlId::kPrivatePorts};

constexpr std::array kOfNamespaces = {
    ControlId::kUserNamespace,    ControlId::kPidNamespace, ControlId::kMountNamespace,
    ControlId::kNetworkNamespace, ControlId::kIpcNamespace, ControlId::kUtsNamespace,
    ControlId::kCgroupNamespace,  ControlId::kPrivateProc,  ControlId::kMaskWatch};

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

Checklist::Checklist(bool namespaces)
    : reported_(namespaces ? static_cast<std::size_t>(ControlId::kProcessTree) : entries_.size()) {
  std::fill_n(entries_.begin(), reported_, NotReached());
  if (namespaces) return;
  for (const ControlId id : kOfNamespaces) Record(id, NotRequested("the back end is landlock"));
}

Result<Checklist> Checklist::Make(const Outline& outline) {
  Checklist checklist(outline.namespaces);
  for (const std::string& name : outline.waived) {
    const std::optional<ControlId> id = FromName<ControlId>(name);
    if (!id || !CanBeWaived(*id)) {
      return Fail("cannot waive \"{}\": {}; [containment] waive takes {}", name,
                  id ? "there is no containment without it" : "no control has that name",
                  WaivableNames());
    }
    if (id == ControlId::kLandlock && !outline.namespaces) {
      return Fail("cannot waive \"landlock\": the back end of that name has nothing else");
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
  if (CanBeWaived(id) && (id != ControlId::kLandlock || reported_ < entries_.size())) {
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
  controls.reserve(reported_);
  for (std::size_t i = 0; i < reported_; ++i) {
    controls.push_back({std::string(Name(static_cast<ControlId>(i))), entries_[i].state,
                        entries_[i].mechanism, entries_[i].detail});
  }
  return controls;
}

}  // namespace cordon::sandbox
