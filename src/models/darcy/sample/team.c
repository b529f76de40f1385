#include "models/darcy/sample/team.h"

#include "models/darcy/dense.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

Team darcy_team_plan(const Problem *p, int chains, int ranks) {
  int groups = (int)nacre_least(chains, ranks);
  return (Team){chains, groups,
                p->method == DIRECT ? 1 : darcy_partition(p->grid, ranks / groups).ranks};
}

static int first_chain(const Team *t, int group) {
  return (int)nacre_split(t->chains, t->groups, group);
}

Team darcy_team_create(const Problem *p, int chains, MPI_Comm comm) {
  Team t = darcy_team_plan(p, chains, nacre_ranks(comm));
  int group = nacre_rank(comm) / t.group_size;
  t.all = t.across = comm;
  t.group = MPI_COMM_SELF;
  if (t.group_size > 1) {
    MPI_Comm_split(comm, group, 0, &t.group);
    MPI_Comm_split(comm, nacre_rank(t.group), 0, &t.across);
  }
  t.first = first_chain(&t, group);
  t.count = first_chain(&t, group + 1) - t.first;
  t.leads = !nacre_rank(t.group);
  return t;
}

void darcy_team_clear(Team *t) {
  if (t->group_size == 1)
    return;
  MPI_Comm_free(&t->group);
  MPI_Comm_free(&t->across);
}

static void share(const Team *t, int chain, int group, size_t size, const double *parts,
                  double *part) {
  if (chain >= t->first && chain < t->first + t->count)
    memcpy(part, parts + (chain - t->first) * size, size * sizeof *part);
  MPI_Bcast(part, nacre_int((int64_t)size), MPI_DOUBLE, group * t->group_size, t->all);
}

void darcy_team_gather(const Team *t, size_t size, const double *parts, double *all) {
  for (int group = 0; group < t->groups; group++)
    for (int chain = first_chain(t, group); chain < first_chain(t, group + 1); chain++)
      share(t, chain, group, size, parts, all + chain * size);
}

void darcy_team_sum(const Team *t, size_t size, const double *parts, double *sum) {
  NACRE_SCOPED double *part = nacre_alloc(size, sizeof *part);
  memset(sum, 0, size * sizeof *sum);
  for (int group = 0; group < t->groups; group++)
    for (int chain = first_chain(t, group); chain < first_chain(t, group + 1); chain++) {
      share(t, chain, group, size, parts, part);
      add_scaled((int64_t)size, 1, part, sum);
    }
}

void darcy_team_sum_rows(const Team *t, size_t size, const double *parts, double *sum) {
  Team across = *t;
  across.all = t->across;
  across.group_size = 1;
  darcy_team_sum(&across, size, parts, sum);
}

NacreAxis darcy_team_axis(const Team *t) {
  return (NacreAxis){"chain", t->chains, NULL, "Number of the chain", "1"};
}
