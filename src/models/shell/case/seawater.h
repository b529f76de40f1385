// Seawater near its freezing point, and ice. Salinity is in g/kg, temperature in °C and all else in
// SI units. doc/oceans.md has the sources, and how far these are from TEOS-10.
#pragma once

// The fits hold up to these.
#define MOST_SALINITY 42.0
#define MOST_PRESSURE 100e6

#define ICE_DENSITY 917.0
#define LATENT_HEAT 3.34e5
#define FREEZING_PER_PASCAL 7.61e-8
#define FREEZING_PER_SALINITY 0.0575

double shell_freezing_point(double salinity, double pressure);

// The expansivity is curvature × (T - density maximum).
double shell_density_maximum(double salinity, double pressure);
double shell_density_curvature(double salinity, double pressure, double temperature);

double shell_haline_contraction(double salinity, double pressure);

// A shell of ice between its surface and its melting point, both in kelvin.
typedef struct {
  double thickness, surface, melting;
} IceShell;

double shell_ice_heat_flux(IceShell ice);

// The diffusivity of its thickness as it floats, given its viscosity at the melting point.
double shell_ice_spreading(IceShell ice, double viscosity, double gravity, double water_density);
