// Built and run before anything else, to stop a build on libraries that would give wrong numbers
// or crash. It does not start MPI, so it can run on a login node.
#include <H5pubconf.h>
#include <petscconf.h>
#include <petscversion.h>

#if defined PETSC_USE_COMPLEX
#error "This PETSc has complex scalars. Nacre needs one built with --with-scalar-type=real."
#elif defined PETSC_USE_REAL_SINGLE || !defined PETSC_USE_REAL_DOUBLE
#error "This PETSc is not in double precision. Nacre needs one built with --with-precision=double."
#elif defined PETSC_HAVE_64BIT_BLAS_INDICES
#error "This PETSc uses a BLAS with 64-bit integers. Nacre needs the usual one, with 32-bit ones."
#elif defined PETSC_HAVE_MPIUNI
#error "This PETSc was built without MPI. Nacre needs one built with the MPI of CC."
#elif PETSC_VERSION_LT(3, 18, 0)
#error "This PETSc is too old. Nacre needs 3.18 or later."
#elif !defined H5_HAVE_PARALLEL
#error "This HDF5 is serial. Nacre needs a parallel one: set HDF5 to its pkg-config name."
#endif

#include <dlfcn.h>
#include <hdf5.h>
#include <link.h>
#include <netcdf.h>
#include <netcdf_meta.h>
#include <slepcsys.h>

#if !NC_HAS_HDF5
#error "This netCDF was built without HDF5. Nacre needs one that reads netCDF-4."
#endif

double ddot_(const void *n, const double *x, const void *x_step, const double *y,
             const void *y_step);
void ilaver_(void *major, void *minor, void *patch);

// Read as one 64-bit integer, a 1 and a -1 make a negative length.
static bool has_wide_integers(void) {
  int32_t length[2] = {1, -1}, version[3][2] = {{0, -1}};
  int64_t step = 1;
  ilaver_(version[0], version[1], version[2]);
  return ddot_(length, &(double){1}, &step, &(double){1}, &step) != 1 || version[0][1] != -1;
}

// Whether a loaded library reaches another MPI or HDF5 than the program does.
static int uses_another(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  const char *const marks[][2] = {{"PMPI_Comm_rank", "MPI"}, {"H5open", "HDF5"}};
  void *handle = *library->dlpi_name ? dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  for (int k = 0; handle && k < 2; k++) {
    Dl_info theirs, ours;
    if (dladdr(dlsym(handle, marks[k][0]), &theirs) &&
        dladdr(dlsym(RTLD_NEXT, marks[k][0]), &ours) && theirs.dli_fbase != ours.dli_fbase)
      return fprintf(stderr,
                     "%s was built on another %s, %s, than Nacre's, %s. All must share one.\n",
                     library->dlpi_name, marks[k][1], theirs.dli_fname, ours.dli_fname);
  }
  return 0;
}

int main(void) {
  // These calls also keep the linker from dropping their libraries.
  unsigned major, minor, release;
  int started;
  H5get_libversion(&major, &minor, &release);
  MPI_Initialized(&started);
  PetscGetVersionNumber(NULL, NULL, NULL, NULL);
  SlepcGetVersionNumber(NULL, NULL, NULL, NULL);
  nc_inq_libvers();
  if (major != H5_VERS_MAJOR || minor != H5_VERS_MINOR)
    fprintf(stderr, "HDF5's headers are of version %d.%d, but its library is %u.%u.\n",
            H5_VERS_MAJOR, H5_VERS_MINOR, major, minor);
  else if (!dlsym(RTLD_NEXT, "H5Pset_fapl_mpio"))
    fputs("HDF5's headers are parallel, but its library is serial.\n", stderr);
  else if (has_wide_integers())
    fputs("This BLAS or LAPACK has 64-bit integers. Nacre needs the usual 32-bit ones: set BLAS.\n",
          stderr);
  else
    return dl_iterate_phdr(uses_another, NULL) != 0;
  return 1;
}
