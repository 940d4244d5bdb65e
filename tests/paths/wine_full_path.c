// For scripts/check-wine.sh: prints what GetFullPathNameW makes of each line of standard input,
// with the directory named by the first argument as the current one.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { kSize = 4096 };

int wmain(int argc, wchar_t** argv) {
  if (argc != 2 || !SetCurrentDirectoryW(argv[1])) return 1;
  _setmode(_fileno(stdout), _O_BINARY);
  char line[kSize];
  while (fgets(line, kSize, stdin) != NULL) {
    line[strcspn(line, "\n")] = '\0';
    wchar_t spelling[kSize];
    wchar_t full[kSize] = L"";
    MultiByteToWideChar(CP_UTF8, 0, line, -1, spelling, kSize);
    GetFullPathNameW(spelling, kSize, full, NULL);
    WideCharToMultiByte(CP_UTF8, 0, full, -1, line, kSize, NULL, NULL);
    puts(line);
  }
  return 0;
}
