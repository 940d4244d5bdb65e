#include "egress/tunnel.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <utility>
#include <vector>

#include "cordon/base/fd.h"

namespace cordon::net {
namespace {

constexpr int kSpliceSize = 256 * 1024;
constexpr std::size_t kInspectedReadSize = std::size_t{32} << 10;
constexpr int kKeepAliveSeconds = 60;

bool HasFailed(Connection& connection) {
  int error = 0;
  socklen_t size = sizeof error;
  const int socket = connection.socket().native_handle();
  return ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) != 0 || error != 0;
}

ssize_t SpliceSome(int from, int to, std::size_t size) {
  return ::splice(from, nullptr, to, nullptr, size, SPLICE_F_NONBLOCK | SPLICE_F_MOVE);
}

Async<bool> Ready(Connection& connection, asio::socket_base::wait_type what) {
  const auto [error] = co_await connection.socket().async_wait(what, kAwait);
  co_return !error && connection.socket().is_open();
}

// Moves bytes through a pipe, so that they never enter this process. Nothing more is read until
// the pipe is empty, which bounds the memory that a slow reader can cost. True at a clean end.
Async<bool> SpliceToEnd(Connection& from, Connection& to) {
  const Result<Pipe> pipe = MakePipe();
  if (!pipe) co_return false;
  // Past the user's allowance the pipe stays small, which is only slower.
  ::fcntl(pipe->write.get(), F_SETPIPE_SZ, kSpliceSize);
  while (true) {
    const bool readable = co_await Ready(from, asio::socket_base::wait_read);
    if (!readable) co_return false;
    ssize_t left = SpliceSome(from.socket().native_handle(), pipe->write.get(), kSpliceSize);
    if (left == 0) co_return true;
    if (left < 0 && errno != EAGAIN) co_return false;
    while (left > 0) {
      const ssize_t sent = SpliceSome(pipe->read.get(), to.socket().native_handle(), left);
      if (sent > 0) {
        left -= sent;
        continue;
      }
      if (errno != EAGAIN) co_return false;
      const bool writable = co_await Ready(to, asio::socket_base::wait_write);
      if (!writable) co_return false;
    }
  }
}

}  // namespace

Tunnel::Tunnel(asio::io_context& io, std::shared_ptr<Connection> client,
               std::shared_ptr<Connection> server, const std::optional<Expectation>& expectation)
    : io_(io),
      client_(std::move(client)),
      server_(std::move(server)),
      server_may_start_(!expectation || expectation->may_be_nameless),
      downstream_ended_(io) {
  if (expectation) inspector_.emplace(*expectation);
  for (const auto& connection : {client_, server_}) {
    connection->ExpireNever();
    const int socket = connection->socket().native_handle();
    const int on = 1;
    ::fcntl(socket, F_SETFL, O_NONBLOCK);
    ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    ::setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    ::setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &kKeepAliveSeconds, sizeof kKeepAliveSeconds);
  }
}

Async<std::optional<std::string>> Tunnel::Run(std::string from_client, std::string from_server) {
  from_server_ = std::move(from_server);
  // In some protocols the server speaks first.
  if (server_may_start_) StartDownstream();
  bool open = true;
  if (inspector_) open = co_await Inspect(std::move(from_client));
  if (refusal_) co_return refusal_;
  if (open) co_await Carry(*client_, *server_);
  while (downstream_running_) {
    // Nothing reads the client any more, so nothing else would notice that it has gone for good.
    downstream_ended_.expires_after(std::chrono::seconds(kKeepAliveSeconds));
    co_await downstream_ended_.async_wait(kAwait);
    if (downstream_running_ && HasFailed(*client_)) Reset(*server_);
  }
  co_return std::nullopt;
}

Async<bool> Tunnel::Inspect(std::string bytes) {
  std::vector<char> buffer(kInspectedReadSize);
  while (true) {
    const Result<std::string> passed = bytes.empty() ? "" : inspector_->Feed(bytes);
    if (!passed) {
      refusal_ = passed.error().message;
      Reset(*server_);
      co_return false;
    }
    if (inspector_->passed()) StartDownstream();
    const Status sent = co_await server_->Write(*passed);
    if (!sent) co_return false;
    if (inspector_->finished()) co_return true;

    const Result<std::size_t> count = co_await client_->Read(buffer);
    if (!count) {
      Reset(*server_);
      co_return false;
    }
    if (*count == 0) {
      ::shutdown(server_->socket().native_handle(), SHUT_WR);
      co_return false;
    }
    bytes.assign(buffer.data(), *count);
  }
}

void Tunnel::StartDownstream() {
  if (std::exchange(downstream_started_, true)) return;
  downstream_running_ = true;
  Spawn(io_, Downstream(shared_from_this()));
}

Async<void> Tunnel::Downstream(std::shared_ptr<Tunnel> tunnel) {
  const Status sent = co_await tunnel->client_->Write(tunnel->from_server_);
  if (sent) co_await tunnel->Carry(*tunnel->server_, *tunnel->client_);
  tunnel->downstream_running_ = false;
  tunnel->downstream_ended_.cancel();
}

Async<void> Tunnel::Carry(Connection& from, Connection& to) {
  const bool clean = co_await SpliceToEnd(from, to);
  if (clean) {
    ::shutdown(to.socket().native_handle(), SHUT_WR);
    co_return;
  }
  // A server that stops reading may have said why, and the client should still get to read that.
  const bool server_may_have_more = &to == server_.get() && !from.HasEnded();
  // After a refusal the client is ended by the caller, once that is on record.
  if (server_may_have_more || refusal_) co_return;
  Reset(from);
  Reset(to);
}

void Reset(Connection& connection) {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(connection.socket().native_handle(), SOL_SOCKET, SO_LINGER, &at_once,
               sizeof at_once);
  connection.Abort({"the connection was reset"});
}

}  // namespace cordon::net
