// What a case will need and give on some number of ranks, and whether the machine can hold it.
#pragma once

#include "core/case/case.h"

typedef struct {
  char *name, *long_name, *units;
  bool averaged;
  bool decides; // Whether the run has settled.
  size_t scale; // The column that its changes are measured against: by default, itself.
} NacreColumn;

typedef struct {
  char *name;
  size_t content, throughput; // Columns.
} NacreBudget;

struct NacrePlan {
  int ranks; // Those that will work.
  double bytes;
  int64_t steps; // From nacre_plan_steps, or 0.
  bool no_snapshots;
  char *notes;   // Whole lines.
  char *results; // Names between spaces.
  size_t column_count;
  NacreColumn *columns;

  bool averages;       // Whether any column is averaged.
  bool names_deciders; // Otherwise every averaged column decides.
  size_t budget_count;
  NacreBudget *budgets;
  double period; // Of a forcing, or 0.
  char *targets; // From nacre_plan_target: names between spaces.
  char *derived; // From nacre_plan_derived, likewise.
};

// The position of an averaged series among the columns, or -1.
int nacre_plan_column(const NacrePlan *plan, const char *name);

// Asks the model, and refuses an `expect` that the run could not meet. Does nothing to a case that
// is refused already.
NacrePlan nacre_plan_make(NacreCase *c, int ranks);
void nacre_plan_clear(NacrePlan *plan);

// The plan as lines of text.
char *nacre_plan_text(const NacrePlan *plan, int ranks);

// The node that has the least memory for each of its ranks.
typedef struct {
  double bytes;
  int ranks;
  double bytes_per_process; // As ulimit allows.
} NacreNodeMemory;

// Collective.
NacreNodeMemory nacre_node_memory(MPI_Comm comm);

// The bytes that a working rank may take, with `copies` such runs side by side.
double nacre_plan_allowance(const NacrePlan *plan, NacreNodeMemory node, int copies);

// Refuses the case if it needs more.
void nacre_plan_require_memory(const NacrePlan *plan, NacreNodeMemory node, int copies,
                               NacreCase *c);
