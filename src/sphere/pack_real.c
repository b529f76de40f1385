#include "sphere/cell.h"
#include "sphere/stages.h"

typedef double Coefficient __attribute__((vector_size(16), may_alias));

// A short batch repeats its last row, which keeps the spare lanes harmless.
static void put(NacreModeTranspose *transpose, const NacrePanel *panel, int rows, int count,
                const double *const *fields) {
  const size_t stride = transpose->mode_bytes / sizeof(Cell), width = panel->width / 2;
  const int modes = panel->modes;
  for (int batch = 0; transpose->first_row[batch] < rows; batch++) {
    int first = transpose->first_row[batch], end = transpose->first_row[batch + 1];
    int last = (end < rows ? end : rows) - 1;
    for (int f = 0; f < count; f++) {
      const Coefficient *row[CELL_RADII];
      for (int r = 0; r < CELL_RADII; r++)
        row[r] = (const Coefficient *)fields[f] + (first + r < last ? first + r : last) * width;
      Cell *cell = (Cell *)nacre_mode_transpose_panel(transpose, panel, batch) + f;
      for (int k = 0; k < modes; k++, cell += stride)
        for (int r = 0; r < CELL_RADII; r++)
          cell->radius[r] = __builtin_convertvector(row[r][k], Complex);
    }
  }
}

static void get(NacreModeTranspose *transpose, const NacrePanel *panel, int count,
                double *const *fields) {
  const size_t stride = transpose->mode_bytes / sizeof(Cell), width = panel->width / 2;
  const size_t modes = panel->modes;
  for (int batch = 0; batch < transpose->batches; batch++) {
    int first = transpose->first_row[batch], rows = transpose->first_row[batch + 1] - first;
    for (int f = 0; f < count; f++) {
      const Cell *cells = (Cell *)nacre_mode_transpose_panel(transpose, panel, batch) + f;
      Coefficient *row = (Coefficient *)fields[f] + first * width;
      for (int r = 0; r < rows; r++, row += width) {
        for (size_t k = 0; k < modes; k++)
          row[k] = __builtin_convertvector(cells[k * stride].radius[r], Coefficient);
        for (size_t k = modes; k < width; k++)
          row[k] = (Coefficient){0};
      }
    }
  }
}

const NacrePackStage REAL(nacre_pack) = {put, get};
