// Running a sweep: the queue of members, the groups of ranks, and who takes which member.
#include "core/run/sweep_run.h"

#include "core/files/disk.h"
#include "core/run/folder.h"
#include "core/run/sweep_folder.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  int member;
  bool failed_before;
  double wall_limit;
} Waiting;

typedef struct {
  NacreSweepFolder home;
  int first, count; // The members that this job is for.
  int left;
  Waiting *queue; // Those still to run, in order.
  int group_size, groups;
} Pool;

// How many members came to each outcome, and how many are further on than before this job.
typedef struct {
  int outcomes[NACRE_STOPPED + 1], advanced;
} Tally;

static int failed_last(const void *one, const void *other) {
  const Waiting *a = one, *b = other;
  return a->failed_before != b->failed_before ? a->failed_before - b->failed_before
                                              : a->member - b->member;
}

// Checks each member against its folder, and queues those with work left. Members that failed
// before go last, lest they use up every job.
static bool fill_queue(Pool *pool, char **error) {
  const NacreSweepFolder *home = &pool->home;
  for (int member = pool->first; member < pool->first + pool->count; member++) {
    NacreCase *c = nacre_member_case(home, member);
    NACRE_SCOPED char *folder = nacre_member_folder(home, member);
    NacreFolderState state =
        c->refusal ? NACRE_DONE : nacre_folder_state(home->job, home->comm, folder, c);
    if (state != NACRE_DONE)
      pool->queue[pool->left++] = (Waiting){member, state == NACRE_FAILED_BEFORE,
                                            nacre_case_number_or(c, "time.wall_limit", INFINITY)};
    if (!nacre_member_accepted(c, member, error))
      return false;
  }
  if (!home->sweep->chain)
    qsort(pool->queue, pool->left, sizeof *pool->queue, failed_last);
  if (!pool->left && !nacre_rank(home->comm))
    printf("all %d members of %s have finished already\n", pool->count, home->folder);
  return true;
}

typedef enum { FITS, PLAN_REFUSED, TOO_LARGE } Fit;

static Fit try_group_size(Pool *pool, int size, char **error) {
  pool->group_size = size;
  int room = pool->home.sweep->chain ? 1 : nacre_ranks(pool->home.comm) / size;
  pool->groups = room < pool->left ? room : pool->left;
  free(*error);
  *error = NULL;
  for (int i = 0; i < pool->left; i++) {
    NacreCase *c = nacre_member_case(&pool->home, pool->queue[i].member);
    NacrePlan plan = nacre_plan_make(c, size);
    Fit fit = c->refusal ? PLAN_REFUSED : TOO_LARGE;
    plan.ranks = size; // Groups are laid side by side whether or not all their ranks work.
    nacre_plan_require_memory(&plan, pool->home.job->memory, pool->groups, c);
    nacre_plan_clear(&plan);
    if (!nacre_member_accepted(c, pool->queue[i].member, error))
      return fit;
  }
  return FITS;
}

// Many small groups waste least. They grow if memory is short, and shrink if a model cannot use
// them. All are equal, so a member's result does not depend on which group gets to it first.
static bool choose_groups(Pool *pool, int size, char **error) {
  int ranks = nacre_ranks(pool->home.comm);
  if (size)
    return try_group_size(pool, size, error) == FITS;
  size = pool->home.sweep->chain ? ranks : ranks > pool->left ? ranks / pool->left : 1;
  Fit fit = try_group_size(pool, size, error);
  while (fit == TOO_LARGE && size < ranks)
    fit = try_group_size(pool, size = ranks / (ranks / (size + 1)), error);
  while (fit == PLAN_REFUSED && size > 1)
    fit = try_group_size(pool, --size, error);
  return fit == FITS;
}

static NacreOutcome run_member(const Pool *pool, MPI_Comm group, int member, char **message) {
  NACRE_SCOPED char *folder = nacre_member_folder(&pool->home, member);
  NacreSettings settings = nacre_sweep_settings(pool->home.sweep, member, pool->home.folder);
  NacreOutcome outcome = nacre_run(pool->home.job, group, &settings, folder, message);
  nacre_settings_clear(&settings);
  return outcome;
}

// A group claims a place in the queue by making a folder, which is atomic on every file system
// and needs no rank to act as a server.
static char *claim_path(const Pool *pool, int place) {
  return place < 0 ? nacre_format("%s/.claims/stop", pool->home.folder)
                   : nacre_format("%s/.claims/%d", pool->home.folder, place);
}

static void clear_claims(const Pool *pool) {
  NACRE_SCOPED char *claims = nacre_format("%s/.claims", pool->home.folder);
  if (nacre_rank(pool->home.comm) || !nacre_disk_exists(claims))
    return;
  for (int place = -1; place < pool->home.sweep->count; place++) {
    NACRE_SCOPED char *path = claim_path(pool, place);
    rmdir(path);
  }
  rmdir(claims);
}

// If the claim cannot be made for another reason, the member's own lock still guards it.
static bool claim(const Pool *pool, MPI_Comm group, int place) {
  NACRE_SCOPED char *path = claim_path(pool, place);
  return pool->groups == 1 ||
         nacre_share(group, !nacre_rank(group) && (!mkdir(path, 0777) || errno != EEXIST));
}

static bool must_stop(const Pool *pool, MPI_Comm group, double wall_limit) {
  int reasons = nacre_job_stop_reasons(pool->home.job, group, wall_limit, 0);
  MPI_Allreduce(MPI_IN_PLACE, &reasons, 1, MPI_INT, MPI_BOR, group);
  return reasons;
}

static void announce(const Pool *pool, MPI_Comm group, int member, const char *news, FILE *stream) {
  if (!nacre_rank(group))
    fprintf(stream, "%smember %s: %s\n", stream == stderr ? "nacre: " : "",
            nacre_sweep_name(pool->home.sweep, member), news);
  fflush(stream);
}

// The tally is kept on the group's first rank.
static void work_through_queue(const Pool *pool, MPI_Comm group, int index, Tally *tally) {
  // Group N takes place N unclaimed and without looking at the clock, so every job does some work.
  for (int place = index; place < pool->left; place = (int)fmax(place + 1, pool->groups)) {
    int member = pool->queue[place].member;
    if (place != index && must_stop(pool, group, pool->queue[place].wall_limit))
      return;
    if (place != index && !claim(pool, group, place))
      continue;
    announce(pool, group, member, "started", stdout);
    NACRE_SCOPED char *message = NULL;
    NacreOutcome outcome = run_member(pool, group, member, &message);
    bool failed_anew =
        (outcome == NACRE_MISSED || outcome == NACRE_FAILED) && !pool->queue[place].failed_before;
    if (!nacre_rank(group)) {
      tally->outcomes[outcome]++;
      tally->advanced += outcome == NACRE_FINISHED || outcome == NACRE_STOPPED || failed_anew;
    }
    announce(pool, group, member,
             message                    ? message
             : outcome == NACRE_STOPPED ? "stopped"
                                        : "finished",
             message ? stderr : stdout);
    if (outcome >= NACRE_STALLED || (pool->home.sweep->chain && outcome > NACRE_MISSED))
      return;
  }
}

// Collective.
static NacreOutcome conclude(const Pool *pool, Tally tally, char **message) {
  MPI_Allreduce(MPI_IN_PLACE, &tally, sizeof tally / sizeof(int), MPI_INT, MPI_SUM,
                pool->home.comm);
  const int *count = tally.outcomes;
  int broken = count[NACRE_FAILED] + count[NACRE_REFUSED], failed = broken + count[NACRE_MISSED];
  int waiting = pool->left - count[NACRE_FINISHED] - failed;
  if (!nacre_rank(pool->home.comm))
    printf("%d finished, %d failed, %d left: see `nacre status %s`\n",
           pool->count - failed - waiting, failed, waiting, pool->home.folder);
  if (!waiting || (pool->home.sweep->chain && broken))
    return count[NACRE_REFUSED] ? NACRE_REFUSED : failed ? NACRE_FAILED : NACRE_FINISHED;
  // Stopped outranks failed, so that a job that requeues itself carries on with the others.
  if (tally.advanced)
    return NACRE_STOPPED;
  if (!count[NACRE_STALLED])
    nacre_set_error(message, "the job was stopped before any member got further than before");
  return NACRE_STALLED;
}

static void pass_on_signal(void *job) {
  nacre_job_signalled(job, MPI_COMM_WORLD);
}

static NacreOutcome run_groups(Pool *pool, char **message) {
  NacreJob *job = pool->home.job;
  int rank = nacre_rank(pool->home.comm), index = rank / pool->group_size;
  NACRE_SCOPED char *stop_file = claim_path(pool, -1), *claims = nacre_disk_parent(stop_file);
  clear_claims(pool);
  if (!rank && nacre_disk_make_folder(claims, message))
    printf("%d of %d members to run, %d at a time, on %d rank%s each\n", pool->left, pool->count,
           pool->groups, pool->group_size, pool->group_size > 1 ? "s" : "");
  if (!nacre_agree(pool->home.comm, message))
    return NACRE_FAILED;
  job->stop_file = stop_file;
  job->runs_at_once = pool->groups;
  job->quiet = pool->groups > 1;
  Tally tally = {0};
  MPI_Comm group;
  MPI_Comm_split(pool->home.comm, index < pool->groups ? index : MPI_UNDEFINED, 0, &group);
  if (group != MPI_COMM_NULL) {
    work_through_queue(pool, group, index, &tally);
    MPI_Comm_free(&group);
  }
  nacre_idle_barrier(pool->home.comm, pass_on_signal, job);
  job->stop_file = NULL;
  NacreOutcome outcome = conclude(pool, tally, message);
  clear_claims(pool);
  return outcome;
}

NacreOutcome nacre_sweep_run(const NacreSweep *sweep, NacreJob *job, MPI_Comm comm,
                             const char *folder, int group_size, char **message) {
  NACRE_SCOPED Waiting *queue = nacre_alloc(sweep->count, sizeof *queue);
  Pool pool = {{sweep, job, comm, folder}, 0, sweep->count, .queue = queue};
  if (!nacre_sweep_check_index(&pool.home, message) || !fill_queue(&pool, message))
    return NACRE_REFUSED;
  if (!pool.left)
    return NACRE_FINISHED;
  if (!choose_groups(&pool, group_size, message))
    return NACRE_REFUSED;
  int lock;
  NacreOutcome outcome = NACRE_FAILED;
  if (nacre_folder_take(comm, folder, job->lock, NACRE_LOCK_PATIENCE, &lock, message) &&
      nacre_sweep_store(&pool.home, message))
    outcome = run_groups(&pool, message);
  if (lock >= 0)
    close(lock);
  return outcome;
}

// The tasks of an array start together, and each holds the sweep's lock for a moment at most.
static bool store_once(const NacreSweepFolder *home, char **error) {
  int lock = -1;
  bool stored = nacre_sweep_is_stored(home) ||
                (nacre_folder_take(home->comm, home->folder, home->job->lock, 60, &lock, error) &&
                 (nacre_sweep_is_stored(home) || nacre_sweep_store(home, error)));
  if (lock >= 0)
    close(lock);
  return stored;
}

static bool check_member(const NacreSweepFolder *home, int member, char **error) {
  NacreCase *c = nacre_member_case(home, member);
  NacrePlan plan = nacre_plan_make(c, nacre_ranks(home->comm));
  nacre_plan_clear(&plan);
  return nacre_member_accepted(c, member, error) && nacre_sweep_check_siblings(home, member, error);
}

NacreOutcome nacre_sweep_run_part(const NacreSweep *sweep, NacreJob *job, MPI_Comm comm,
                                  const char *folder, int first, int count, char **message) {
  NACRE_SCOPED Waiting *queue = nacre_alloc(count, sizeof *queue);
  Pool pool = {{sweep, job, comm, folder}, first, count, .queue = queue, .groups = 1};
  if (!nacre_sweep_check_index(&pool.home, message))
    return NACRE_REFUSED;
  for (int member = first; member < first + count; member++)
    if (!check_member(&pool.home, member, message))
      return NACRE_REFUSED;
  if (!store_once(&pool.home, message))
    return NACRE_FAILED;
  if (count == 1)
    return run_member(&pool, comm, first, message);
  if (!fill_queue(&pool, message))
    return NACRE_REFUSED;
  Tally tally = {0};
  work_through_queue(&pool, comm, 0, &tally);
  return conclude(&pool, tally, message);
}
