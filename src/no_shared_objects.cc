// In a static program these functions of the C library load the host's shared objects, which may
// belong to another version of it. Cordon needs none of them, but OpenSSL, Asio and c-ares refer to
// them, so the linker is told to use these instead.
#include <netdb.h>

#include <cerrno>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names
extern "C" {

void* __wrap_dlopen(const char*, int) {
  return nullptr;
}
int __wrap_getaddrinfo(const char*, const char*, const addrinfo*, addrinfo**) {
  return EAI_FAIL;
}
hostent* __wrap_gethostbyname(const char*) {
  return nullptr;
}
servent* __wrap_getservbyname(const char*, const char*) {
  return nullptr;
}
int __wrap_getservbyport_r(int, const char*, servent*, char*, size_t, servent** result) {
  *result = nullptr;
  return ENOENT;
}
}
// NOLINTEND(bugprone-reserved-identifier)
