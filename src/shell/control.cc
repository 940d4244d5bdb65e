#include <algorithm>
#include <utility>

#include "interpreter.h"
#include "parser.h"

namespace cordon::shell {
namespace {

constexpr std::size_t kMaxUnrolled = 64;

}  // namespace

void Interpreter::RunLine(std::string_view line) {
  RunDeferred(RunScript(Field(line), State()).Either());
}

Outcome Interpreter::RunScript(const Field& script, const State& state) {
  if (!script.literal()) findings_.AddUnknown("the commands in '{}'", script.text());
  Outcome outcome(state);
  const Budget::Level level(budget_);
  if (!level || !budget_.Spend(script.text().size())) return outcome;
  Parser parser(script.text(), budget_);
  while (const std::optional<Node> statement = parser.NextStatement()) {
    outcome = Run(*statement, outcome.Either());
    if (!budget_.status()) break;
  }
  if (const auto& error = parser.error()) {
    findings_.AddUnknown("what does not parse as bash, at '{}'",
                         error->empty() ? script.text() : *error);
  }
  return outcome;
}

// Traps run at any later time, and a function that the line only defines may be called by the next.
void Interpreter::RunDeferred(const State& at_end) {
  for (bool more = true; more && budget_.Spend(functions_.size());) {
    more = false;
    for (const Trap& trap : std::exchange(traps_, {})) {
      State state = Merge(trap.at_definition, at_end);
      RunScript(trap.script, exits_ ? Merge(state, *exits_) : state);
      more = true;
    }
    for (auto& [name, function] : functions_) {
      if (function.called) continue;
      State state = Merge(function.at_definition, at_end);
      state.ForgetVariables();
      const Field anything = Field::Unknown("$@", true);
      CallFunction(function, {&anything, 1}, state);
      more = true;
    }
  }
}

Outcome Interpreter::Run(const Node& node, const State& state) {
  Streams streams;
  return Run(node, state, streams);
}

Outcome Interpreter::Run(const Node& node, State state, Streams& streams) {
  if (!budget_.Spend(kObjectCost + state.places().size())) return Outcome(state);
  Outcome outcome(state);
  if (node.kind == Node::Kind::kSimple) {
    outcome = RunSimple(node, std::move(state), streams);
  } else if (const Budget::Level level(budget_); level) {
    const bool may_fail = ApplyRedirects(node, state, streams);
    outcome = RunCompound(node, state);
    if (may_fail) outcome.failure = Merge(outcome.failure, state);
  }
  if (node.negated) std::swap(outcome.success, outcome.failure);
  return outcome;
}

Outcome Interpreter::RunCompound(const Node& node, State state) {
  switch (node.kind) {
    case Node::Kind::kSimple:
    case Node::Kind::kExpression:
      for (const Word& word : node.words) {
        const Field operand = ExpandWhole(word, state);
        CheckSubscripts(operand.Lead());
      }
      break;
    case Node::Kind::kSequence:
    case Node::Kind::kAndOr:
      return RunAndOr(node, state);
    case Node::Kind::kPipeline:
      return RunPipeline(node, state);
    case Node::Kind::kSubshell:
      Run(node.children.front(), state);
      break;
    case Node::Kind::kIf:
      return RunIf(node, std::move(state));
    case Node::Kind::kWhile:
      return Outcome(Repeat(std::move(state), [&](const State& before) {
        const Outcome tested = Run(node.children.front(), before);
        return Merge(tested.failure, Run(node.children.back(), tested.success).Either());
      }));
    case Node::Kind::kFor:
      return RunFor(node, std::move(state));
    case Node::Kind::kCase:
      return RunCase(node, state);
    case Node::Kind::kFunction: {
      const auto [first, last] = functions_.equal_range(node.name);
      budget_.Spend(std::distance(first, last));
      if (std::none_of(first, last, [&](auto& entry) { return entry.second.body == node.body; })) {
        functions_.emplace(node.name, Function{node.body, state});
      }
    }
  }
  return Outcome(state);
}

Outcome Interpreter::RunAndOr(const Node& node, const State& state) {
  Outcome outcome(state);
  for (const Node& child : node.children) {
    if (child.condition == Node::Condition::kAlways) {
      outcome = Run(child, outcome.Either());
    } else if (child.condition == Node::Condition::kOnSuccess) {
      const Outcome next = Run(child, outcome.success);
      outcome = {next.success, Merge(outcome.failure, next.failure)};
    } else {
      const Outcome next = Run(child, outcome.failure);
      outcome = {Merge(outcome.success, next.success), next.failure};
    }
  }
  return outcome;
}

Outcome Interpreter::RunPipeline(const Node& node, const State& state) {
  Streams streams{.captured = true};
  Outcome last(state);
  for (const Node& child : node.children) {
    streams.input = std::exchange(streams.output, std::nullopt);
    last = Run(child, state, streams);
  }
  // zsh, and bash with `lastpipe`, run the last command in the shell itself.
  return Outcome(Merge(state, last.Either()));
}

Outcome Interpreter::RunIf(const Node& node, State state) {
  std::optional<Outcome> taken;
  std::size_t at = 0;
  for (; at + 1 < node.children.size(); at += 2) {
    const Outcome tested = Run(node.children[at], state);
    const Outcome branch = Run(node.children[at + 1], tested.success);
    taken = taken ? Merge(*taken, branch) : branch;
    state = tested.failure;
  }
  return Merge(*taken, at < node.children.size() ? Run(node.children[at], state) : Outcome(state));
}

// Any branch may be skipped, and with ";&" any may follow another.
Outcome Interpreter::RunCase(const Node& node, const State& state) {
  State merged = state;
  for (const Node& child : node.children) merged = Merge(merged, Run(child, merged).Either());
  return Outcome(merged);
}

// Jumps stay on record for the outer loops and functions too: `break 2` and `return` end there.
template <typename Body>
State Interpreter::CatchJumps(Body body) {
  const std::optional<State> outer = std::exchange(jumps_, std::nullopt);
  ++catchers_;
  State after = body();
  --catchers_;
  if (jumps_) after = Merge(after, *jumps_);
  if (outer) jumps_ = jumps_ ? Merge(*outer, *jumps_) : outer;
  if (catchers_ == 0) jumps_.reset();
  return after;
}

// Runs a loop's body until the state before it covers the state after it. This ends because each
// pass that changes anything knows less than the one before.
template <typename Pass>
State Interpreter::Repeat(State state, Pass pass) {
  const std::size_t listed = findings_.command_count();
  const bool left = std::exchange(state.left, false);
  ++loops_;
  for (int passes = 1; budget_.status(); ++passes) {
    findings_.DropCommandsAfter(listed);
    const std::size_t disturbances = disturbed_.size();
    const State after = CatchJumps([&] { return pass(state); });
    if (state.Subsumes(after) && disturbances == disturbed_.size()) break;
    const std::size_t places = state.places().size();
    state = Merge(state, after);
    if (passes >= 3 && state.places().size() > places) {
      state.SetPlaces({state.places().front(), {.directory = {}}});
    }
  }
  --loops_;
  state.left = left;
  return state;
}

Outcome Interpreter::RunFor(const Node& node, State state) {
  std::vector<Field> items;
  for (const Word& word : node.words) Expand(word, state, items);
  if (items.empty() || items.size() > kMaxUnrolled || !budget_.Ample()) {
    items = {Field::Unknown("", true)};
  }
  // Jumps are caught around the whole loop too, since after a `break` the later items never run.
  return Outcome(CatchJumps([&] {
    for (const Field& item : items) state = RunForItem(node, item, state);
    return state;
  }));
}

State Interpreter::RunForItem(const Node& node, const Field& item, const State& state) {
  const auto pass = [&](State before) {
    SetVariable(node.name, item, before);
    return Run(node.children.front(), before).Either();
  };
  if (!item.literal()) return Repeat(state, pass);
  ++loops_;
  State after = CatchJumps([&] { return pass(state); });
  --loops_;
  return after;
}

Outcome Interpreter::CallFunction(Function& function, Fields arguments, State state) {
  function.called = true;
  const auto callers_arguments = state.arguments;
  state.SetArguments(arguments);
  const std::size_t outer_locals = locals_.size();
  const int outer_loops = std::exchange(loops_, 0);
  const std::optional<State> outer_jumps = jumps_;
  function.running = true;
  ++calls_;
  state = CatchJumps([&] { return Run(*function.body, state).Either(); });
  --calls_;
  function.running = false;
  jumps_ = outer_jumps;
  loops_ = outer_loops;
  for (; locals_.size() > outer_locals; locals_.pop_back()) state.Forget(locals_.back());
  state.arguments = callers_arguments;
  return Outcome(state);
}

}  // namespace cordon::shell
