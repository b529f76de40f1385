#include "models/shell/output/mesh.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static void set_radii(Mesh *mesh, const Physics *physics) {
  NacreRadial radial = nacre_radial_create_gathered(mesh->size[MESH_R], physics->radius[INNER],
                                                    physics->radius[OUTER], physics->gathering);
  for (int i = 0; i < radial.nr; i++) {
    mesh->at[MESH_R][i] = radial.r[i];
    mesh->weight[MESH_R][i] = radial.weight[i] * radial.r[i] * radial.r[i];
  }
  nacre_radial_destroy(&radial);
}

static void set_colatitudes(Mesh *mesh, const NacreRing *rings) {
  const int count = mesh->size[MESH_THETA] / 2;
  for (int j = 0; j < count; j++) {
    const int north = count - 1 - j, south = count + j;
    mesh->at[MESH_THETA][north] = (double)atan2l(rings[j].sine, rings[j].cosine);
    mesh->at[MESH_THETA][south] = (double)atan2l(rings[j].sine, -rings[j].cosine);
    mesh->weight[MESH_THETA][north] = mesh->weight[MESH_THETA][south] = 2 * rings[j].weight;
  }
}

Mesh shell_mesh_on_rings(const Physics *physics, int symmetry, const int size[3],
                         const NacreRing *rings) {
  Mesh mesh = {{size[0], size[1], size[2]}};
  for (int d = 0; d < 3; d++) {
    mesh.at[d] = nacre_alloc(size[d], sizeof(double));
    mesh.weight[d] = nacre_alloc(size[d], sizeof(double));
  }
  if (size[MESH_R] > 1)
    set_radii(&mesh, physics);
  set_colatitudes(&mesh, rings);
  for (int k = 0; k < size[MESH_PHI]; k++) {
    mesh.at[MESH_PHI][k] = 2 * M_PI * k / size[MESH_PHI] / symmetry;
    mesh.weight[MESH_PHI][k] = 2 * M_PI / size[MESH_PHI];
  }
  return mesh;
}

Mesh shell_mesh_create(const Physics *physics, int symmetry, const int size[3]) {
  NACRE_SCOPED NacreRing *rings = nacre_rings_create(size[MESH_THETA] / 2);
  return shell_mesh_on_rings(physics, symmetry, size, rings);
}

void shell_mesh_destroy(Mesh *mesh) {
  for (int d = 0; d < 3; d++) {
    free(mesh->at[d]);
    free(mesh->weight[d]);
  }
}

void shell_mesh_sizes(const NacreLayout *layout, int size[3]) {
  size[MESH_R] = layout->sphere.nr;
  size[MESH_THETA] = 2 * layout->rings;
  size[MESH_PHI] = layout->longitudes;
}

int64_t shell_mesh_points(const Mesh *mesh) {
  return mesh->scattered ? mesh->size[0] : (int64_t)mesh->size[0] * mesh->size[1] * mesh->size[2];
}

NacreAxis shell_mesh_axis(const Mesh *mesh, int d) {
  const char *names[] = {"r", "theta", "phi"}, *meanings[] = {"radius", "colatitude", "longitude"};
  return (NacreAxis){names[d], mesh->size[d], mesh->at[d], meanings[d], d == MESH_R ? "D" : "rad"};
}

NacreArray shell_mesh_weights(const Mesh *mesh, int d) {
  const char *names[] = {"r_weight", "theta_weight", "phi_weight"};
  const char *meanings[] = {"quadrature weight, as r^2 dr",
                            "quadrature weight, as sin(theta) dtheta",
                            "quadrature weight, as dphi all the way round"};
  return (NacreArray){
      names[d], meanings[d], d == MESH_R ? "D^3" : "1", 1, {shell_mesh_axis(mesh, d)}};
}

void shell_write_mesh_weights(const Mesh *mesh, int count, NacreFile *file) {
  for (int d = 0; d < count; d++) {
    const NacreArray weights = shell_mesh_weights(mesh, d);
    nacre_file_write_coordinate(file, &weights, mesh->weight[d]);
  }
}
