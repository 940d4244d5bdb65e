#pragma once

#include "cordon/journal/records.h"

// Who is acting, in the kernel's words and not their own.
namespace cordon::supervisor {

journal::Person Self();

// The process at the other end of a unix socket. `their_stdin` is the descriptor that it sent.
Result<journal::Person> Peer(int socket, int their_stdin);

}  // namespace cordon::supervisor
