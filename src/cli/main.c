#include "nacre/program.h"

int main(int argc, char **argv) {
  return nacre_main(argc, argv);
}
