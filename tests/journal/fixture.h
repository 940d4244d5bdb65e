#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cordon/journal/reader.h"
#include "cordon/journal/verify.h"
#include "journal/sample.h"

namespace cordon::journal::sample {

using test::ErrorOf;
using test::Get;
using test::Put;
using testing::HasSubstr;
using testing::Not;

class JournalTest : public testing::Test {
 public:
  static std::vector<Json> RecordsOf(const journal::Run& run) {
    std::vector<Json> records;
    Must(ForEachRecord(run.journal(), [&](const Json& record) {
      records.push_back(record);
      return Status();
    }));
    return records;
  }

  Verification Check(const journal::Run& run) const { return Must(VerifyOwn(run, state)); }

  test::TempDirectory scratch;
  StateDirectory state = StateAt(scratch / "state");
};

}  // namespace cordon::journal::sample
