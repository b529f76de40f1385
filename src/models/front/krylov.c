#include "models/front/krylov.h"

#include "nacre/text.h"

#include <math.h>
#include <string.h>

Krylov front_krylov_create(Vec like, int size) {
  Krylov krylov = {.size = size};
  BVCreate(PetscObjectComm((PetscObject)like), &krylov.basis);
  BVSetSizesFromVec(krylov.basis, like, size + 1);
  BVSetType(krylov.basis, BVSVEC);
  DSCreate(PETSC_COMM_SELF, &krylov.schur);
  DSSetType(krylov.schur, DSNHEP);
  DSAllocate(krylov.schur, KRYLOV_SIZE);
  SlepcSC order;
  DSGetSlepcSC(krylov.schur, &order);
  order->comparison = SlepcCompareLargestReal;
  return krylov;
}

void front_krylov_clear(Krylov *krylov) {
  BVDestroy(&krylov->basis);
  DSDestroy(&krylov->schur);
}

void front_krylov_start(Krylov *krylov, Vec guess) {
  double norm;
  VecNorm(guess, NORM_2, &norm);
  BVInsertVec(krylov->basis, 0, guess);
  BVScaleColumn(krylov->basis, 0, 1 / norm);
  krylov->columns = krylov->restarts = 0;
  memset(krylov->hessenberg, 0, sizeof krylov->hessenberg);
}

void front_krylov_next(const Krylov *krylov, Vec vector) {
  BVCopyVec(krylov->basis, krylov->columns, vector);
}

// H = Q T Qᵀ, with the eigenvalues by falling real part.
static void decompose(Krylov *krylov, double *real, double *imaginary) {
  double *matrix;
  DSSetDimensions(krylov->schur, krylov->columns, 0, 0);
  DSGetArray(krylov->schur, DS_MAT_A, &matrix);
  for (int j = 0; j < KRYLOV_SIZE; j++)
    memcpy(matrix + j * KRYLOV_SIZE, krylov->hessenberg[j], KRYLOV_SIZE * sizeof *matrix);
  DSRestoreArray(krylov->schur, DS_MAT_A, &matrix);
  DSSetState(krylov->schur, DS_STATE_RAW);
  DSSolve(krylov->schur, real, imaginary);
  DSSort(krylov->schur, real, imaginary, NULL, NULL, NULL);
}

// Keeps the leading Schur vectors. `remainder` is the last element of H.
static void restart(Krylov *krylov, int kept, double remainder) {
  double *triangle, *rotation;
  DSGetArray(krylov->schur, DS_MAT_A, &triangle);
  DSGetArray(krylov->schur, DS_MAT_Q, &rotation);
  kept += triangle[(kept - 1) * KRYLOV_SIZE + kept] != 0; // A complex pair stays together.
  memset(krylov->hessenberg, 0, sizeof krylov->hessenberg);
  for (int j = 0; j < kept; j++) {
    memcpy(krylov->hessenberg[j], triangle + j * KRYLOV_SIZE, kept * sizeof *triangle);
    krylov->hessenberg[j][kept] = remainder * rotation[j * KRYLOV_SIZE + krylov->columns - 1];
  }
  Mat q;
  MatCreateSeqDense(PETSC_COMM_SELF, KRYLOV_SIZE, KRYLOV_SIZE, rotation, &q);
  BVMultInPlace(krylov->basis, q, 0, kept);
  MatDestroy(&q);
  DSRestoreArray(krylov->schur, DS_MAT_Q, &rotation);
  DSRestoreArray(krylov->schur, DS_MAT_A, &triangle);
  BVCopyColumn(krylov->basis, krylov->columns, kept);
  krylov->columns = kept;
  krylov->restarts++;
}

double front_krylov_extend(Krylov *krylov, Vec product, double tolerance, Vec real, Vec imaginary) {
  double *column = krylov->hessenberg[krylov->columns++], norm;
  PetscBool invariant;
  BVSetActiveColumns(krylov->basis, 0, krylov->columns);
  BVInsertVec(krylov->basis, krylov->columns, product);
  BVOrthogonalizeColumn(krylov->basis, krylov->columns, column, &norm, &invariant);
  column[krylov->columns] = norm;
  if (!isfinite(norm)) {
    krylov->restarts = INT_MAX;
    return NAN;
  }
  if (!invariant)
    BVScaleColumn(krylov->basis, krylov->columns, 1 / norm);
  if (!invariant && krylov->columns < krylov->size)
    return NAN;

  double values[2][KRYLOV_SIZE], last_element, *vectors;
  decompose(krylov, values[0], values[1]);
  DSVectors(krylov->schur, DS_MAT_X, &(PetscInt){0}, &last_element);
  double modulus = hypot(values[0][0], values[1][0]);
  if (!invariant && !(norm * last_element < tolerance * modulus)) {
    restart(krylov, krylov->size / 2, norm);
    return NAN;
  }
  DSGetArray(krylov->schur, DS_MAT_X, &vectors);
  BVMultVec(krylov->basis, 1, 0, real, vectors);
  VecSet(imaginary, 0);
  if (values[1][0] != 0)
    BVMultVec(krylov->basis, 1, 0, imaginary, vectors + KRYLOV_SIZE);
  DSRestoreArray(krylov->schur, DS_MAT_X, &vectors);
  return modulus;
}

static void move_basis(const Krylov *krylov, NacreFile *file, NacreArray array, bool saving) {
  for (int j = 0; j <= krylov->columns; j++) {
    NACRE_SCOPED char *name = nacre_format("basis_%d", j);
    array.name = name;
    Vec column;
    double *values;
    BVGetColumn(krylov->basis, j, &column);
    VecGetArray(column, &values);
    if (saving)
      nacre_file_write(file, &array, values);
    else
      nacre_file_read(file, &array, values);
    VecRestoreArray(column, &values);
    BVRestoreColumn(krylov->basis, j, &column);
  }
}

static const NacreBox WHOLE = {{0}, {KRYLOV_SIZE, KRYLOV_SIZE + 1}};
static const NacreArray HESSENBERG = {
    "hessenberg",
    "the operator in the basis",
    "1",
    2,
    {{"basis_column", KRYLOV_SIZE}, {"basis_row", KRYLOV_SIZE + 1}},
    1,
    &WHOLE};

void front_krylov_save(const Krylov *krylov, NacreFile *file, NacreArray like) {
  nacre_file_set_number(file, "basis_columns", krylov->columns);
  nacre_file_set_number(file, "restarts", krylov->restarts);
  nacre_file_write_whole(file, &HESSENBERG, (const double *)krylov->hessenberg);
  move_basis(krylov, file, like, true);
}

void front_krylov_load(Krylov *krylov, NacreFile *file, NacreArray like) {
  krylov->columns = (int)nacre_file_number(file, "basis_columns");
  krylov->restarts = (int)nacre_file_number(file, "restarts");
  nacre_file_read(file, &HESSENBERG, (double *)krylov->hessenberg);
  move_basis(krylov, file, like, false);
}
