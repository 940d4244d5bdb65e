#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cordon/base/json.h"
#include "mcp/outbox.h"

// MCP over standard streams, for a server that has only tools.
namespace cordon::crew {

class ToolBox {
 public:
  // An error is the tool's own, which the model is shown.
  using Reply = std::function<void(const Result<Json>&)>;

  virtual ~ToolBox() = default;

  virtual std::string Instructions() const = 0;
  // As `tools/list` gives them.
  virtual Json List() const = 0;
  // The tool is a listed one. `reply` is called once, now or later, unless the call is cancelled.
  virtual void Call(std::string_view tool, const Json& arguments, const Json& id, Reply reply) = 0;
  virtual void Cancel(const Json& id) = 0;
};

class McpConnection {
 public:
  McpConnection(int input, Outbox& output, ToolBox& tools)
      : input_(input), output_(output), tools_(tools) {}

  // False once the client has closed either stream. Replies are still sent while they can be.
  bool open() const { return open_ && !output_.broken(); }

  // Reads once, and acts on every message that is then whole.
  void Read();

 private:
  using Sink = std::function<void(const Json&)>;

  void TakeLine();
  void Handle(const Json& message, const Sink& sink);
  void Answer(const Json& request, const Sink& sink);
  void Send(const Json& message);

  int input_;
  Outbox& output_;
  ToolBox& tools_;
  bool open_ = true;
  std::string line_;
  bool overlong_ = false;
};

}  // namespace cordon::crew
