#include "engines/command.h"

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "cordon/base/text.h"
#include "engines/process_group.h"

namespace cordon::net::engines {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

// Matches answers to questions. An answer that carries its question's id may come at any time. One
// with no id can be placed only by counting lines, which is believed only while the count is sure.
class Conversation : public std::enable_shared_from_this<Conversation> {
 public:
  Conversation(asio::io_context& io, Fd questions, Fd answers, Duration timeout)
      : io_(io),
        questions_(io, questions.Release()),
        answers_(io, answers.Release()),
        timeout_(timeout) {}

  void Ask(Json question, Answered done) {
    if (ended_) {
      asio::post(io_, [answer = *ended_, done = std::move(done)] { done(answer); });
      return;
    }
    const Id id = ++last_asked_;
    question["id"] = id;
    Waiting waiting{Dump(question) + "\n", std::move(done), asio::steady_timer(io_, timeout_)};
    waiting.timer.async_wait([self = shared_from_this(), id](error_code cancelled) {
      if (!cancelled) self->Settle(id, NoAnswerWithin(self->timeout_));
    });
    waiting_.emplace(id, std::move(waiting));
    SendNext();
  }

  void Listen() {
    asio::async_read_until(answers_, asio::dynamic_buffer(received_, kMaxAnswerBytes), '\n',
                           [self = shared_from_this()](error_code error, std::size_t size) {
                             self->Received(error, size);
                           });
  }

  void End(const Answer& answer) {
    if (ended_) return;
    ended_ = answer;
    questions_.close();
    answers_.close();
    for (auto& [id, waiting] : std::exchange(waiting_, {})) {
      asio::post(io_, [answer, done = std::move(waiting.done)] { done(answer); });
    }
  }

 private:
  using Id = std::int64_t;
  struct Waiting {
    std::string line;
    Answered done;
    asio::steady_timer timer;
  };

  void SendNext() {
    const auto next = waiting_.upper_bound(last_sent_);
    if (ended_ || writing_ || next == waiting_.end()) return;
    // The count must have a chance to come out even.
    if (counting_ && !unanswered_.empty()) return;
    last_sent_ = next->first;
    unanswered_.insert(last_sent_);
    sending_ = std::move(next->second.line);
    writing_ = true;
    asio::async_write(questions_, asio::buffer(sending_),
                      [self = shared_from_this()](error_code error, std::size_t) {
                        self->writing_ = false;
                        if (error) self->End(NoAnswer(Lapse::kUnreachable, error.message()));
                        self->SendNext();
                      });
  }

  void Received(error_code error, std::size_t size) {
    if (error == asio::error::not_found) {
      End(NoAnswer(Lapse::kUnintelligible, "it wrote a line that is too long"));
    } else if (error) {
      End(NoAnswer(Lapse::kUnreachable, "its program has ended"));
    }
    if (ended_) return;
    const std::string line = received_.substr(0, size);
    received_.erase(0, size);
    if (!Trim(line).empty()) Place(ParseJson(line).value_or(Json()));
    SendNext();
    if (!ended_) Listen();
  }

  void Place(const Json& reply) {
    if (const std::optional<Id> id = IntegerMember(reply, "id")) {
      counting_ = false;
      count_is_sure_ = false;
      if (unanswered_.erase(*id) != 0) Settle(*id, ReadAnswer(reply));
      return;
    }
    Answer answer = ReadAnswer(reply);
    // A line that is no answer may be a stray, with the real one still to come.
    const bool stray = !answer.opinion.failure.empty();
    if (stray || unanswered_.empty()) count_is_sure_ = false;
    if (count_is_sure_) {
      Count(std::move(answer));
      return;
    }
    if (unanswered_.empty()) return;
    if (!stray) {
      answer = NoAnswer(Lapse::kUnintelligible,
                        R"(its answer has no "id", and its lines can no longer be counted)");
    }
    Settle(unanswered_.extract(unanswered_.begin()).value(), std::move(answer));
  }

  // Until there are as many answers as questions, one of the questions may have been skipped.
  void Count(Answer answer) {
    counting_ = true;
    counted_.push_back(std::move(answer));
    if (counted_.size() < unanswered_.size()) return;
    std::vector<Answer> answers = std::exchange(counted_, {});
    auto next = answers.begin();
    for (const Id id : std::exchange(unanswered_, {})) Settle(id, std::move(*next++));
  }

  void Settle(Id id, Answer answer) {
    if (const auto settled = waiting_.extract(id)) settled.mapped().done(std::move(answer));
  }

  asio::io_context& io_;
  asio::posix::stream_descriptor questions_;
  asio::posix::stream_descriptor answers_;
  Duration timeout_;

  std::map<Id, Waiting> waiting_;
  std::set<Id> unanswered_;  // sent, whether or not anyone still waits
  std::vector<Answer> counted_;
  Id last_asked_ = 0;
  Id last_sent_ = 0;
  bool writing_ = false;
  bool counting_ = false;
  bool count_is_sure_ = true;
  std::string sending_;
  std::string received_;
  std::optional<Answer> ended_;  // what every question gets from then on
};

class CommandEngine : public Engine {
 public:
  CommandEngine(ProcessGroup processes, Fd input, std::shared_ptr<Conversation> conversation)
      : processes_(std::move(processes)),
        input_(std::move(input)),
        conversation_(std::move(conversation)) {}
  ~CommandEngine() override {
    conversation_->End(NoAnswer(Lapse::kUnreachable, "the run is over"));
  }

  void Ask(const policy::Event& event, const policy::State& state, Answered done) override {
    conversation_->Ask(Question(event, state), std::move(done));
  }

 private:
  ProcessGroup processes_;
  Fd input_;  // the program's end, held so that writing never raises SIGPIPE
  std::shared_ptr<Conversation> conversation_;
};

}  // namespace

Result<std::unique_ptr<Engine>> StartCommand(asio::io_context& io, const Invocation& invocation,
                                             Duration timeout) {
  Pipe questions = CORDON_TRY(MakePipe());
  Pipe answers = CORDON_TRY(MakePipe());
  ProcessGroup processes =
      CORDON_TRY(ProcessGroup::Start(invocation, questions.read.get(), answers.write.get()));
  auto conversation = std::make_shared<Conversation>(io, std::move(questions.write),
                                                     std::move(answers.read), timeout);
  conversation->Listen();
  return std::make_unique<CommandEngine>(std::move(processes), std::move(questions.read),
                                         std::move(conversation));
}

}  // namespace cordon::net::engines
