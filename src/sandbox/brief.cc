#include "brief.h"

#include <algorithm>

#include "cordon/base/pack.h"
#include "protocol.h"

namespace cordon::sandbox {

void Fields(auto& io, Is<Bind> auto& v) {
  io(v.source, v.access, v.owner);
}
void Fields(auto& io, Is<Generated> auto& v) {
  io(v.content, v.access, v.mode);
}
void Fields(auto& io, Is<Symlink> auto& v) {
  io(v.destination);
}
void Fields(auto& io, Is<Node> auto& v) {
  io(v.target, v.what, v.base);
}
void Fields(auto& io, Is<UnixListener> auto& v) {
  io(v.path);
}
void Fields(auto& io, Is<LoopbackListener> auto& v) {
  io(v.port, v.transport, v.address);
}
void Fields(auto& io, Is<Listener> auto& v) {
  io(v.name, v.address);
}
void Fields(auto& io, Is<Plan> auto& v) {
  io(v.argv, v.environment, v.cwd, v.listeners, v.remote_addresses);
}

Status SendBrief(int channel, const Plan& plan, const Layout& layout, const Streams& streams) {
  Packer packer;
  packer(plan, layout, streams.terminal());
  return Tell(channel, Word::kBrief, 0, packer.bytes(), streams.handed());
}

Result<Brief> ReceiveBrief(int channel) {
  Note note = CORDON_TRY(Hear(channel));
  Brief brief;
  Unpacker unpacker(note.text);
  unpacker(brief.plan, brief.layout, brief.terminal);
  if (!unpacker.whole() || note.descriptors.size() != brief.streams.size()) {
    return Fail("the plan did not reach the sandbox");
  }
  std::ranges::move(note.descriptors, brief.streams.begin());
  return brief;
}

}  // namespace cordon::sandbox
