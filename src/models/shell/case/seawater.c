#include "models/shell/case/seawater.h"

#include <math.h>

double shell_freezing_point(double salinity, double pressure) {
  return 0.0901 - FREEZING_PER_SALINITY * salinity - FREEZING_PER_PASCAL * pressure;
}

double shell_density_maximum(double salinity, double pressure) {
  const double bar = pressure / 1e5;
  return 3.9839 - 0.019911 * bar - 5.822e-6 * bar * bar - (0.2219 + 1.106e-4 * bar) * salinity;
}

double shell_density_curvature(double salinity, double pressure, double temperature) {
  const double excess = temperature - shell_density_maximum(salinity, pressure);
  return (1.53e-5 - 2.34e-8 * salinity) / (1 + 8.4e-10 * pressure + 0.0226 * excess);
}

double shell_haline_contraction(double salinity, double pressure) {
  return 8.04e-4 - 5.8e-7 * salinity - 9.3e-13 * pressure;
}

// Its conductivity is 651/T.
double shell_ice_heat_flux(IceShell ice) {
  return 651 * log(ice.melting / ice.surface) / ice.thickness;
}

// The flow of a thin shell. At a height z above its base, as a share of the thickness,
// conduction has T = melting × (surface/melting)^z, and a layer adds z²/η(T) to the flux of ice.
double shell_ice_spreading(IceShell ice, double viscosity, double gravity, double water_density) {
  enum { LAYERS = 2000 };
  const double activation = 59.4e3 / 8.31;
  double fluidity = 0;
  for (int k = 0; k < LAYERS; k++) {
    const double z = (k + 0.5) / LAYERS, t = ice.melting * pow(ice.surface / ice.melting, z);
    fluidity += z * z * exp(activation / ice.melting - activation / t) / (viscosity * LAYERS);
  }
  return 2 * (1 - ICE_DENSITY / water_density) * ICE_DENSITY * gravity * pow(ice.thickness, 3) *
         fluidity;
}
