#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <boost/asio/io_context.hpp>

#include "cordon/journal/writer.h"
#include "ledger.h"

namespace cordon::supervisor {

// A live run's ledger. It syncs on a thread of its own, so the event loop never waits for the disk,
// and decisions that arrive during one sync share the next.
class Recorder final : public Ledger {
 public:
  struct Listener {
    std::function<void(journal::Seq, const journal::Record&)> appended;
    // The run cannot be recorded any further, and must stop.
    std::function<void(journal::Cause)> exhausted;
  };

  Recorder(boost::asio::io_context& io, journal::Writer& writer, std::uint64_t size_limit,
           Listener listener);

  Status Update(const std::function<Status(Memory&)>& step) override { return step(memory_); }
  Result<journal::Seq> Append(const journal::Record& record) override;
  void WhenDurable(std::function<void(const Status&)> done) override;

 private:
  using Waiters = std::vector<std::function<void(const Status&)>>;

  void SyncUntil(const std::stop_token& stop);
  void Release(const Waiters& waiters, const Status& synced);
  void Break(const Error& error);

  boost::asio::io_context& io_;
  journal::Writer& writer_;
  std::uint64_t size_limit_;
  Listener listener_;
  Memory memory_;
  // After a failed sync the kernel drops the dirty pages, so a later success would prove nothing.
  std::optional<Error> broken_;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  Waiters waiting_;      // guarded by mutex_
  std::jthread syncer_;  // started on first use: a short command never pays for it
};

}  // namespace cordon::supervisor
