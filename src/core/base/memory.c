// How much memory a node will let this job have.
#include "core/run/plan.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// The number in a file, or infinity if it is absent or says "max".
static double limit_in(const char *path) {
  char text[32] = "";
  FILE *file = fopen(path, "r");
  if (!file)
    return INFINITY;
  double limit = fgets(text, sizeof text, file) ? strtod(text, NULL) : 0;
  fclose(file);
  return limit > 0 ? limit : INFINITY;
}

// Schedulers and containers cap memory through a control group, or through any group above it.
static double control_group_limit(void) {
  double limit = INFINITY;
  FILE *groups = fopen("/proc/self/cgroup", "r");
  if (!groups)
    return limit;
  for (char line[4096]; fgets(line, sizeof line, groups);) {
    bool unified = nacre_starts_with(line, "0::");
    char *group = strchr(line, '/');
    if (!group || !(unified || strstr(line, ":memory:")))
      continue;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
      *end = 0;
      NACRE_SCOPED char *path =
          nacre_format("/sys/fs/cgroup%s%s/memory.%s", unified ? "" : "/memory", group,
                       unified ? "max" : "limit_in_bytes");
      limit = fmin(limit, limit_in(path));
    }
  }
  fclose(groups);
  return limit;
}

NacreNodeMemory nacre_node_memory(MPI_Comm comm) {
  MPI_Comm shared;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
  struct rlimit address_space;
  getrlimit(RLIMIT_AS, &address_space);
  double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  NacreNodeMemory node = {fmin(physical, control_group_limit()), nacre_ranks(shared),
                          (double)address_space.rlim_cur};
  MPI_Comm_free(&shared);

  struct {
    double share;
    int rank;
  } least = {fmin(node.bytes / node.ranks, node.bytes_per_process), nacre_rank(comm)};
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC, comm);
  MPI_Bcast(&node, sizeof node, MPI_BYTE, least.rank, comm);
  return node;
}
