// A term of your own, with a diagnostic: the drag of a rough seafloor,
//
//   F = -friction exp(-(r - r_inner)/height) |u| u
//
//   mpicc quadratic_drag.c $(pkg-config --cflags --libs nacre) -o mine
//   ./mine run quadratic_drag.yaml
#include <nacre/program.h>
#include <nacre/shell.h>

#include <math.h>

static const NacreKey keys[] = {{"physics.friction", NACRE_REAL, "Drag coefficient at the seafloor",
                                 "1/D", .range = "(0, inf)"},
                                {"physics.friction_height", NACRE_REAL,
                                 "Height over which it fades", "D", .range = "(0, inf]",
                                 .fallback = "0.1"},
                                {0}};

typedef struct {
  double friction, height, floor;
} Drag;

static void compute(const NacrePoints *points, const double *const *in, double *const *out) {
  const Drag *drag = points->data;
  const double *const *u = in, *r = in[3];
  double *const *force = out, *rate = out[3], *speed = out[4];
  for (int i = 0; i < points->count; i++) {
    speed[i] = sqrt(u[0][i] * u[0][i] + u[1][i] * u[1][i] + u[2][i] * u[2][i]);
    const double damping = drag->friction * exp((drag->floor - r[i]) / drag->height) * speed[i];
    for (int k = 0; k < 3; k++)
      force[k][i] = -damping * u[k][i];
    rate[i] = 2 * damping;
  }
}

static void describe(const NacreCase *c, NacrePhysics *physics) {
  if (!nacre_case_has(c, "physics.friction"))
    return;
  const Drag drag = {nacre_case_real(c, "physics.friction"),
                     nacre_case_real(c, "physics.friction_height"),
                     nacre_physics_radius(physics, 0)};
  nacre_physics_add_kernel(
      physics,
      (NacreKernel){
          .inputs = {{NACRE_VALUE, NACRE_VELOCITY}, {NACRE_RADIUS}},
          .outputs = {{NACRE_FORCE}, {NACRE_RATE}, {NACRE_MEAN, .name = "speed", .units = "nu/D"}},
          .compute = compute,
          .data = nacre_physics_keep(physics, &drag, sizeof drag),
          .linearised = true, // It is quadratic, so it vanishes near rest.
      });
}

int main(int argc, char **argv) {
  static const NacreTerm friction = {.name = "friction", .keys = keys, .describe = describe};
  nacre_shell_add_term(&friction);
  return nacre_main(argc, argv);
}
