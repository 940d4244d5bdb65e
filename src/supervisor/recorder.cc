#include "recorder.h"

#include <utility>

#include <boost/asio/post.hpp>

#include "cordon/base/units.h"

namespace cordon::supervisor {

Recorder::Recorder(boost::asio::io_context& io, journal::Writer& writer, std::uint64_t size_limit,
                   Listener listener)
    : io_(io), writer_(writer), size_limit_(size_limit), listener_(std::move(listener)) {}

Result<journal::Seq> Recorder::Append(const journal::Record& record) {
  const bool was_within_limit = writer_.size() <= size_limit_;
  Result<journal::Seq> seq = writer_.Append(record);
  if (!seq) {
    Break(seq.error());
    return seq;
  }
  if (listener_.appended) listener_.appended(*seq, record);
  if (was_within_limit && writer_.size() > size_limit_) {
    listener_.exhausted(journal::ControlFailed(
        "journal_limit",
        fmt::format("the journal grew past {}; raise [limits] journal", FormatSize(size_limit_))));
  }
  return seq;
}

void Recorder::WhenDurable(std::function<void(const Status&)> done) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(done));
  }
  if (!syncer_.joinable()) {
    syncer_ = std::jthread([this](const std::stop_token& stop) { SyncUntil(stop); });
  }
  wake_.notify_one();
}

void Recorder::SyncUntil(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    Waiters waiters = std::exchange(waiting_, {});
    lock.unlock();
    boost::asio::post(io_, [this, waiters = std::move(waiters), synced = writer_.Sync()] {
      Release(waiters, synced);
    });
    lock.lock();
  }
}

void Recorder::Release(const Waiters& waiters, const Status& synced) {
  if (!synced) Break(synced.error());
  const Status status = broken_ ? Failure(*broken_) : Status();
  for (const auto& done : waiters) done(status);
}

void Recorder::Break(const Error& error) {
  if (broken_) return;
  broken_ = error;
  listener_.exhausted(journal::ControlFailed("journal", error.message));
}

}  // namespace cordon::supervisor
