#include "veth_link.h"

#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <net/if.h>
#include <sys/socket.h>

#include <algorithm>

#include "cordon/base/file.h"
#include "cordon/sandbox/plan.h"

namespace cordon::sandbox {
namespace {

// They must differ: the kernel takes up to a second to notice the carrier of a veth whose peer has
// the same index, and drops packets meanwhile.
constexpr int kLoopbackIndex = 1;
constexpr int kNearIndex = 2;
constexpr int kFarIndex = 3;
constexpr std::uint32_t kLinkMtu = 65535;

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string Attribute(unsigned short type, std::string_view payload) {
  std::string bytes =
      BytesOf(rtattr{static_cast<unsigned short>(RTA_LENGTH(payload.size())), type});
  bytes += payload;
  bytes.resize(RTA_ALIGN(bytes.size()));
  return bytes;
}

// The kernel serves a routing request within the call that sends it.
Status Route(const Fd& netlink, std::uint16_t type, std::uint16_t flags, const std::string& body) {
  const nlmsghdr header{
      .nlmsg_len = static_cast<std::uint32_t>(NLMSG_LENGTH(body.size())),
      .nlmsg_type = type,
      .nlmsg_flags = static_cast<std::uint16_t>(NLM_F_REQUEST | NLM_F_ACK | flags)};
  CORDON_TRY(WriteAll(netlink.get(), BytesOf(header) + body));
  struct {
    nlmsghdr header;
    nlmsgerr outcome;
  } reply{};
  if (::recv(netlink.get(), &reply, sizeof reply, 0) < 0) return FailErrno("cannot hear netlink");
  if (reply.outcome.error == 0) return {};
  return FailCode(-reply.outcome.error,
                  reply.outcome.error == -EOPNOTSUPP
                      ? "an allow list needs the kernel's veth driver; try `sudo modprobe veth`"
                      : "cannot set up the link for the allow list");
}

Result<Fd> OpenNetlink() {
  Fd netlink(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
  if (!netlink) return FailErrno("cannot open a netlink socket");
  return netlink;
}

std::string VethEnd(int index) {
  return BytesOf(ifinfomsg{.ifi_index = index}) + Attribute(IFLA_IFNAME, {"eth0", sizeof "eth0"}) +
         Attribute(IFLA_MTU, BytesOf(kLinkMtu));
}

Status MakeVethPair(const Fd& near, const Fd& far_namespace) {
  const std::string peer =
      VethEnd(kFarIndex) + Attribute(IFLA_NET_NS_FD, BytesOf(far_namespace.get()));
  return Route(
      near, RTM_NEWLINK, NLM_F_CREATE,
      VethEnd(kNearIndex) +
          Attribute(IFLA_LINKINFO, Attribute(IFLA_INFO_KIND, "veth") +
                                       Attribute(IFLA_INFO_DATA, Attribute(VETH_INFO_PEER, peer))));
}

Status RaiseInterface(const Fd& netlink, int index) {
  return Route(netlink, RTM_SETLINK, 0,
               BytesOf(ifinfomsg{.ifi_index = index, .ifi_flags = IFF_UP, .ifi_change = IFF_UP}));
}

// With no duplicate detection, which would keep an IPv6 address unusable for a second.
Status AddAddress(const Fd& netlink, int index, const IpAddress& address, int bits) {
  const ifaddrmsg header{.ifa_family = static_cast<std::uint8_t>(address.family()),
                         .ifa_prefixlen = static_cast<std::uint8_t>(bits),
                         .ifa_flags = IFA_F_NODAD,
                         .ifa_index = static_cast<std::uint32_t>(index)};
  return Route(netlink, RTM_NEWADDR, NLM_F_CREATE | NLM_F_REPLACE,
               BytesOf(header) + Attribute(IFA_LOCAL, address.bytes()));
}

Status AddRoute(const Fd& near, const IpAddress& destination, int bits, const IpAddress& router) {
  const rtmsg header{.rtm_family = static_cast<std::uint8_t>(destination.family()),
                     .rtm_dst_len = static_cast<std::uint8_t>(bits),
                     .rtm_table = RT_TABLE_MAIN,
                     .rtm_protocol = RTPROT_STATIC,
                     .rtm_type = RTN_UNICAST};
  return Route(near, RTM_NEWROUTE, NLM_F_CREATE | NLM_F_REPLACE,
               BytesOf(header) + Attribute(RTA_DST, destination.bytes()) +
                   Attribute(RTA_GATEWAY, router.bytes()) +
                   Attribute(RTA_OIF, BytesOf(kNearIndex)));
}

// Gives both ends an address, and returns the far one's.
Result<IpAddress> AddressEnds(const Fd& near, const char* worker, const Fd& far,
                              const char* router) {
  IpAddress far_address = CORDON_TRY(IpAddress::Parse(router));
  const int bits = far_address.bits() - 2;
  CORDON_TRY(AddAddress(near, kNearIndex, CORDON_TRY(IpAddress::Parse(worker)), bits));
  CORDON_TRY(AddAddress(far, kFarIndex, far_address, bits));
  return far_address;
}

}  // namespace

Result<VethLink> VethLink::FromFarSide(int proc, std::span<const std::string> addresses) {
  VethLink link;
  link.far_namespace_ = CORDON_TRY(OpenAt(proc, "self/ns/net", O_RDONLY));
  link.far_netlink_ = CORDON_TRY(OpenNetlink());
  for (const std::string& text : addresses) {
    link.addresses_.push_back(CORDON_TRY(IpAddress::Parse(text)));
  }
  return link;
}

bool VethLink::has_v6() const {
  return !std::ranges::all_of(addresses_, &IpAddress::is_v4);
}

Status VethLink::Join() const {
  const Fd near = CORDON_TRY(OpenNetlink());
  const Fd& far = far_netlink_;
  CORDON_TRY(MakeVethPair(near, far_namespace_));
  CORDON_TRY(RaiseInterface(near, kNearIndex));
  CORDON_TRY(RaiseInterface(far, kFarIndex));
  const IpAddress router = CORDON_TRY(AddressEnds(near, "198.19.255.2", far, kRemoteRouter));
  const IpAddress router_v6 =
      has_v6() ? CORDON_TRY(AddressEnds(near, "2001:2::2", far, "2001:2::1")) : router;

  // On a loopback interface, an address with a prefix makes every address in it local.
  const IpAddress range = IpAddress::V4(kRemoteRange);
  CORDON_TRY(AddAddress(far, kLoopbackIndex, range, kRemoteRangeBits));
  CORDON_TRY(AddRoute(near, range, kRemoteRangeBits, router));
  for (const IpAddress& address : addresses_) {
    CORDON_TRY(AddAddress(far, kLoopbackIndex, address, address.bits()));
    CORDON_TRY(AddRoute(near, address, address.bits(), address.is_v4() ? router : router_v6));
  }
  return {};
}

}  // namespace cordon::sandbox
