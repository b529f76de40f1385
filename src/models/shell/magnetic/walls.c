// The magnetic field's conditions, for each degree l:
//
//   insulating          T = 0, and P joins a potential field: r^(l+1) inside, and r^-l outside
//   pseudo-vacuum       T = 0 and P' = 0, so that the induced field is radial
//   perfect conductor   T' = 0, and the flux through the wall never changes
//   conducting          P, P', T and, without slip, η T' are those of the core: see core.h
#include "models/shell/magnetic/core.h"
#include "nacre/text.h"

typedef struct {
  const Magnetic *magnetic;
  int part;
} Potential;

// The columns are the unknowns, and then the derivative on each wall.
static void equations(const void *data, const Physics *physics, int l, NacreMatrix a) {
  const Potential *potential = data;
  const Magnetic *magnetic = potential->magnetic;
  const bool poloidal = potential->part == POLOIDAL;
  for (int w = INNER; w <= OUTER; w++) {
    const MagneticWall wall = magnetic->wall[w];
    double *row = nacre_matrix_row(a, w);
    if (l == 0 || wall == CONDUCTING || poloidal == (wall == PERFECT_CONDUCTOR)) {
      row[w] = -1;
    } else {
      row[a.rows + w] = 1;
      row[w] = wall == INSULATING ? (w == INNER ? -l - 1 : l) / physics->radius[w] : 0;
    }
  }
  if (magnetic->core_modes)
    shell_core_equations(magnetic, physics, potential->part, l, a);
}

static Boundary add_boundary(Physics *physics, const Magnetic *magnetic, int part) {
  const int v = magnetic->variable + part, count = FIRST_CORE_MODE + magnetic->core_modes;
  const char *name = physics->variables[v].name;
  NACRE_SCOPED WallUnknown *unknowns = nacre_alloc(count, sizeof *unknowns);
  for (int k = 0; k < count; k++)
    unknowns[k] =
        k < FIRST_CORE_MODE
            ? (WallUnknown){.is_offset = true, .variable = v, .wall = k}
            : (WallUnknown){.evolves = true, .name = shell_keep_text(physics, "%s_%d", name, k)};
  const Potential potential = {magnetic, part};
  return shell_add_boundary(
      physics, (Boundary){.name = shell_keep_text(physics, "%s_boundary", name),
                          .unknown_count = count,
                          .probe_count = 2,
                          .unknowns = unknowns,
                          .probes = (WallProbe[]){{v, INNER, 1}, {v, OUTER, 1}},
                          .equations = equations,
                          .data = nacre_physics_keep(physics, &potential, sizeof potential)});
}

void shell_add_magnetic_walls(Physics *physics, Magnetic *magnetic) {
  magnetic->boundary[POLOIDAL] = add_boundary(physics, magnetic, POLOIDAL);
  if (magnetic->wall[INNER] >= PERFECT_CONDUCTOR || magnetic->wall[OUTER] >= PERFECT_CONDUCTOR)
    magnetic->boundary[TOROIDAL] = add_boundary(physics, magnetic, TOROIDAL);
}
