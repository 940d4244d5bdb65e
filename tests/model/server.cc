#include "model/server.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <list>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "cordon/base/text.h"

namespace cordon::test::model {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;

Request ReadRequest(tcp::socket& socket, boost::beast::flat_buffer& buffer) {
  http::request_parser<http::string_body> parser;
  parser.body_limit(std::uint64_t{1} << 30);
  http::read(socket, buffer, parser);
  Request request{.target = std::string(parser.get().target()),
                  .body = std::move(parser.get().body())};
  for (const auto& field : parser.get()) {
    request.headers[AsciiLower(field.name_string())] = field.value();
  }
  return request;
}

void WriteResponse(tcp::socket& socket, const Response& response) {
  const auto send = [&](const std::string& text) { asio::write(socket, asio::buffer(text)); };
  const std::string status = fmt::format("HTTP/1.1 {} Scripted\r\n", response.status);
  if (response.events.empty()) {
    const std::string body = Dump(response.body);
    send(fmt::format(
        "{}Content-Type: application/json\r\nX-Should-Retry: false\r\nContent-Length: {}\r\n\r\n{}",
        status, body.size(), body));
    return;
  }
  send(status + "Content-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
  for (const std::string& event : response.events) {
    send(fmt::format("{:x}\r\n{}\r\n", event.size(), event));
  }
  send("0\r\n\r\n");
}

void Serve(tcp::socket& socket, const Server::Handler& handler) {
  boost::beast::flat_buffer buffer;
  try {
    socket.set_option(tcp::no_delay(true));
    while (true) WriteResponse(socket, handler(ReadRequest(socket, buffer)));
  } catch (const boost::system::system_error&) {
    ::shutdown(socket.native_handle(), SHUT_RDWR);
  }
}

}  // namespace

struct Server::Sockets {
  struct Connection {
    tcp::socket socket;
    std::jthread thread;
  };

  void AcceptUntilShutDown() {
    while (true) {
      boost::system::error_code error;
      tcp::socket socket = acceptor.accept(error);
      if (error) return;
      Connection& connection = connections.emplace_back(std::move(socket));
      connection.thread = std::jthread(Serve, std::ref(connection.socket), std::cref(handler));
    }
  }

  Handler handler;
  asio::io_context io;
  tcp::acceptor acceptor{io, {asio::ip::address_v4::loopback(), 0}};
  std::list<Connection> connections;
  std::jthread accepting;
};

Server::Server(Handler handler) : sockets_(std::make_unique<Sockets>()) {
  sockets_->handler = std::move(handler);
  ::fcntl(sockets_->acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  sockets_->accepting = std::jthread(&Sockets::AcceptUntilShutDown, sockets_.get());
}

// Shutting a socket down wakes the thread that is blocked on it, which closing would not.
Server::~Server() {
  ::shutdown(sockets_->acceptor.native_handle(), SHUT_RDWR);
  sockets_->accepting.join();
  for (auto& connection : sockets_->connections) {
    ::shutdown(connection.socket.native_handle(), SHUT_RDWR);
  }
}

std::uint16_t Server::port() const {
  return sockets_->acceptor.local_endpoint().port();
}

}  // namespace cordon::test::model
