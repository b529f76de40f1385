# The ocean of Europa. Each value has its plausible range and its source: see doc/oceans.md.
# The water is assumed to be at the freezing point under the ice and 75 MPa.
model: shell
task: regime
ocean:
  rotation_rate: 2.05e-5  # Well known. PMC9299536, table 1
  gravity: 1.315          # At the surface: same table. Assumed up to 1.45 in the ocean
  radius: 1546.0e3        # 1561 km less 15 km of ice: same table. Ice assumed 5 to 35 km
  depth: 85.0e3           # Same table. Assumed 60 to 150 km
  heat_flux: 0.039        # Conducted through that ice from 110 K: same table. So 0.017 to 0.12
  expansivity: 2.0e-4     # TEOS-10: 1.5e-4 in fresh water to 2.1e-4 at 40 g/kg; 6e-5 under the ice
  density: 1060           # TEOS-10: 1035 to 1066 over those salinities
  heat_capacity: 3790     # TEOS-10: 3760 to 3950 over those salinities
  viscosity: 1.7e-6       # IAPWS, pure water: 1.6e-6 to 1.8e-6 over the depth
  diffusivity: 1.47e-7    # IAPWS, pure water: 1.35e-7 to 1.55e-7 over the depth
  salinity: 35            # Assumed, of sea salt
  ice: {thickness: 15.0e3, surface_temperature: 110}  # As above
