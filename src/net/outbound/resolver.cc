#include "outbound/resolver.h"

#include <ares.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <span>

#include <boost/asio/ip/tcp.hpp>

#include "cordon/base/fd.h"

namespace cordon::net {
namespace {

// One c-ares query, whose every wake-up shows as input on one epoll set.
class NameQuery {
 public:
  NameQuery(std::string host, int events) : host_(std::move(host)), events_(events) {}

  Status Start() {
    timer_.Reset(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
    if (!timer_) return FailErrno("cannot resolve {}", host_);
    Watch(this, timer_.get(), 1, 0);

    ares_options options{};
    options.sock_state_cb = &Watch;
    options.sock_state_cb_data = this;
    ares_channel channel = nullptr;
    const int status = ::ares_init_options(&channel, &options, ARES_OPT_SOCK_STATE_CB);
    if (status != ARES_SUCCESS) return Refusal(status);
    channel_.reset(channel);

    const ares_addrinfo_hints hints{.ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    ::ares_getaddrinfo(channel, host_.c_str(), nullptr, &hints, &Finish, this);
    ArmTimer();
    return {};
  }

  void Advance() {
    std::array<epoll_event, 8> ready{};
    const int count = ::epoll_wait(events_, ready.data(), ready.size(), 0);
    for (const epoll_event& event : std::span(ready).first(std::max(count, 0))) {
      const int socket = event.data.fd == timer_.get() ? ARES_SOCKET_BAD : event.data.fd;
      ::ares_process_fd(channel_.get(), (event.events & ~EPOLLOUT) != 0 ? socket : ARES_SOCKET_BAD,
                        (event.events & EPOLLOUT) != 0 ? socket : ARES_SOCKET_BAD);
    }
    ArmTimer();
  }

  const std::optional<Result<Addresses>>& answer() const { return answer_; }

 private:
  static void Watch(void* self, int socket, int readable, int writable) {
    const int events = static_cast<NameQuery*>(self)->events_;
    epoll_event event{.events = (readable ? EPOLLIN : 0U) | (writable ? EPOLLOUT : 0U),
                      .data = {.fd = socket}};
    ::epoll_ctl(events, EPOLL_CTL_DEL, socket, nullptr);
    if (event.events != 0) ::epoll_ctl(events, EPOLL_CTL_ADD, socket, &event);
  }

  static void Finish(void* self, int status, int /*timeouts*/, ares_addrinfo* found) {
    auto& query = *static_cast<NameQuery*>(self);
    Addresses addresses;
    for (auto* node = found ? found->nodes : nullptr; node != nullptr; node = node->ai_next) {
      asio::ip::tcp::endpoint endpoint;
      std::memcpy(endpoint.data(), node->ai_addr, node->ai_addrlen);
      addresses.push_back(endpoint.address());
    }
    if (found != nullptr) ::ares_freeaddrinfo(found);
    if (addresses.empty()) {
      query.answer_.emplace(query.Refusal(status == ARES_SUCCESS ? ARES_ENODATA : status));
    } else {
      query.answer_.emplace(std::move(addresses));
    }
  }

  void ArmTimer() {
    timeval wait{};
    if (::ares_timeout(channel_.get(), nullptr, &wait) == nullptr) return;
    // A time of zero would disarm the timer.
    const itimerspec when{.it_value = {wait.tv_sec, wait.tv_usec * 1000 + 1}};
    ::timerfd_settime(timer_.get(), 0, &when, nullptr);
  }

  Failure Refusal(int status) const {
    return Fail("cannot resolve {}: {}", host_, ::ares_strerror(status));
  }

  std::string host_;
  int events_;
  Fd timer_;
  std::optional<Result<Addresses>> answer_;
  // Last, because destroying a channel runs its callbacks.
  std::unique_ptr<ares_channeldata, decltype(&::ares_destroy)> channel_{nullptr, &::ares_destroy};
};

}  // namespace

Async<Result<Addresses>> Resolver::Resolve(std::string host) {
  boost::system::error_code not_literal;
  const auto literal = asio::ip::make_address(host, not_literal);
  if (!not_literal) co_return Addresses(1, literal);

  if (!events_.is_open()) {
    const int events = ::epoll_create1(EPOLL_CLOEXEC);
    if (events < 0) co_return FailErrno("cannot resolve {}", host);
    events_.assign(events);
  }
  NameQuery query(host, events_.native_handle());
  if (const Status started = query.Start(); !started) co_return Failure(started.error());
  while (!query.answer()) {
    const auto [cancelled] =
        co_await events_.async_wait(asio::posix::descriptor_base::wait_read, kAwait);
    if (cancelled) co_return Fail("gave up resolving {}", host);
    query.Advance();
  }
  co_return *query.answer();
}

void Resolver::Cancel() {
  if (events_.is_open()) events_.cancel();
}

}  // namespace cordon::net
