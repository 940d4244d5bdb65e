#pragma once

#include <csignal>

#include "launcher.h"

// The Landlock back end. With no namespaces there is no pid 1, and its place is taken by the
// warden: the worker's parent, which brokers some of its system calls and kills it in the end.
namespace cordon::sandbox::warden {

// Tells the warden to kill the worker. SIGKILL to the warden would leave that undone.
inline constexpr int kKillWorkerSignal = SIGPWR;

// A failure is also recorded in the checklist.
Status Spawn(const Plan& plan, Stdio stdio, Launched& launched);

}  // namespace cordon::sandbox::warden
