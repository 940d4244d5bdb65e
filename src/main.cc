#include "cordon/cli/main.h"

int main(int argc, char** argv) {
  if (argc < 1) return 2;
  return cordon::cli::Main({argv + 1, argv + argc});
}
