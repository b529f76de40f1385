// The eigenvalue with the largest real part, by the Krylov–Schur method on SLEPc's bases and dense
// solvers. The caller applies the operator. Unlike an EPS, this can be saved after any product,
// which matters because one solve on a fine grid can outlast a job.
#pragma once

#include "nacre/file.h"

#include <slepcbv.h>
#include <slepcds.h>

enum { KRYLOV_SIZE = 20 };

// A V = V H, for the first `columns` columns of V on the left and one more on the right.
typedef struct {
  BV basis;
  DS schur;
  int size, columns, restarts;
  double hessenberg[KRYLOV_SIZE][KRYLOV_SIZE + 1]; // By columns.
} Krylov;

// All are collective. `size`, at most KRYLOV_SIZE, is the number of columns between restarts.
Krylov front_krylov_create(Vec like, int size);
void front_krylov_clear(Krylov *krylov);
void front_krylov_start(Krylov *krylov, Vec guess);

// Sets `vector` to the one that the operator must be applied to next.
void front_krylov_next(const Krylov *krylov, Vec vector);

// Takes that product. Once the relative residual is under `tolerance`, returns the eigenvalue's
// modulus and sets the eigenvector's two parts. Until then it returns NAN.
double front_krylov_extend(Krylov *krylov, Vec product, double tolerance, Vec real, Vec imaginary);

// `like` describes one vector in the file. Loading may be on other ranks.
void front_krylov_save(const Krylov *krylov, NacreFile *file, NacreArray like);
void front_krylov_load(Krylov *krylov, NacreFile *file, NacreArray like);
