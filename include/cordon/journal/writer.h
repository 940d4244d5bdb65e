#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"

namespace cordon::journal {

// The one place that records. A journal has one writer at a time.
class Writer {
 public:
  // Each of `secrets` is replaced wherever it appears in a record. Makes the run's directory if
  // Begin has not.
  static Result<Writer> Create(const Run& run, std::vector<std::string> secrets = {});
  // Carries on after the last whole record, whatever became of the previous writer.
  static Result<Writer> Resume(const Run& run, std::vector<std::string> secrets = {});

  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;
  ~Writer();

  // Writes without syncing. After a failure the journal holds no part of the record, and there
  // is still room on the disk to seal it.
  Result<Seq> Append(const Record& record);

  // Makes durable all that was appended before the call. May run on another thread, beside Append.
  Status Sync();

  // Appends run_ended with totals and a signature, syncs, and returns that record. If the journal
  // is already sealed, returns the record that sealed it.
  Result<Json> Seal(const Ending& ending, const StateDirectory& state);

  // For a journal that may never be sealed, as a guard's: signs its present end, in a file beside
  // it. Call after Sync. Fails if the journal no longer holds what was last signed.
  Status Checkpoint(const StateDirectory& state);

  bool sealed() const;
  std::uint64_t size() const;

 private:
  struct File;
  explicit Writer(std::unique_ptr<File> file);

  std::unique_ptr<File> file_;
};

}  // namespace cordon::journal
