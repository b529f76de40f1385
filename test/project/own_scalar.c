// A user's term that adds a scalar, with the source Ω z. test_install.py has the same as a tracer.
#include <nacre/program.h>
#include <nacre/shell.h>

#include <math.h>

static void source(const void *rotation, double r, double theta, double phi, double *value) {
  (void)phi;
  *value = *(const double *)rotation * r * cos(theta);
}

static void describe(const NacreCase *c, NacrePhysics *physics) {
  (void)c;
  const double rotation = nacre_physics_rotation(physics);
  const NacreScalar dye = {"dye", "dye", 0.5, .fixed_flux = {false, true}, .wall = {1, 0}};
  nacre_physics_add_source(physics,
                           (NacreSource){nacre_physics_add_scalar(physics, dye), source,
                                         nacre_physics_keep(physics, &rotation, sizeof rotation)});
}

int main(int argc, char **argv) {
  static const NacreTerm dye = {.name = "dye", .describe = describe};
  nacre_shell_add_term(&dye);
  return nacre_main(argc, argv);
}
