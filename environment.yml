# Nacre's libraries and test tools, for a machine where you are not root:
#   conda env create -f environment.yml && conda activate nacre && make
name: nacre
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - make
  - pkg-config
  - openmpi
  - petsc=*=*real*
  - slepc=*=*real*
  - hdf5=*=mpi_openmpi*
  - libnetcdf=*=mpi_openmpi*
  - muparser
  - fftw
  - openblas>=0.3.20
  - yaml
  - jansson
  - zlib
  - cmocka
  - pytest
  - pytest-xdist
  - numpy
  - scipy
  - h5py
  - h5netcdf
  - xarray
  - pyyaml
  - matplotlib-base
  - vtk  # Only for make verify.
