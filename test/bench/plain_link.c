// Two ranks exchange messages, as in a transpose. Prints the seconds that a short one takes, and
// the bytes a second that each rank sends in long ones.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHORT = 8, LONG = 4 << 20 };

static double exchange_seconds(int bytes, int repeats) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char *buffer = malloc(2 * (size_t)bytes);
  for (int k = 0; k < bytes; k++)
    buffer[k] = (char)k;
  double began = 0;
  for (int k = -2; k < repeats; k++) { // The first ones connect, and touch the memory.
    began = k ? began : MPI_Wtime();
    // Ranks that fall out of step would take turns: one's answer waits behind its own long message.
    if (bytes == LONG)
      MPI_Barrier(MPI_COMM_WORLD);
    MPI_Sendrecv(buffer, bytes, MPI_BYTE, 1 - rank, 0, buffer + bytes, bytes, MPI_BYTE, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  free(buffer);
  return (MPI_Wtime() - began) / repeats;
}

int main(void) {
  int rank;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double latency = exchange_seconds(SHORT, 2000), bandwidth = LONG / exchange_seconds(LONG, 10);
  if (!rank)
    printf("%g %g\n", latency, bandwidth);
  MPI_Finalize();
}
