#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "checklist.h"
#include "cordon/base/fd.h"
#include "cordon/sandbox/plan.h"

namespace cordon::sandbox {

// The worker's network namespace, where any port can be bound, and the sockets that the supervisor
// serves in it. No interface leads to the host.
class Network {
 public:
  // Makes a namespace, which needs no plan.
  Status Begin(int proc);
  // That namespace becomes the worker's, or the far side of the link if the plan needs one.
  Result<Attached> Complete(int proc, const Plan& plan);

  // In the order given. Call inside the finished tree.
  Result<std::vector<Fd>> OpenListeners(std::span<const Listener> listeners);

  // pid 1's end of the SocketSource, if there is one.
  Fd TakeSocketRequests() { return std::move(socket_requests_); }

 private:
  Result<Fd> OpenListener(const Listener& listener);

  Attached current_;
  // A socket belongs to the namespace that it was made in, so these are opened on the way through.
  std::map<std::string, Fd> remote_listeners_;
  Fd socket_requests_;
};

// Answers one request of TakeSocket.
Status GiveSocket(int requests);

}  // namespace cordon::sandbox
