#include "models/darcy/field.h"

#include "nacre/random.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

// Keeps products of conductances within the range of doubles.
static const double LARGEST_LOGARITHM = 150;

void darcy_field_of(Prior *prior, const Kriging *kriging, const double *coefficients, double *work,
                    double *ln_k) {
  memcpy(work, coefficients, prior->settings.modes * sizeof *work);
  darcy_kriging_apply(kriging, work);
  darcy_prior_field(prior, work, ln_k);
  double mean = prior->settings.mean;
  for (int64_t c = 0, cells = row_count(prior->rows) * prior->settings.grid.nx; mean && c < cells;
       c++)
    ln_k[c] += mean;
}

static void draw(const NacreCase *c, Prior *prior, const Kriging *kriging, double *ln_k) {
  int modes = prior->settings.modes;
  NACRE_SCOPED double *coefficients = nacre_alloc(2 * (size_t)modes, sizeof(double));
  bool listed = nacre_case_has(c, "field.coefficients");
  uint64_t seed = nacre_case_integer(c, "field.seed");
  for (int k = 0; k < modes; k++)
    coefficients[k] = listed ? nacre_case_real(c, "field.coefficients[%d]", k)
                             : nacre_random_normal(seed, FIELD_DRAW, k, 0);
  darcy_field_of(prior, kriging, coefficients, coefficients + modes, ln_k);
}

static void read_hdf5(MPI_Comm comm, const char *path, Grid grid, Rows rows, double *ln_k,
                      char **error) {
  NacreFile *file = nacre_file_open(comm, path);
  bool logarithms = nacre_file_shape(file, "ln_permeability", NULL) >= 0;
  NacreBox box = {{rows.first}, {row_count(rows), grid.nx}};
  NacreArray array = {logarithms ? "ln_permeability" : "permeability", .dimensions = 2,
                      .box_count = 1, &box};
  int64_t shape[NACRE_MAX_DIMENSIONS];
  if (logarithms && nacre_file_shape(file, "permeability", NULL) >= 0)
    nacre_set_error(error, "has both permeability and ln_permeability: remove one");
  else if (nacre_file_shape(file, array.name, shape) == 2 &&
           (shape[0] != grid.ny || shape[1] != grid.nx))
    nacre_set_error(error,
                    "%s has the shape (y, x) = (%lld, %lld): set grid.ny and grid.nx to that",
                    array.name, (long long)shape[0], (long long)shape[1]);
  else if (nacre_file_error(file) || !nacre_file_read(file, &array, ln_k))
    nacre_set_error(error, "%s", nacre_file_error(file));
  for (int64_t c = 0; !logarithms && c < row_count(rows) * grid.nx; c++)
    ln_k[c] = log(ln_k[c]);
  nacre_file_close(file);
}

// Every row says where its cell is, so the table cannot be taken upside down.
static void read_table(const char *path, Grid grid, Rows rows, double *ln_k, char **error) {
  Survey survey = darcy_survey_read_file(path, error);
  NACRE_SCOPED size_t *lines = nacre_alloc(grid.nx * grid.ny, sizeof *lines);
  for (size_t w = 0; w < survey.permeability.count && !*error; w++) {
    Well cell = survey.permeability.items[w];
    int64_t i = cell_at(cell.x, grid.nx), j = cell_at(cell.y, grid.ny);
    if (lines[j * grid.nx + i])
      nacre_set_error(error,
                      "%s:%zu: this is the cell of line %zu again: check grid.nx and grid.ny", path,
                      cell.origin, lines[j * grid.nx + i]);
    lines[j * grid.nx + i] = cell.origin;
    if (has_row(rows, j))
      ln_k[(j - rows.first) * grid.nx + i] = cell.value;
  }
  for (int64_t c = 0; c < grid.nx * grid.ny && !*error; c++)
    if (!lines[c])
      nacre_set_error(error, "has no permeability for the cell at x = %g, y = %g",
                      cell_centre(c % grid.nx, grid.nx), cell_centre(c / grid.nx, grid.ny));
  darcy_survey_clear(&survey);
}

static void read_file(NacreRun *run, Grid grid, Rows rows, double *ln_k) {
  const char *path = nacre_case_text(run->input, "field.file"), *ending = strrchr(path, '.');
  NACRE_SCOPED char *error = NULL;
  if (ending && nacre_word_position(".csv .tsv .txt", ending) >= 0)
    read_table(path, grid, rows, ln_k, &error);
  else
    read_hdf5(run->comm, path, grid, rows, ln_k, &error);
  for (int64_t c = 0; c < row_count(rows) * grid.nx && !error; c++)
    if (!(fabs(ln_k[c]) <= LARGEST_LOGARITHM))
      nacre_set_error(&error, "the permeability at x = %g, y = %g is not between 1e-65 and 1e65",
                      cell_centre(c % grid.nx, grid.nx),
                      cell_centre(rows.first + c / grid.nx, grid.ny));
  if (!nacre_agree(run->comm, &error))
    nacre_case_refuse(run->input, "field.file", "%s", error);
}

double *darcy_field_create(NacreRun *run, Grid grid, Rows rows, Prior *prior,
                           const Kriging *kriging) {
  double *ln_k = darcy_cells_alloc(row_count(rows) * grid.nx);
  if (nacre_case_has(run->input, "field.file"))
    read_file(run, grid, rows, ln_k);
  else
    draw(run->input, prior, kriging, ln_k);
  return ln_k;
}
