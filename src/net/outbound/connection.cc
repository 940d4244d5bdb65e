#include "outbound/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>

#include "cordon/base/units.h"

namespace cordon::net {
namespace {

using boost::system::error_code;

// How long an address that drops packets, as a broken IPv6 route does, holds up the next.
constexpr auto kPatiencePerAddress = std::chrono::seconds(3);

void Shut(asio::ip::tcp::socket& socket) {
  error_code ignored;
  std::ignore = socket.close(ignored);
}

// Asio's sockets are not close-on-exec.
error_code Reopen(asio::ip::tcp::socket& socket, const asio::ip::tcp& protocol) {
  Shut(socket);
  const int fd = ::socket(protocol.family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return {errno, boost::system::system_category()};
  socket.assign(protocol, fd);
  return {};
}

void SendAtOnce(asio::ip::tcp::socket& socket) {
  error_code ignored;
  std::ignore = socket.set_option(asio::ip::tcp::no_delay(true), ignored);
}

bool ExpectPeer(SSL* session, const std::string& host) {
  if (::X509_VERIFY_PARAM_set1_ip_asc(::SSL_get0_param(session), host.c_str()) == 1) return true;
  return SSL_set_tlsext_host_name(session, host.c_str()) == 1 &&
         ::SSL_set1_host(session, host.c_str()) == 1;
}

}  // namespace

struct Connection::Tls {
  Tls(asio::ip::tcp::socket& socket, const Trust& trust) : stream(socket, ::SSL_new(trust.get())) {}

  asio::ssl::stream<asio::ip::tcp::socket&> stream;
};

Connection::Connection(asio::io_context& io)
    : socket_(io), resolver_(io), deadline_(std::make_shared<asio::steady_timer>(io)) {}

Connection::~Connection() = default;

void Connection::Adopt(asio::ip::tcp::socket socket) {
  socket_ = std::move(socket);
  SendAtOnce(socket_);
}

Async<Status> Connection::Connect(std::string host, std::uint16_t port) {
  if (aborted_) co_return Failure(*aborted_);
  auto addresses = co_await resolver_.Resolve(std::move(host));
  if (!addresses) co_return Failure(aborted_.value_or(addresses.error()));
  co_return co_await Connect(*std::move(addresses), port);
}

Async<Status> Connection::Connect(Addresses addresses, std::uint16_t port) {
  error_code error = asio::error::host_not_found;
  for (const asio::ip::address& address : addresses) {
    if (aborted_) break;
    const asio::ip::tcp::endpoint endpoint(address, port);
    error = Reopen(socket_, endpoint.protocol());
    if (error) continue;

    const auto patience = std::make_shared<asio::steady_timer>(socket_.get_executor());
    if (&address != &addresses.back()) {
      patience->expires_after(kPatiencePerAddress);
      patience->async_wait([this, attempt = std::weak_ptr(patience)](error_code) {
        if (!attempt.expired()) Shut(socket_);
      });
    }
    std::tie(error) = co_await socket_.async_connect(endpoint, kAwait);
    if (error || !socket_.is_open()) continue;
    SendAtOnce(socket_);
    co_return Status();
  }
  co_return Fault(error, "cannot connect");
}

Async<Status> Connection::StartTls(Trust trust, std::string host) {
  tls_ = std::make_unique<Tls>(socket_, trust);
  SSL* session = tls_->stream.native_handle();
  if (!ExpectPeer(session, host)) co_return Fail("{} is not a name that TLS can verify", host);
  const auto [error] =
      co_await tls_->stream.async_handshake(asio::ssl::stream_base::client, kAwait);
  if (!error) co_return Status();
  if (const long verdict = ::SSL_get_verify_result(session); verdict != X509_V_OK) {
    co_return Fail(
        "the certificate of {} is not trusted: {}; if your own CA signed it, name that CA's PEM "
        "file in CORDON_CA_FILE",
        host, ::X509_verify_cert_error_string(verdict));
  }
  co_return Fault(error, "TLS handshake failed");
}

Async<Result<std::size_t>> Connection::Read(std::span<char> buffer) {
  const auto into = asio::buffer(buffer.data(), buffer.size());
  auto reading =
      tls_ ? tls_->stream.async_read_some(into, kAwait) : socket_.async_read_some(into, kAwait);
  const auto [error, size] = co_await std::move(reading);
  // Many servers close with no TLS alert. HTTP's own framing shows what was cut short.
  const bool closed = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
  if (aborted_ || (error && !closed)) co_return Fault(error, "cannot read");
  co_return size;
}

Async<Status> Connection::Write(std::string_view data) {
  while (!data.empty()) {
    const auto from = asio::buffer(data.data(), data.size());
    auto writing =
        tls_ ? tls_->stream.async_write_some(from, kAwait) : socket_.async_write_some(from, kAwait);
    const auto [error, size] = co_await std::move(writing);
    if (error) co_return Fault(error, "cannot write");
    data.remove_prefix(size);
  }
  co_return Status();
}

void Connection::Abort(Error reason) {
  if (!aborted_) aborted_ = std::move(reason);
  ExpireNever();
  resolver_.Cancel();
  Shut(socket_);
}

void Connection::ExpireAfter(Duration time) {
  deadline_->expires_after(time);
  deadline_->async_wait([this, time, weak = std::weak_ptr(deadline_)](error_code) {
    const auto deadline = weak.lock();
    if (!deadline || deadline->expiry() > std::chrono::steady_clock::now()) return;
    Abort({.message = fmt::format("no answer within {}", FormatDuration(time)), .code = ETIMEDOUT});
  });
}

void Connection::ExpireNever() {
  deadline_->expires_at(asio::steady_timer::time_point::max());
}

bool Connection::IsQuiet() {
  char byte = 0;
  return socket_.is_open() &&
         ::recv(socket_.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
}

bool Connection::HasEnded() {
  pollfd state{.fd = socket_.native_handle(), .events = POLLRDHUP};
  return !socket_.is_open() || ::poll(&state, 1, 0) > 0;
}

Failure Connection::Fault(const error_code& error, std::string_view doing) const {
  if (aborted_) return Failure(*aborted_);
  if (error.category() == boost::system::system_category()) return FailCode(error.value(), doing);
  return Fail("{}: {}", doing, error.message());
}

}  // namespace cordon::net
