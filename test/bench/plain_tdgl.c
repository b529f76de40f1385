// The loop that a scientist would write: usage is `plain_tdgl SIZE PATHS STEPS`. It prints site
// updates a second, and the final magnetization. The noise is Marsaglia's polar method with libm,
// using both of its values, on the fast xoshiro256+ generator.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const double THETA = 1.35, CHI = 1, DT = 0.01;

static double uniform(uint64_t s[4]) {
  uint64_t result = s[0] + s[3], shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = s[3] << 45 | s[3] >> 19;
  return (double)(result >> 11) * 0x1p-52 - 1;
}

static void fill_normals(uint64_t state[4], double *normals, long count) {
  for (long i = 0; i < count; i += 2) {
    double u, v, square;
    do {
      u = uniform(state);
      v = uniform(state);
      square = u * u + v * v;
    } while (square >= 1 || square == 0);
    double factor = sqrt(-2 * log(square) / square);
    normals[i] = u * factor;
    normals[i + 1] = v * factor;
  }
}

static double update(double phi, double neighbours, double normal) {
  return phi + DT * (neighbours - 4 * phi + THETA * phi - CHI * phi * phi * phi) +
         sqrt(2 * DT) * normal;
}

static void step(long n, uint64_t state[4], double *noise, const double *phi,
                 double *restrict next) {
  for (long y = 0; y < n; y++, next += n) {
    const double *row = phi + y * n, *up = phi + (y + n - 1) % n * n, *down = phi + (y + 1) % n * n;
    fill_normals(state, noise, n);
    next[0] = update(row[0], row[n - 1] + row[1] + up[0] + down[0], noise[0]);
    for (long x = 1; x < n - 1; x++)
      next[x] = update(row[x], row[x - 1] + row[x + 1] + up[x] + down[x], noise[x]);
    next[n - 1] = update(row[n - 1], row[n - 2] + row[0] + up[n - 1] + down[n - 1], noise[n - 1]);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int count, char **arguments) {
  if (count != 4)
    return 2;
  long n = strtol(arguments[1], NULL, 10), paths = strtol(arguments[2], NULL, 10),
       steps = strtol(arguments[3], NULL, 10);
  double *memory = calloc(2 * n * n + n + 1, sizeof *memory), seconds = 0, sum = 0;
  double *fields[] = {memory, memory + n * n}, *noise = memory + 2 * n * n;
  uint64_t state[] = {0x243F6A8885A308D3, 0x13198A2E03707344, 0xA4093822299F31D0,
                      0x082EFA98EC4E6C89};
  for (long path = 0; path < paths; path++) {
    for (long i = 0; i < 2 * n * n; i++)
      memory[i] = 1;
    double began = now();
    for (long k = 0; k < steps; k++)
      step(n, state, noise, fields[k % 2], fields[1 - k % 2]);
    seconds += now() - began;
    for (long i = 0; i < n * n; i++)
      sum += fields[steps % 2][i];
  }
  double sites = (double)(n * n * paths);
  printf("%g %g\n", sites * (double)steps / seconds, sum / sites);
  free(memory);
}
