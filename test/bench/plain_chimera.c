// The forced ring in plain C: Runge-Kutta steps with libm's sines and cosines, and the coupling by
// FFTW or by two recursions. Prints the seconds that a step takes, and the final order parameter.
//
//   plain_chimera fftw|recursion POINTS STEPS
#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double LENGTH = 4.41, LAG = 1.457, AMPLITUDE = 0.025, FREQUENCY = -0.725, DT = 0.1;

typedef struct {
  int n;
  double complex *z, *h;
  double *gains;
  fftw_plan forward, backward;
} Ring;

static void couple_by_fftw(const Ring *ring) {
  fftw_execute(ring->forward);
  for (int k = 0; k < ring->n; k++)
    ring->h[k] *= ring->gains[k];
  fftw_execute(ring->backward);
}

static void couple_by_recursion(const Ring *ring) {
  double decay = exp(-LENGTH / ring->n), weight = tanh(LENGTH / ring->n / 2);
  double complex right = 0, left = 0;
  for (int i = 0; i < ring->n; i++) {
    right = decay * right + ring->z[i];
    left = decay * left + ring->z[ring->n - 1 - i];
  }
  right /= -expm1(-LENGTH);
  left /= -expm1(-LENGTH);
  for (int i = 0; i < ring->n; i++)
    ring->h[i] = right = decay * right + ring->z[i];
  for (int i = ring->n - 1; i >= 0; i--) {
    ring->h[i] = weight * (ring->h[i] + decay * left);
    left = decay * left + ring->z[i];
  }
}

static void step(const Ring *ring, double time, double *phase, double *stage, double *sum) {
  static const double weights[] = {1. / 6, 1. / 3, 1. / 3, 1. / 6}, nodes[] = {0, 0.5, 0.5, 1, 0};
  for (int s = 0; s < 4; s++) {
    for (int i = 0; i < ring->n; i++) {
      double angle = s ? stage[i] : phase[i];
      ring->z[i] = __builtin_complex(cos(angle), sin(angle));
    }
    (ring->forward ? couple_by_fftw : couple_by_recursion)(ring);
    double complex force = AMPLITUDE * cexp(I * FREQUENCY * (time + nodes[s] * DT));
    double c = cos(LAG), t = sin(LAG);
    for (int i = 0; i < ring->n; i++) {
      double re = c * creal(ring->h[i]) + t * cimag(ring->h[i]) + creal(force);
      double im = c * cimag(ring->h[i]) - t * creal(ring->h[i]) + cimag(force);
      double speed = im * creal(ring->z[i]) - re * cimag(ring->z[i]);
      sum[i] = (s ? sum[i] : phase[i]) + DT * weights[s] * speed;
      stage[i] = phase[i] + DT * nodes[s + 1] * speed;
    }
  }
  memcpy(phase, sum, ring->n * sizeof *phase);
}

static double now(void) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

int main(int count, char **arguments) {
  if (count != 4)
    return 2;
  int n = (int)strtol(arguments[2], NULL, 10), steps = (int)strtol(arguments[3], NULL, 10);
  Ring ring = {n, fftw_alloc_complex(n), fftw_alloc_complex(n), fftw_alloc_real(n)};
  double *phase = fftw_alloc_real(n), *stage = fftw_alloc_real(n), *sum = fftw_alloc_real(n);
  if (!strcmp(arguments[1], "fftw")) {
    fftw_set_timelimit(5);
    ring.forward = fftw_plan_dft_1d(n, ring.z, ring.h, FFTW_FORWARD, FFTW_MEASURE);
    ring.backward = fftw_plan_dft_1d(n, ring.h, ring.h, FFTW_BACKWARD, FFTW_MEASURE);
  }
  for (int i = 0; i < n; i++) {
    double x = remainder((double)i / n, 1);
    ring.gains[i] = 1 / (n * (1 + pow(2 * M_PI * x * n / LENGTH, 2)));
    phase[i] = 6 * exp(-30 * x * x) * (drand48() - 0.5);
  }
  step(&ring, 0, phase, stage, sum); // It touches the memory.
  double began = now();
  for (int k = 1; k < steps; k++)
    step(&ring, k * DT, phase, stage, sum);
  double seconds = (now() - began) / (steps - 1);
  double complex mean = 0;
  for (int i = 0; i < n; i++)
    mean += cexp(I * phase[i]) / n;
  printf("%g %.9f\n", seconds, cabs(mean));
  return 0;
}
