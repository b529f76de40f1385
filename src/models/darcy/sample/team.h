// How chains are shared among ranks. A group of ranks splits one grid, and takes its chains in
// turn.
#pragma once

#include "models/darcy/problem.h"

typedef struct {
  int chains, groups, group_size;
  MPI_Comm all, group, across; // The last joins the ranks that have the same rows.
  int first, count;            // The chains of this rank's group.
  bool leads;                  // Whether this rank is the first of its group.
} Team;

// The first three members only. It uses groups × group_size of the ranks.
Team darcy_team_plan(const Problem *problem, int chains, int ranks);

static inline int most_chains(const Team *t) {
  return (t->chains + t->groups - 1) / t->groups;
}

// The rest are collective.
Team darcy_team_create(const Problem *problem, int chains, MPI_Comm comm);
void darcy_team_clear(Team *team);

// `parts` has `size` numbers for each of the group's chains. Every rank gets those of all the
// chains, or their sum. They are added in the chains' order, so that the ranks do not matter.
void darcy_team_gather(const Team *team, size_t size, const double *parts, double *all);
void darcy_team_sum(const Team *team, size_t size, const double *parts, double *sum);

// The same sum, of parts that differ among the ranks of a group, as their rows do.
void darcy_team_sum_rows(const Team *team, size_t size, const double *parts, double *sum);

// The axis of all the chains.
NacreAxis darcy_team_axis(const Team *team);
