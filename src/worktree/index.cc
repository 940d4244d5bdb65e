#include "index.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <span>

// As in base/sha256.cc: the newer interface spends milliseconds starting up.
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

constexpr std::size_t kStatSize = 40;
constexpr std::size_t kModeOffset = 24;
constexpr std::uint32_t kAssumeUnchanged = 0x8000;
constexpr std::uint32_t kExtended = 0x4000;
constexpr std::uint32_t kLengthMask = 0xfff;
constexpr int kStageShift = 12;
constexpr std::uint32_t kSkipWorktree = 0x4000;
constexpr std::uint32_t kIntentToAdd = 0x2000;

std::uint32_t BigEndian(std::string_view bytes) {
  std::uint32_t value = 0;
  for (const char byte : bytes) value = (value << 8) | static_cast<unsigned char>(byte);
  return value;
}

void AppendBigEndian(std::string& text, std::size_t value, int size) {
  while (size-- > 0) text += static_cast<char>(value >> (8 * size));
}

// Entries before version 4 end in one to eight NULs, which bring them to a multiple of eight.
std::size_t PaddingAfter(std::size_t size) {
  return 8 - (size % 8);
}

// Reading past the end yields nothing and is remembered, so that callers check once.
class IndexCursor {
 public:
  explicit IndexCursor(std::string_view text) : rest_(text) {}

  std::string_view Take(std::size_t size) {
    if (size > rest_.size()) overrun_ = true;
    const std::string_view taken = overrun_ ? "" : rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view TakeUntilNul() { return Take(rest_.find('\0')); }
  std::uint32_t Number(std::size_t size) { return BigEndian(Take(size)); }
  std::size_t Varint() {
    std::uint32_t byte = Number(1);
    std::size_t value = byte & 0x7f;
    while ((byte & 0x80) != 0 && value <= PATH_MAX) {
      byte = Number(1);
      value = ((value + 1) << 7) | (byte & 0x7f);
    }
    return value;
  }

  std::size_t left() const { return rest_.size(); }
  bool overrun() const { return overrun_; }

 private:
  std::string_view rest_;
  bool overrun_ = false;
};

Result<IndexEntry> ParseIndexEntry(IndexCursor& cursor, std::uint32_t format, std::size_t id_size,
                                   std::string_view previous) {
  const std::size_t start = cursor.left();
  IndexEntry entry{.stored = cursor.Take(kStatSize + id_size)};
  const std::uint32_t flags = cursor.Number(2);
  const std::uint32_t extended = (flags & kExtended) != 0 ? cursor.Number(2) : 0;
  if (format == 4) {
    const std::size_t dropped = cursor.Varint();
    if (dropped > previous.size()) return Fail("the index has a malformed path");
    entry.path = previous.substr(0, previous.size() - dropped);
  }
  entry.path += cursor.TakeUntilNul();
  cursor.Take(format == 4 ? 1 : PaddingAfter(start - cursor.left()));
  if (cursor.overrun()) return Fail("the index is cut short");
  if (entry.path.size() > PATH_MAX) return Fail("the index has a path that is too long");

  const auto* id = reinterpret_cast<const unsigned char*>(entry.stored.data() + kStatSize);
  entry.version = {BigEndian(entry.stored.substr(kModeOffset, 4)), Hex(std::span(id, id_size))};
  entry.stage = static_cast<int>(flags >> kStageShift) & 3;
  entry.assume_unchanged = (flags & kAssumeUnchanged) != 0;
  entry.skip_worktree = (extended & kSkipWorktree) != 0;
  entry.intent_to_add = (extended & kIntentToAdd) != 0;
  return entry;
}

std::string IndexChecksum(std::string_view text, std::size_t id_size) {
  std::string sum(id_size, '\0');
  auto* out = reinterpret_cast<unsigned char*>(sum.data());
  if (id_size == SHA_DIGEST_LENGTH) {
    SHA_CTX context;
    SHA1_Init(&context);
    SHA1_Update(&context, text.data(), text.size());
    SHA1_Final(out, &context);
  } else {
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, text.data(), text.size());
    SHA256_Final(out, &context);
  }
  return sum;
}

}  // namespace

std::uint32_t ModeOf(std::string_view text) {
  std::uint32_t mode = 0;
  std::from_chars(text.begin(), text.end(), mode, 8);
  return mode;
}

Result<Index> ParseIndex(std::string_view text, std::size_t id_size) {
  Index index;
  if (text.empty()) return index;
  IndexCursor cursor(text);
  const bool signed_well = cursor.Take(4) == "DIRC";
  const std::uint32_t format = cursor.Number(4);
  if (!signed_well || format < 2 || format > 4) return Fail("the index is in an unknown format");

  // Version 4 abbreviates paths, so the file's size does not bound theirs.
  const std::size_t most_path_bytes = std::min(kMaxIndexSize, (16 * text.size()) + (1 << 20));
  std::size_t path_bytes = 0;
  std::uint32_t count = cursor.Number(4);
  index.entries.reserve(std::min<std::size_t>(count, text.size() / (kStatSize + id_size)));
  for (; count > 0; --count) {
    const std::string_view previous =
        index.entries.empty() ? std::string_view() : index.entries.back().path;
    index.entries.push_back(CORDON_TRY(ParseIndexEntry(cursor, format, id_size, previous)));
    path_bytes += index.entries.back().path.size();
    if (path_bytes > most_path_bytes) return Fail("the index's paths are too long in all");
  }
  while (cursor.left() > id_size && !cursor.overrun()) {
    // An extension that a reader may skip has a name that starts with a capital.
    const std::string_view name = cursor.Take(4);
    if (name.front() < 'A' || name.front() > 'Z') index.partial = true;
    cursor.Take(cursor.Number(4));
  }
  if (cursor.overrun() || cursor.left() != id_size) return Fail("the index is cut short");
  return index;
}

std::string FormatIndex(const Index& index, std::size_t id_size) {
  std::string text = "DIRC";
  AppendBigEndian(text, 3, 4);
  AppendBigEndian(text, index.entries.size(), 4);
  for (const IndexEntry& entry : index.entries) {
    const std::size_t start = text.size();
    const std::uint32_t extended =
        (entry.skip_worktree ? kSkipWorktree : 0) | (entry.intent_to_add ? kIntentToAdd : 0);
    text += entry.stored;
    AppendBigEndian(text,
                    (entry.assume_unchanged ? kAssumeUnchanged : 0) |
                        (extended != 0 ? kExtended : 0) | (entry.stage << kStageShift) |
                        std::min<std::size_t>(entry.path.size(), kLengthMask),
                    2);
    if (extended != 0) AppendBigEndian(text, extended, 2);
    text += entry.path;
    text.append(PaddingAfter(text.size() - start), '\0');
  }
  return text + IndexChecksum(text, id_size);
}

bool SameContent(const Index& a, const Index& b) {
  return std::ranges::equal(a.entries, b.entries, [](const IndexEntry& x, const IndexEntry& y) {
    return x.path == y.path && x.stage == y.stage && x.version == y.version &&
           x.intent_to_add == y.intent_to_add;
  });
}

}  // namespace cordon::worktree
