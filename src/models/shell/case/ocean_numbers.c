#include "models/shell/case/ocean.h"

#include "models/shell/case/seawater.h"

#include <math.h>
#include <string.h>

OceanNumber *shell_ocean_numbers(const Ocean *o) {
  const double d = o->depth, nu = o->viscosity, s = o->salinity;
  const double conductivity = o->density * o->heat_capacity * o->diffusivity;
  const double top = shell_ocean_pressure(o, 0), freezing = shell_freezing_point(s, top);
  const double buoyancy = o->gravity * pow(d, 3) / nu, ratio = 1 - d / o->radius;
  const bool linear = !isnan(o->expansivity);
  const double per_kelvin =
      linear ? o->expansivity
             : shell_density_curvature(s, shell_ocean_pressure(o, d / 2), freezing) / 2;
  const IceShell ice = {o->ice.thickness, o->ice.surface_temperature, 273.15 + freezing};
  // Factors that leave out what does not apply.
  const double quadratic = linear ? NAN : 1, salty = s > 0 ? 1 : NAN;
  const double icy = isnan(ice.surface) ? NAN : 1, lighter = ICE_DENSITY / o->density;
  const OceanNumber numbers[] = {
      {"ekman", "physics.ekman", nu / (o->rotation_rate * d * d)},
      {"prandtl", "physics.prandtl", nu / o->diffusivity},
      {"radius_ratio", "physics.radius_ratio", ratio},
      {"rayleigh_kelvin", "physics.rayleigh", per_kelvin * buoyancy / o->diffusivity},
      {"inner_heat_flux", "inner.heat_flux", o->heat_flux * d / (conductivity * ratio * ratio)},
      {"density_maximum_inner", "physics.density_maximum.inner",
       quadratic * (shell_density_maximum(s, shell_ocean_pressure(o, d)) - freezing)},
      {"density_maximum_outer", "physics.density_maximum.outer",
       quadratic * (shell_density_maximum(s, top) - freezing)},
      {"schmidt", "physics.schmidt", salty * nu / o->salt_diffusivity},
      {"rayleigh_composition", "physics.rayleigh_composition",
       -salty * o->haline_contraction * buoyancy / o->salt_diffusivity},
      {"ice_stefan", "outer.ice.stefan", icy * lighter * LATENT_HEAT / o->heat_capacity},
      {"ice_conduction", "outer.ice.conduction",
       shell_ice_heat_flux(ice) / ice.thickness * d * d / conductivity},
      {"ice_pressure", "outer.ice.pressure",
       icy * FREEZING_PER_PASCAL * ICE_DENSITY * o->gravity * d},
      {"ice_liquidus", "outer.ice.liquidus", icy * salty * FREEZING_PER_SALINITY},
      {"ice_salinity", "outer.ice.salinity", icy * salty * lighter * s},
      {"ice_flow", "outer.ice.flow",
       shell_ice_spreading(ice, o->ice.viscosity, o->gravity, o->density) / nu},
      {0}};
  return memcpy(nacre_alloc(1, sizeof numbers), numbers, sizeof numbers);
}
