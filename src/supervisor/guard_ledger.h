#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/asio/io_context.hpp>

#include "cordon/journal/state_directory.h"
#include "cordon/journal/writer.h"
#include "ledger.h"

namespace cordon::supervisor {

// The ledger of a harness session with no sandbox. Each hook call is a process of its own, so the
// memory lives in a file, whose lock also gives one process at a time the journal.
class GuardLedger final : public Ledger {
 public:
  GuardLedger(boost::asio::io_context& io, journal::StateDirectory state,
              std::vector<std::string> secrets)
      : io_(io), state_(std::move(state)), secrets_(std::move(secrets)) {}

  // Calls with the same `key` share a journal, which begins with what `opening` gives.
  void Select(std::string_view key, std::function<std::vector<journal::Record>()> opening);

  Status Update(const std::function<Status(Memory&)>& step) override;
  Result<journal::Seq> Append(const journal::Record& record) override;
  void WhenDurable(std::function<void(const Status&)> done) override;

  // Known after the first update.
  const std::string& run_id() const { return run_id_; }

  // Empty unless an earlier call has stopped the session.
  Result<std::string> WhyStopped() const;
  Status MarkStopped(std::string_view why) const;

 private:
  Path StopFile() const { return file_.native() + ".stopped"; }
  Result<Memory> Load(int file);
  Status Begin();
  Status Save(int file, const Memory& memory);

  boost::asio::io_context& io_;
  journal::StateDirectory state_;
  std::vector<std::string> secrets_;
  Path file_;
  std::function<std::vector<journal::Record>()> opening_;
  std::string run_id_;
  std::optional<journal::Writer> writer_;  // only while the lock is held
  bool appended_ = false;
};

}  // namespace cordon::supervisor
