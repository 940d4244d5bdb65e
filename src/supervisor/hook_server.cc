#include "hook_server.h"

#include <cstdint>
#include <utility>

#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "cordon/base/channel.h"
#include "cordon/base/units.h"

namespace cordon::supervisor {

namespace asio = boost::asio;
using boost::system::error_code;
using UnixStream = asio::local::stream_protocol;

// Connections live in the loop's handlers, and so can outlive the server.
struct HookServer::Shared {
  UnixStream::acceptor acceptor;
  Handler handler;
  Overrun overrun;
  std::size_t connections = 0;
  std::size_t bytes = 0;
  bool accepting = false;
};

class HookServer::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(std::shared_ptr<Shared> shared, UnixStream::socket socket)
      : shared_(std::move(shared)), socket_(std::move(socket)), timer_(socket_.get_executor()) {
    ++shared_->connections;
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    --shared_->connections;
    shared_->bytes -= charged_;
    AcceptNext(shared_);
  }

  void Start() {
    CloseAfterPatience();
    asio::async_read(socket_, asio::buffer(&length_, sizeof length_),
                     Then(&Connection::ReadRequest));
  }

 private:
  // A completion handler that goes on to `next`, or closes the connection after an error.
  std::function<void(error_code, std::size_t)> Then(void (Connection::*next)()) {
    return [self = shared_from_this(), next](error_code error, std::size_t) {
      (self.get()->*(error ? &Connection::Close : next))();
    };
  }

  void After(std::chrono::seconds delay, void (Connection::*next)()) {
    timer_.expires_after(delay);
    timer_.async_wait([self = shared_from_this(), next](error_code cancelled) {
      if (!cancelled) (self.get()->*next)();
    });
  }

  void CloseAfterPatience() { After(kHookPatience, &Connection::Close); }

  void ReadRequest() {
    if (length_ > kMaxHookRequest || shared_->bytes + length_ > kMaxHookBytesInFlight) {
      shared_->overrun(fmt::format("the worker sent more than {} in one hook call, or {} at once",
                                   FormatSize(kMaxHookPayload), FormatSize(kMaxHookBytesInFlight)));
      Close();
      return;
    }
    shared_->bytes += charged_ = length_;
    buffer_.resize(length_);
    asio::async_read(socket_, asio::buffer(buffer_), Then(&Connection::Handle));
  }

  void Handle() {
    const std::string request = std::move(buffer_);
    Withdraw withdraw = shared_->handler(
        DecodeRequest(request),
        [self = shared_from_this()](const harness::HookReply& reply) { self->Send(reply); });
    if (answered_) return;
    withdraw_ = std::move(withdraw);
    After(kHookHeartbeat, &Connection::Beat);
    // A client sends nothing more, so this read ends only when it has gone or is out of order.
    asio::async_read(socket_, asio::buffer(&length_, 1), Then(&Connection::Close));
  }

  void Beat() {
    if (answered_) return;
    constexpr std::uint32_t kEmptyFrame = 0;
    ::send(socket_.native_handle(), &kEmptyFrame, sizeof kEmptyFrame, MSG_DONTWAIT | MSG_NOSIGNAL);
    After(kHookHeartbeat, &Connection::Beat);
  }

  void Send(const harness::HookReply& reply) {
    answered_ = true;
    withdraw_ = nullptr;
    if (!socket_.is_open()) return;
    buffer_ = Frame(EncodeReply(reply));
    CloseAfterPatience();
    asio::async_write(socket_, asio::buffer(buffer_), Then(&Connection::Close));
  }

  void Close() {
    error_code ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value): the same error again
    timer_.cancel();
    answered_ = true;
    if (const Withdraw withdraw = std::exchange(withdraw_, nullptr)) withdraw();
  }

  std::shared_ptr<Shared> shared_;
  UnixStream::socket socket_;
  asio::steady_timer timer_;
  std::uint32_t length_ = 0;
  std::size_t charged_ = 0;
  std::string buffer_;
  Withdraw withdraw_;
  bool answered_ = false;
};

HookServer::HookServer(asio::io_context& io, Fd listener, Handler handler, Overrun overrun)
    : shared_(std::make_shared<Shared>(
          Shared{UnixStream::acceptor(io, UnixStream(), listener.Release()), std::move(handler),
                 std::move(overrun)})) {
  AcceptNext(shared_);
}

HookServer::~HookServer() {
  shared_->acceptor.close();
}

void HookServer::AcceptNext(const std::shared_ptr<Shared>& shared) {
  if (shared->accepting || shared->connections >= kMaxHookConnections ||
      !shared->acceptor.is_open()) {
    return;
  }
  shared->accepting = true;
  shared->acceptor.async_accept([shared](error_code error, UnixStream::socket socket) {
    if (error == asio::error::operation_aborted) return;
    if (error) {
      shared->overrun("cannot accept a hook call: " + error.message());
      return;
    }
    std::make_shared<Connection>(shared, std::move(socket))->Start();
    shared->accepting = false;
    AcceptNext(shared);
  });
}

}  // namespace cordon::supervisor
