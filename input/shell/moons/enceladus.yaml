# The ocean of Enceladus. Each value has its plausible range and its source: see doc/oceans.md.
# The water is assumed to be at the freezing point under the ice and 4 MPa.
model: shell
task: regime
ocean:
  rotation_rate: 5.307e-5  # Well known. PMC9299536, table 1
  gravity: 0.113           # At the surface: same table. Assumed up to 0.14 in the ocean
  radius: 231.2e3          # 252 km less 20.8 km of ice: same table. Ice assumed 10 to 50 km
  depth: 39.2e3            # Same table. Assumed 10 to 60 km
  heat_flux: 0.048         # Conducted through that ice from 59 K: same table. So 0.02 to 0.1
  # TEOS-10, from -5.4e-5 in fresh water to 4.9e-5 at 40 g/kg. It is negative below about 19 g/kg,
  # and PlanetProfile takes 10 g/kg: then a stable layer lies under the ice.
  expansivity: 3.8e-5
  density: 1030            # TEOS-10: 1002 to 1034 over those salinities
  heat_capacity: 3970      # TEOS-10: 3940 to 4200 over those salinities
  viscosity: 1.8e-6        # IAPWS, pure water: 1.78e-6 to 1.80e-6 over the depth
  diffusivity: 1.33e-7     # IAPWS, pure water: 1.32e-7 to 1.33e-7 over the depth
  salinity: 35             # Assumed, of sea salt
  ice: {thickness: 20.8e3, surface_temperature: 59}  # As above
