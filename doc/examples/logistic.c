// A model of your own: logistic growth, dN/dt = rate N (1 - N), by the midpoint rule.
//
//   mpicc logistic.c $(pkg-config --cflags --libs nacre) -o mine
//   ./mine run logistic.yaml
#include <nacre/program.h>

#include <stdlib.h>

static const NacreKey keys[] = {
    {"physics.rate", NACRE_FORMULA, "Growth rate", .variables = "t", .required = true},
    {"initial.population", NACRE_REAL, "N at time 0", .range = "(0, 1]", .fallback = "0.01"},
    {0}};

typedef struct {
  NacreRun *run;
  NacreFormula *rate;
  double population;
} Logistic;

static void check(NacreCase *c) {
  nacre_case_derive(c, "time.dt", "0.01");
}

static void plan(NacreCase *c, int ranks, NacrePlan *plan) {
  (void)c, (void)ranks;
  nacre_plan_use_ranks(plan, 1);
  nacre_plan_series(plan, "population", "share of the carrying capacity", "1");
}

static void *create(NacreRun *run) {
  Logistic *model = nacre_alloc(1, sizeof *model);
  *model = (Logistic){.run = run, .rate = nacre_case_formula(run->input, "physics.rate")};
  return model;
}

static void destroy(void *self) {
  nacre_formula_destroy(((Logistic *)self)->rate);
  free(self);
}

static void save(void *self, NacreFile *checkpoint) {
  nacre_file_set_number(checkpoint, "population", ((Logistic *)self)->population);
}

static void load(void *self, NacreFile *checkpoint) {
  ((Logistic *)self)->population = nacre_file_number(checkpoint, "population");
}

static void start(void *self, NacreFile *from, const NacreCase *from_case) {
  (void)from_case;
  Logistic *model = self;
  if (from)
    load(model, from);
  else
    model->population = nacre_case_real(model->run->input, "initial.population");
}

static double growth(const Logistic *model, double time, double population) {
  return nacre_formula_value(model->rate, &time) * population * (1 - population);
}

static void step(void *self, double time, double dt) {
  Logistic *model = self;
  double midway = model->population + dt / 2 * growth(model, time, model->population);
  model->population += dt * growth(model, time + dt / 2, midway);
}

static void diagnose(void *self, NacreValues *values, double *const *fields) {
  (void)fields;
  nacre_values_set(values, "population", ((Logistic *)self)->population);
}

static const NacreTask tasks[] = {{.name = "evolve", .help = "Follow the population in time"}, {0}};

static const NacreModel logistic = {
    .name = "logistic",
    .help = "A population with a limit",
    .keys = keys,
    .tasks = tasks,
    .check = check,
    .plan = plan,
    .create = create,
    .destroy = destroy,
    .start = start,
    .save = save,
    .load = load,
    .step = step,
    .diagnose = diagnose,
};

int main(int argc, char **argv) {
  nacre_add_model(&logistic);
  return nacre_main(argc, argv);
}
