// Prints what the reader of gridded files finds, as JSON, for test/inputs/test_gridded.py.
// Usage: read_gridded FILE NAMES AXIS...; FIRST and COUNT in the environment ask for a part.
#include "nacre/gridded.h"

#include <stdio.h>
#include <stdlib.h>

static void print_list(const double *values, int64_t count) {
  fputs(values ? ", [" : ", null", stdout);
  for (int64_t i = 0; values && i < count; i++)
    printf("%s%.17g", i ? ", " : "", values[i]);
  fputs(values ? "]" : "", stdout);
}

int main(int argc, char **argv) {
  const char *first = getenv("FIRST"), *count = getenv("COUNT");
  NacreGriddedRequest request = {argv[2], argc - 3, .in_order = true, .partly = first && count};
  for (int d = 0; d < request.dimensions; d++)
    request.axes[d] = argv[3 + d];
  if (first && count) {
    request.first = strtol(first, NULL, 10);
    request.count = strtol(count, NULL, 10);
  }
  char *error = NULL;
  NacreGridded gridded = nacre_gridded_read(argv[1], &request, &error);
  if (error) {
    fprintf(stderr, "%s\n", error);
    free(error);
    return 2;
  }
  int64_t total = request.partly ? request.count : gridded.size[0];
  fputs("[[", stdout);
  for (int d = 0; d < request.dimensions; d++) {
    printf("%s%lld", d ? ", " : "", (long long)gridded.size[d]);
    total *= d ? gridded.size[d] : 1;
  }
  putchar(']');
  print_list(gridded.values, total);
  for (int d = 0; d < request.dimensions; d++)
    print_list(gridded.at[d], gridded.size[d]);
  puts("]");
  nacre_gridded_clear(&gridded);
  return 0;
}
