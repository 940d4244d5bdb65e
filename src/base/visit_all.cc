#include "cordon/base/visit_all.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <future>
#include <iterator>
#include <mutex>
#include <thread>
#include <utility>

namespace cordon {
namespace {

// Several times what it takes to start a thread.
constexpr std::chrono::microseconds kTimeAlone{500};
// More would mostly wait for one another in the file system.
constexpr unsigned kMaxWalkers = 8;

class SharedWalk {
 public:
  using Clock = std::chrono::steady_clock;

  SharedWalk(std::vector<std::string> tops, const Visit& visit)
      : visit_(visit), pending_(std::move(tops)) {}

  // Returns whether the walk is over.
  bool WorkUntil(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    while (Clock::now() < deadline) {
      changed_.wait(lock, [this] { return !pending_.empty() || busy_ == 0; });
      if (pending_.empty()) return true;
      const std::string path = std::move(pending_.back());
      pending_.pop_back();
      ++busy_;
      lock.unlock();
      auto below = Attempt(path);
      lock.lock();
      --busy_;
      if (!below) outcome_ = Failure(below.error());
      if (outcome_) {
        std::ranges::move(*below, std::back_inserter(pending_));
      } else {
        pending_.clear();
      }
      changed_.notify_all();
    }
    return pending_.empty() && busy_ == 0;
  }

  Status outcome() const { return outcome_; }

 private:
  // The others would wait for ever on a visit that had been unwound.
  Result<std::vector<std::string>> Attempt(const std::string& path) const {
    try {
      return visit_(path);
    } catch (const std::exception& error) {
      return Fail("{}", error.what());
    }
  }

  const Visit& visit_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> pending_;
  int busy_ = 0;
  Status outcome_;
};

}  // namespace

Status VisitAll(std::vector<std::string> tops, const Visit& visit) {
  SharedWalk walk(std::move(tops), visit);
  if (walk.WorkUntil(SharedWalk::Clock::now() + kTimeAlone)) return walk.outcome();

  const auto work = [&] { walk.WorkUntil(SharedWalk::Clock::time_point::max()); };
  std::vector<std::future<void>> helpers;
  // With this policy, a thread that cannot be had is done without.
  for (auto more = std::min(std::thread::hardware_concurrency(), kMaxWalkers); more > 1; --more) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  helpers.clear();
  return walk.outcome();
}

}  // namespace cordon
