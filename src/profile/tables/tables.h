#pragma once

#include "cordon/profile/profile.h"
#include "table.h"

// Each of these is given the document's top level, and reads the tables named beside it.
namespace cordon::profile {

void ReadHarness(Table& top, Profile& profile);   // [harness]
void ReadWorktree(Table& top, Profile& profile);  // [worktree]
void ReadHost(Table& top, Profile& profile);      // [filesystem], [env]
void ReadNetwork(Table& top, Profile& profile);   // [network]
void ReadGateway(Table& top, Profile& profile);   // [gateway], [[price]]
void ReadControls(Table& top, Profile& profile);  // [limits], [ask], [containment]
void ReadPolicy(Table& top, Profile& profile);    // [policy], [[rule]]
void ReadEngines(Table& top, Profile& profile);   // [[engine]]

void ReadTerminal(Table& table, Harness& harness);  // given [harness.terminal] itself

// A list of texts, or one alone.
void ReadWords(Table& table, std::string_view key, std::vector<std::string>& out);

}  // namespace cordon::profile
