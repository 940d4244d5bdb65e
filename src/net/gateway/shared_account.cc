#include "gateway/shared_account.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>
#include <vector>

namespace cordon::net {
namespace {

using Entry = SharedAccount::Entry;

// So that no entry crosses a sector, and a crash leaves each as it was before or after a write.
static_assert(512 % sizeof(Entry) == 0);

constexpr std::size_t kMaxSeats = 4096;
constexpr int kMaxRereads = 20;

off_t OffsetOf(std::size_t seat) {
  return static_cast<off_t>(seat * sizeof(Entry));
}

// Zero for an entry of zeros, which is how a hole in the file reads.
std::uint64_t CheckOf(const Entry& entry) {
  std::uint64_t check = 0;
  for (const std::uint64_t word :
       {static_cast<std::uint64_t>(entry.day), std::bit_cast<std::uint64_t>(entry.charged),
        std::bit_cast<std::uint64_t>(entry.reserved)}) {
    check = std::rotl((check ^ word) * 0x9e3779b97f4a7c15, 29);
  }
  return check;
}

bool IsWhole(const Entry& entry) {
  return entry.check == CheckOf(entry) && entry.charged >= 0 && entry.reserved >= 0;
}

std::int64_t DayOf(const SharedBudget& budget, Time now) {
  return budget.daily ? std::chrono::floor<std::chrono::days>(now).time_since_epoch().count() : 0;
}

// What a dead run's reservation costs today. It may have lived past midnight, and nobody saw it
// die.
double LeftBehind(const Entry& entry, std::int64_t today) {
  return entry.day >= today - 1 ? entry.reserved : 0;
}

// The lock belongs to the open file, so the kernel drops it when its holder dies.
int LockSeat(int ledger, int command, std::size_t seat, struct flock& lock) {
  lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = OffsetOf(seat), .l_len = 1};
  return ::fcntl(ledger, command, &lock);
}

Result<bool> IsSeatHeld(const SharedBudget& budget, int ledger, std::size_t seat) {
  struct flock lock{};
  if (LockSeat(ledger, F_OFD_GETLK, seat, lock) != 0) {
    return FailErrno("cannot test a lock on {}", budget.ledger);
  }
  return lock.l_type != F_UNLCK;
}

Result<std::vector<Entry>> ReadEntries(const SharedBudget& budget, int ledger) {
  // Most file systems let a read see half of a write, so it takes several to prove damage.
  for (int attempt = 0; attempt < kMaxRereads; ++attempt) {
    const off_t size = ::lseek(ledger, 0, SEEK_END);
    if (size < 0) return FailErrno("cannot read {}", budget.ledger);
    if (size > OffsetOf(kMaxSeats)) break;
    std::vector<Entry> entries(static_cast<std::size_t>(size) / sizeof(Entry));
    const ssize_t got = ::pread(ledger, entries.data(), entries.size() * sizeof(Entry), 0);
    if (got < 0) return FailErrno("cannot read {}", budget.ledger);
    if (got == size && std::ranges::all_of(entries, IsWhole)) return entries;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return Fail("the ledger of {} is damaged; remove {} to count from zero", budget.name,
              budget.ledger);
}

}  // namespace

Result<Fd> OpenSharedLedger(const SharedBudget& budget) {
  const Path directory = budget.ledger.parent_path();
  CORDON_TRY(MakeDirectories(directory));
  Fd ledger = CORDON_TRY(Open(budget.ledger, O_RDWR | O_CREAT, 0600));
  if (CORDON_TRY(ReadEntries(budget, ledger.get())).empty()) {
    const Fd parent = CORDON_TRY(Open(directory, O_RDONLY | O_DIRECTORY));
    if (::fsync(parent.get()) != 0) return FailErrno("cannot sync {}", directory);
  }
  return ledger;
}

Result<SharedSpend> SharedAccount::Survey(Time now) const {
  const int ledger = ledger_.get();
  const std::vector<Entry> entries = CORDON_TRY(ReadEntries(budget_, ledger));
  SharedSpend spend;
  for (std::size_t seat = 0; seat < entries.size(); ++seat) {
    const Entry& entry = entries[seat];
    if (entry.day >= DayOf(budget_, now)) spend.charged_usd += entry.charged;
    if (entry.reserved == 0) continue;

    bool open = seat == seat_ || CORDON_TRY(IsSeatHeld(budget_, ledger, seat));
    if (!open) {
      // Its run may have settled and left since the entries were read.
      Entry again;
      open = ::pread(ledger, &again, sizeof again, OffsetOf(seat)) < 0 || again != entry;
    }
    if (open) {
      spend.reserved_usd += entry.reserved;
    } else {
      spend.charged_usd += LeftBehind(entry, DayOf(budget_, now));
    }
  }
  return spend;
}

Status SharedAccount::Post(double charge, double reserved, Time now) {
  const std::int64_t today = DayOf(budget_, now);
  if (!seat_) {
    CORDON_TRY(TakeSeat());
    charge += LeftBehind(entry_, today);
  }
  if (today > entry_.day) entry_ = {.day = today};
  entry_.charged += charge;
  entry_.reserved = reserved;
  entry_.check = CheckOf(entry_);
  if (::pwrite(ledger_.get(), &entry_, sizeof entry_, OffsetOf(*seat_)) != sizeof entry_) {
    return FailErrno("cannot write {}", budget_.ledger);
  }
  // The kernel copies with plain stores, which a later read could otherwise overtake.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return {};
}

Status SharedAccount::Sync() const {
  if (::fdatasync(ledger_.get()) != 0) return FailErrno("cannot sync {}", budget_.ledger);
  return {};
}

// Seats are used again with their spend in them, so a ledger grows only with the runs alive at
// once.
Status SharedAccount::TakeSeat() {
  for (std::size_t seat = 0; seat < kMaxSeats; ++seat) {
    struct flock lock{};
    if (LockSeat(ledger_.get(), F_OFD_SETLK, seat, lock) != 0) {
      if (errno == EAGAIN || errno == EACCES) continue;
      return FailErrno("cannot lock {}", budget_.ledger);
    }
    const std::vector<Entry> entries = CORDON_TRY(ReadEntries(budget_, ledger_.get()));
    if (seat < entries.size()) entry_ = entries[seat];
    seat_ = seat;
    return {};
  }
  return Fail("more than {} runs are using {}", kMaxSeats, budget_.name);
}

}  // namespace cordon::net
