#include "models/shell/step/scheme.h"

#include "nacre/base.h"
#include "simd/vector.h"

// Crank-Nicolson, as a backward half step and a reflection, with second-order Adams-Bashforth.
static Stage cnab2(int number, double dt, double last_dt) {
  (void)number;
  const double lead = dt / (2 * last_dt);
  return (Stage){
      .right = {[STATE] = 1, [TENDENCY] = dt / 2 * (1 + lead), [STORED] = -dt / 2 * lead},
      .stored = {{[TENDENCY] = 1}},
      .state = {[SOLVED] = 2, [STATE] = -1},
      .solves = true,
      .solved_time = 0.5,
      .state_time = 1};
}

// Crank-Nicolson never damps a stiff field. So this takes three backward half steps, and combines
// them as -1, 3 and -1. Without diffusion that is Adams-Bashforth again.
static Stage stiff_cnab2(int number, int round, double dt, double last_dt) {
  (void)number;
  const double time = (round + 1) / 2.0, lead = time * dt / last_dt;
  Stage stage = {.right = {[TENDENCY] = dt / 2 * (1 + lead), [STORED] = -dt / 2 * lead},
                 .stored = {{[TENDENCY] = round == 2}},
                 .state = {[STATE] = round > 0, [SOLVED] = round == 1 ? 3 : -1},
                 .solves = true,
                 .solved_time = time};
  stage.right[round ? SOLVED : STATE] = 1;
  return stage;
}

// A start need not meet the walls' conditions, as under a tide, and Crank-Nicolson would ring with
// that for thousands of steps. So its first step is two backward half steps, after Rannacher.
static Stage half_step(int number, double dt, double last_dt) {
  (void)last_dt;
  return (Stage){.right = {[STATE] = 1, [TENDENCY] = dt / 2},
                 .stored = {{[TENDENCY] = number == 0}},
                 .state = {[SOLVED] = 1},
                 .solves = true,
                 .solved_time = (number + 1) / 2.0,
                 .state_time = (number + 1) / 2.0};
}

static Stage stiff_half_step(int number, int round, double dt, double last_dt) {
  (void)round;
  return half_step(number, dt, last_dt);
}

static const Scheme half_steps = {
    .stages = 2, .stage = half_step, .stiff_rounds = 1, .stiff_stage = stiff_half_step};

// The root of 6γ³ - 18γ² + 9γ - 1 that makes the implicit part L-stable.
#define GAMMA 0.43586652150845900

// The third-order scheme (3,4,3) of Ascher, Ruuth and Spiteri (1997). Its explicit part has the
// stability region of classical Runge-Kutta. STORED + k gathers the sum for row k + 1 below.
static Stage ars343(int number, double dt, double last_dt) {
  (void)last_dt;
  const double g = GAMMA, time[] = {g, (1 + g) / 2, 1, 1}, a4 = 0.5529291479;
  const double b1 = -1.5 * g * g + 4 * g - 0.25, b2 = 1 - g - b1;
  const double a32 = (1 / (6 * g) - a4 * (g + time[1])) / b2;
  const double tendencies[4][4] = {{g}, {time[1] - a32, a32}, {1 - 2 * a4, a4, a4}, {0, b1, b2, g}};
  const double diffusions[4][3] = {{g}, {time[1] - g, g}, {b1, b2, g}, {b1, b2, g}};

  Stage stage = {.solves = number < 3, .solved_time = time[number], .state_time = time[number]};
  for (int row = number; row < 4; row++) {
    double *sum = row > number ? stage.stored[row - 1] : stage.solves ? stage.right : stage.state;
    sum[number ? STORED + row - 1 : STATE] = 1;
    sum[TENDENCY] = dt * tendencies[row][number];
    if (row > number) { // dt × diffusion = (SOLVED - RIGHT) / γ
      sum[SOLVED] = diffusions[row][number] / g;
      sum[RIGHT] = -sum[SOLVED];
    }
  }
  stage.state[SOLVED] = stage.solves;
  return stage;
}

// The last stage of ars343 is explicit, which leaves a stiff field far out of balance. This ends
// with a solve instead, y - γ dt (diffusion + tendency) = Σ weight × (the stages' states), whose
// weights sum to 1 and meet the three conditions for second order.
static Stage stiff_ars343(int number, int round, double dt, double last_dt) {
  (void)round;
  static const double weight[] = {-0.6925850548274846, 2.891737402101706, -1.782820280549345,
                                  0.5836679332751242};
  if (number == 3)
    return (Stage){.right = {[TENDENCY] = GAMMA * dt, [STORED + 2] = 1},
                   .state = {[SOLVED] = 1},
                   .solves = true,
                   .solved_time = 1};
  Stage stage = ars343(number, dt, last_dt);
  double *sum = stage.stored[2];
  sum[TENDENCY] = sum[RIGHT] = 0;
  sum[SOLVED] = weight[number + 1];
  sum[STATE] = number ? 0 : weight[0];
  return stage;
}

const Scheme shell_schemes[] = {
    {.order = 3,
     .stages = 4,
     .stored = 3,
     .implicit = GAMMA,
     .advection_limit = 2.5,
     .wave_limit = 2,
     .stage = ars343,
     .stiff_rounds = 1,
     .stiff_stage = stiff_ars343},
    {.order = 2,
     .stages = 1,
     .stored = 1,
     .keeps_tendency = true,
     .implicit = 0.5,
     .advection_limit = 0.5,
     .wave_limit = 0.3,
     .stage = cnab2,
     .stiff_rounds = 3,
     .stiff_stage = stiff_cnab2,
     .first = &half_steps},
};

NACRE_INLINE void add_terms(const int terms, const double *weight, const Vector **term, int size,
                            Vector *out) {
  for (int at = 0; at < size; at++) {
    Vector sum = weight[0] * term[0][at];
    for (int k = 1; k < terms; k++)
      sum += weight[k] * term[k][at];
    out[at] = sum;
  }
}

void shell_combine(const double weights[OPERANDS], double *const operands[OPERANDS], int size,
                   double *out) {
  double weight[OPERANDS];
  const Vector *term[OPERANDS];
  int terms = 0;
  for (int k = 0; k < OPERANDS; k++)
    if (weights[k] != 0) {
      weight[terms] = weights[k];
      term[terms++] = (const Vector *)operands[k];
    }
  // clang-format off
  switch (terms) {
  case 0: break;
  case 1: add_terms(1, weight, term, size / LANES, (Vector *)out); break;
  case 2: add_terms(2, weight, term, size / LANES, (Vector *)out); break;
  case 3: add_terms(3, weight, term, size / LANES, (Vector *)out); break;
  case 4: add_terms(4, weight, term, size / LANES, (Vector *)out); break;
  default: nacre_abort("a time scheme has a sum of %d terms", terms);
  }
  // clang-format on
}
