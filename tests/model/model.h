#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "model/script.h"
#include "model/server.h"
#include "model/wire.h"

namespace cordon::test::model {

// A model endpoint on loopback that follows a script, in whichever protocol it is asked.
class ScriptedModel {
 public:
  // Runs before a reply is sent, on the connection's thread, so it can hold the reply back.
  using Observer = std::function<void(const Request&, const Cue&)>;

  void Follow(Script script, Observer observer = {});

  // "http://127.0.0.1:<port>", with no path.
  std::string url() const;

  std::vector<Request> requests() const;
  // Whether the text, as JSON spells it, was in any request.
  bool Saw(std::string_view text) const;

 private:
  Response Answer(const Request& request);

  mutable std::mutex mutex_;
  Script script_;
  Observer observer_;
  std::vector<Request> requests_;
  Server server_{[this](const Request& request) { return Answer(request); }};
};

}  // namespace cordon::test::model
