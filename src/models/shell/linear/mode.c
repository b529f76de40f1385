#include "models/shell/linear/mode.h"

#include "models/shell/linear/dense.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static size_t degree_size(const Mode *mode) {
  return (size_t)2 * mode->variables * mode->sector.nr + mode->wall_unknowns;
}

static size_t mode_size(const Mode *mode) {
  return degree_size(mode) * (mode->sector.lmax - mode->sector.m + 1);
}

double complex *shell_mode_profile(const Mode *mode, int variable, int derivative, int l) {
  return mode->numbers + degree_size(mode) * (l - mode->sector.m) +
         (size_t)(2 * variable + derivative) * mode->sector.nr;
}

double complex *shell_mode_on_walls(const Mode *mode, int l) {
  return shell_mode_profile(mode, mode->variables, 0, l);
}

void shell_conjugate_mode(Mode *mode) {
  mode->value = conj(mode->value);
  for (size_t k = 0; k < mode_size(mode); k++)
    mode->numbers[k] = conj(mode->numbers[k]);
}

// The square of the real part of phase × x, or for a phase of 0 that of the modulus.
static double square_of(double complex x, double complex phase) {
  return phase != 0 ? pow(creal(phase * x), 2) : creal(x) * creal(x) + cimag(x) * cimag(x);
}

static double integrate_square(const Physics *physics, const NacreRadial *radial, const Mode *mode,
                               int v, int l, double complex phase) {
  const double complex *profile = shell_mode_profile(mode, v, 0, l);
  const double complex *derivative = shell_mode_profile(mode, v, 1, l);
  double sum = 0;
  for (int i = 0; i < radial->nr; i++) {
    const double L = l * (l + 1.0), r2 = radial->r[i] * radial->r[i];
    const double value = square_of(profile[i], phase);
    sum += radial->weight[i] * (shell_field_of(physics, v)->kind == SCALAR ? r2 * value
                                : physics->variables[v].part == POLOIDAL
                                    ? L * (L / r2 * value + square_of(derivative[i], phase))
                                    : L * value);
  }
  return sum;
}

double shell_mode_square(const Physics *physics, const NacreRadial *radial, const Mode *mode,
                         int variable, int l) {
  return integrate_square(physics, radial, mode, variable, l, 0);
}

// Of the real fields of one kind together, once the mode is multiplied by `phase`.
static double rms_of(const Spectrum *spectrum, const Mode *mode, Kind kind, double complex phase) {
  const Physics *physics = &spectrum->physics;
  const int m = mode->sector.m;
  double sum = 0;
  for (int v = 0; v < mode->variables; v++)
    for (int l = m; l <= mode->sector.lmax && shell_field_of(physics, v)->kind == kind; l++)
      sum += integrate_square(physics, &spectrum->operators.radial, mode, v, l, m ? 0 : phase);
  return sqrt(sum / (m ? 2 : 1) / shell_volume(physics));
}

// The phase that makes the largest coefficient of one kind of field real and positive.
static double complex phase_of(const Physics *physics, const Mode *mode, Kind kind) {
  double complex largest = 0;
  for (int v = 0; v < mode->variables; v++)
    for (int l = mode->sector.m; l <= mode->sector.lmax && shell_field_of(physics, v)->kind == kind;
         l++)
      for (int i = 0; i < mode->sector.nr; i++) {
        const double complex value = shell_mode_profile(mode, v, 0, l)[i];
        largest = cabs(value) > cabs(largest) ? value : largest;
      }
  return cexp(-I * carg(largest));
}

static void normalise(const Spectrum *spectrum, Mode *mode) {
  double complex phases[2];
  double rms[2];
  for (Kind kind = SCALAR; kind <= SOLENOIDAL; kind++) {
    phases[kind] = phase_of(&spectrum->physics, mode, kind);
    rms[kind] = rms_of(spectrum, mode, kind, phases[kind]);
  }
  const Kind kind = rms[SCALAR] > 1e-9 * rms[SOLENOIDAL] ? SCALAR : SOLENOIDAL;
  for (size_t k = 0; k < mode_size(mode); k++)
    mode->numbers[k] *= phases[kind] / rms[kind];
}

void shell_mode_add_datum(const Linear *linear, const Mode *mode, Block block, int wall,
                          double complex value) {
  for (int order = 0; order <= 1; order++) {
    double complex *profile = shell_mode_profile(mode, block.variable, order, block.l);
    for (int i = 0; i < mode->sector.nr; i++)
      profile[i] +=
          value * shell_datum_weight(linear->operators, block.variable, block.l, order, i, wall);
  }
}

static void add_unknowns(const Linear *linear, const Mode *mode, Block block, double unit,
                         const double complex *numbers) {
  for (int j = 0; j < shell_block_size(linear, block); j++) {
    const WallUnknown *z = &block.boundary->unknowns[block.first + j];
    shell_mode_on_walls(mode, block.l)[block.boundary->first_unknown + block.first + j] =
        unit * numbers[j];
    if (z->is_offset)
      shell_mode_add_datum(linear, mode, (Block){z->variable, block.l}, z->wall, unit * numbers[j]);
  }
}

Mode shell_mode_create(const Linear *linear, Sector sector, double complex value,
                       const double complex *vector) {
  Mode mode = {sector, value, linear->physics->variable_count, linear->physics->wall_unknowns};
  mode.numbers = nacre_alloc(mode_size(&mode), sizeof *mode.numbers);
  for (int k = 0; k < linear->count; k++) {
    const Block block = linear->blocks[k];
    if (block.boundary)
      add_unknowns(linear, &mode, block, linear->unit[k], vector + linear->start[k]);
    for (int order = 0; order <= 1 && !block.boundary; order++)
      shell_add_product(
          nacre_matrix_inner_columns(linear->operators->of[block.variable].order[order]),
          linear->unit[k], vector + linear->start[k],
          shell_mode_profile(&mode, block.variable, order, block.l));
  }
  return mode;
}

Mode shell_mode_nearest(Spectrum *spectrum, double complex guess) {
  NACRE_SCOPED double complex *vector = shell_spectrum_vector(spectrum, &guess);
  if (!vector)
    return (Mode){spectrum->sector, NAN};
  Mode mode = shell_mode_create(&spectrum->linear, spectrum->sector, guess, vector);
  normalise(spectrum, &mode);
  return mode;
}

void shell_share_mode(Mode *mode, MPI_Comm comm) {
  int rank = nacre_rank(comm);
  MPI_Bcast(mode, sizeof *mode, MPI_BYTE, 0, comm);
  if (rank > 0)
    mode->numbers = nacre_alloc(mode_size(mode), sizeof *mode->numbers);
  MPI_Bcast(mode->numbers, nacre_int(2 * (int64_t)mode_size(mode)), MPI_DOUBLE, 0, comm);
}

double shell_angular_frequency(const Physics *physics, int m, double complex value) {
  if (fabs(cimag(value)) < 1e-9 * (shell_small_rate(physics, m, value) + fabs(creal(value))))
    return 0;
  // Otherwise nothing tells east from west, and waves come in pairs.
  return m && physics->rotation > 0 ? -cimag(value) : fabs(cimag(value));
}

double shell_frequency(const Physics *physics, int m, double complex value) {
  const double angular = shell_angular_frequency(physics, m, value);
  return angular == 0 ? 0 : physics->rotation > 0 ? angular / physics->rotation : NAN;
}

char *shell_numbered(const char *name, int number) {
  return number ? nacre_format("%s_%d", name, number + 1) : nacre_copy(name);
}
