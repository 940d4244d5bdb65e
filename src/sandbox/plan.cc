#include "cordon/sandbox/plan.h"

namespace cordon::sandbox {
namespace {

Json PlanEntry(const Bind& bind) {
  return {{"type", "bind"},
          {"source", bind.source.native()},
          {"writable", bind.access == Access::kWritable},
          {"owner", bind.owner == Owner::kUser ? "user" : "system"}};
}

Json PlanEntry(const Generated& file) {
  return {{"type", "generated"},
          {"bytes", file.content.size()},
          {"writable", file.access == Access::kWritable}};
}

Json PlanEntry(const Symlink& link) {
  return {{"type", "symlink"}, {"destination", link.destination.native()}};
}

Json PlanEntry(const Mask&) {
  return {{"type", "mask"}};
}
Json PlanEntry(const UnixListener& listener) {
  return {{"path", listener.path.native()}};
}
Json PlanEntry(const LoopbackListener& listener) {
  return {{"address", listener.address},
          {"port", listener.port},
          {"udp", listener.transport == Transport::kUdp}};
}
Json PlanEntry(const RemoteListener& listener) {
  return {
      {"remote", true}, {"port", listener.port}, {"udp", listener.transport == Transport::kUdp}};
}
Json PlanEntry(const SocketSource&) {
  return {{"socket_source", true}};
}
Json PlanEntry(const std::optional<std::uint64_t>& limit) {
  return limit ? Json(*limit) : Json();
}

}  // namespace

Json ToJson(const Plan& plan) {
  const auto entry = [](const auto& what) { return PlanEntry(what); };
  Json mounts = Json::array();
  for (const Mount& mount : plan.mounts) {
    mounts.emplace_back(std::visit(entry, mount.what))["target"] = mount.target.native();
  }
  Json listeners = Json::array();
  for (const Listener& listener : plan.listeners) {
    listeners.emplace_back(std::visit(entry, listener.address))["name"] = listener.name;
  }
  return {{"argv", plan.argv},
          {"environment", plan.environment},
          {"cwd", plan.cwd.native()},
          {"home", plan.home.native()},
          {"uid", plan.uid},
          {"gid", plan.gid},
          {"hostname", plan.hostname},
          {"mounts", std::move(mounts)},
          {"listeners", std::move(listeners)},
          {"remote_addresses", plan.remote_addresses},
          {"limits",
           {{"memory", PlanEntry(plan.limits.memory)},
            {"processes", PlanEntry(plan.limits.processes)},
            {"scratch", PlanEntry(plan.limits.scratch)}}},
          {"waived", plan.waived},
          {"staging", plan.staging.empty() ? Json() : Json(plan.staging.native())}};
}

}  // namespace cordon::sandbox
