#include "check/blob_id.h"

#include <unistd.h>

#include <array>

// As in base/sha256.cc: the newer interface spends milliseconds starting up.
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include "cordon/base/text.h"
#include "tree.h"

namespace cordon::worktree::check {
namespace {

// SHA-1 or SHA-256, by the size of its result.
class Digest {
 public:
  explicit Digest(std::size_t size) : size_(size) {
    is_short() ? SHA1_Init(&short_) : SHA256_Init(&long_);
  }

  void Add(std::string_view text) {
    is_short() ? SHA1_Update(&short_, text.data(), text.size())
               : SHA256_Update(&long_, text.data(), text.size());
  }

  Status AddFile(int fd, std::uint64_t size) {
    char block[64 * 1024];
    for (std::uint64_t done = 0; done < size;) {
      const ssize_t count = ::pread(fd, block, sizeof block, static_cast<off_t>(done));
      if (count < 0) return FailErrno("cannot read a working file");
      if (count == 0) break;
      Add({block, static_cast<std::size_t>(count)});
      done += count;
    }
    return {};
  }

  std::string Finish() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
    is_short() ? SHA1_Final(sum.data(), &short_) : SHA256_Final(sum.data(), &long_);
    return Hex(std::span(sum).first(size_));
  }

 private:
  bool is_short() const { return size_ == SHA_DIGEST_LENGTH; }

  std::size_t size_;
  SHA_CTX short_{};
  SHA256_CTX long_{};
};

Digest BeginBlob(std::uint64_t size, std::size_t id_size) {
  Digest digest(id_size);
  digest.Add(fmt::format("blob {}{}", size, '\0'));
  return digest;
}

}  // namespace

std::string BlobId(std::string_view content, std::size_t id_size) {
  Digest digest = BeginBlob(content.size(), id_size);
  digest.Add(content);
  return digest.Finish();
}

Result<std::string> BlobIdOfFile(int fd, std::size_t id_size) {
  const std::uint64_t size = StampOf(fd).size;
  Digest digest = BeginBlob(size, id_size);
  CORDON_TRY(digest.AddFile(fd, size));
  return digest.Finish();
}

Result<std::string> LfsPointerId(int fd, std::size_t id_size) {
  const std::uint64_t size = StampOf(fd).size;
  Digest digest(SHA256_DIGEST_LENGTH);
  CORDON_TRY(digest.AddFile(fd, size));
  return BlobId(fmt::format("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n",
                            digest.Finish(), size),
                id_size);
}

}  // namespace cordon::worktree::check
