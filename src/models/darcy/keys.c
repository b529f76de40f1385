#include "models/darcy/problem.h"

static const NacreKey cosine_fields[] = {
    {"x", NACRE_INTEGER, "Half-waves along x", .range = "[0, 1e6]", .required = true},
    {"y", NACRE_INTEGER, "Half-waves along y", .range = "[0, 1e6]", .required = true},
    {"amplitude", NACRE_REAL, "Its prior deviation", .range = "(0, 10]", .fallback = "1"},
    {0}};

#define POSITION(axis) axis, NACRE_REAL, "Position", .required = true
#define TEST(help) "test", NACRE_INTEGER, help, .range = "[0, 200]"

static const NacreKey pump_fields[] = {
    {POSITION("x")},
    {POSITION("y")},
    {"rate", NACRE_REAL, "Volume taken out in a unit of time; negative to inject",
     .required = true},
    {"radius", NACRE_REAL, "Of the well, for a head that is read in it", .range = "[0, inf)",
     .fallback = "0"},
    {TEST("The one pumping test in which it runs. Without one, it always does")},
    {0}};

static const NacreKey point_fields[] = {
    {POSITION("x")}, {POSITION("y")}, {TEST("The pumping test that is running, if any")}, {0}};

static const NacreKey pressure_well_fields[] = {
    {POSITION("x")},
    {POSITION("y")},
    {TEST("The pumping test that is running, if any")},
    {"error", NACRE_REAL, "Its own standard deviation", .range = "[1e-100, inf)"},
    {0}};

static const NacreKey permeability_well_fields[] = {
    {POSITION("x")},
    {POSITION("y")},
    {"error", NACRE_REAL, "Its own standard deviation, in ln k", .range = "[1e-100, inf)"},
    {0}};

#define HEAD_ON(side)                                                                              \
  "boundary." side ".head", NACRE_REAL, "Head on the " side " side", .variables = "x y"
#define DEVIATION_ON(side)                                                                         \
  "boundary." side ".head_deviation", NACRE_REAL,                                                  \
      "If that head is unknown, the deviation of its normal prior", .range = "[0, inf)",           \
                                                                    .tasks = "sample"
#define FLUX_ON(side)                                                                              \
  "boundary." side ".flux", NACRE_REAL, "Or the inflow there, for each unit of length",            \
      .variables = "x y"

const NacreKey darcy_keys[] = {
    {"domain.x", NACRE_REALS, "The left and right sides, in your coordinates",
     .range = "[-1e12, 1e12]", .derived = "[0, 1]"},
    {"domain.y", NACRE_REALS, "The bottom and top sides", .range = "[-1e12, 1e12]",
     .derived = "[0, 1]"},
    {"domain.unit", NACRE_CHOICE, "Their unit, for labels only", .choices = "m km cm mm ft"},
    {"domain.outline", NACRE_PATH, "A table of the corners x, y of the aquifer's outline"},
    {"domain.mask", NACRE_PATH, "Or an array with 1 for each cell in the aquifer, and 0 outside"},
    {HEAD_ON("left"), .derived = "1"},
    {DEVIATION_ON("left")},
    {FLUX_ON("left")},
    {HEAD_ON("right"), .derived = "0"},
    {DEVIATION_ON("right")},
    {FLUX_ON("right")},
    {HEAD_ON("bottom"), .derived = "none, and no flux"},
    {DEVIATION_ON("bottom")},
    {FLUX_ON("bottom")},
    {HEAD_ON("top"), .derived = "none, and no flux"},
    {DEVIATION_ON("top")},
    {FLUX_ON("top")},
    {"recharge", NACRE_REAL, "Inflow from above, for each unit of area", .variables = "x y",
     .derived = "0"},
    {"recharge_deviation", NACRE_REAL, "If it is unknown, the deviation of its normal prior",
     .range = "[0, inf)", .tasks = "sample"},
    {"pumps", NACRE_RECORDS, "Pumped wells", .fields = pump_fields},

    {"grid.nx", NACRE_INTEGER, "Cells along x", .range = "[1, 32768]", .required = true},
    {"grid.ny", NACRE_INTEGER, "Cells along y", .range = "[1, 32768]",
     .derived = "as many as make them square"},
    {"solver", NACRE_CHOICE, "PETSc's CG with multigrid on many ranks, or Cholesky's method on one",
     .choices = "multigrid direct",
     .derived = "direct for sampling a grid with a side of at most 320, and otherwise multigrid"},

    {"prior.covariance", NACRE_CHOICE, "Covariance of ln k",
     .choices = "gaussian exponential matern",
     .derived = "matern if prior.smoothness is given, or gaussian"},
    {"prior.smoothness", NACRE_REAL, "Matern's nu: 0.5 is the exponential", .range = "[0.25, 100]"},
    {"prior.mean", NACRE_REAL, "Mean of ln k", .range = "[-100, 100]", .derived = "0"},
    {"prior.variance", NACRE_REAL, "Variance of ln k, before truncation", .range = "(0, 25]",
     .derived = "1"},
    {"prior.length_x", NACRE_REAL, "Correlation length along x, or along prior.angle",
     .range = "(0, inf)"},
    {"prior.length_y", NACRE_REAL, "Correlation length across that", .range = "(0, inf)",
     .derived = "prior.length_x"},
    {"prior.angle", NACRE_REAL, "Direction of length_x, anticlockwise from x", "degrees",
     "[-360, 360]", .derived = "0"},
    {"prior.mean_deviation", NACRE_REAL,
     "If the mean is unknown, the deviation of its normal prior", .range = "[0, 10]",
     .tasks = "sample"},
    {"prior.variance_factor", NACRE_REAL,
     "If the variance is unknown, the factor that is one deviation of its log-normal prior",
     .range = "[1, 5]", .tasks = "sample"},
    {"prior.length_factor", NACRE_REAL, "The same for both lengths together", .range = "[1, 5]",
     .tasks = "sample"},
    {"prior.anisotropy_factor", NACRE_REAL, "The same for their ratio", .range = "[1, 5]",
     .tasks = "sample"},
    {"prior.expansion", NACRE_CHOICE,
     "Karhunen-Loeve modes of a Gaussian covariance; the paper's modes on subdomains, which are "
     "another prior; listed cosines; or plane waves, for any covariance",
     .choices = "global multiscale cosines waves",
     .derived = "cosines if any are listed, global where it can serve, or waves"},
    {"prior.modes", NACRE_INTEGER, "Modes kept, in all subdomains together", .range = "[1, 4e6]",
     .derived = "the fewest that keep 99% of the variance, 99.9% for unknown lengths, or all that "
                "the grid can hold"},
    {"prior.subdomains", NACRE_INTEGER, "Subdomains along each side, for a multiscale prior",
     .range = "[1, 32]"},
    {"prior.averaging_x", NACRE_REAL,
     "Half-axis along x of the ellipse that averages across the edges of subdomains; 0 for none",
     .range = "[0, inf)", .derived = "half of prior.length_x"},
    {"prior.averaging_y", NACRE_REAL, "Its half-axis along y", .range = "[0, inf)",
     .derived = "half of prior.length_y"},
    {"prior.cosines", NACRE_RECORDS,
     "Modes amplitude cos(x pi X) cos(y pi Y) at the point (X, Y) of the domain scaled to 1",
     .fields = cosine_fields},

    {"field.file", NACRE_PATH,
     "The field to solve for, or to take synthetic data from: an array of permeability or "
     "ln_permeability"},
    {"field.coefficients", NACRE_REALS, "That field as a coefficient for each mode of the prior",
     .range = "[-100, 100]"},
    {"field.seed", NACRE_INTEGER, "Source of a drawn field, and of the noise in synthetic data",
     .range = "[0, inf)", .derived = "seed"},

    {"observations.file", NACRE_PATH,
     "A table of wells: x, y, and heads, drawdowns or permeabilities"},
    {"observations.noise_variance", NACRE_REAL,
     "Variance of the error of a head or drawdown that has none of its own", .range = "(0, inf)",
     .derived = "0.001 for synthetic data", .tasks = "sample"},
    {"observations.ln_permeability_error", NACRE_REAL,
     "Standard deviation of a measured ln k that has none of its own", .range = "[0, inf)",
     .derived = "0, for exact values", .tasks = "sample"},
    {"observations.pressure", NACRE_CHOICE,
     "Where synthetic pressures are measured: every other cell, the listed wells, or nowhere",
     .choices = "chequerboard wells none", .derived = "wells if any are listed, or chequerboard",
     .tasks = "sample"},
    {PRESSURE_WELLS, NACRE_RECORDS, "Those wells", .tasks = "sample",
     .fields = pressure_well_fields},
    {PERMEABILITY_WELLS, NACRE_RECORDS, "Where synthetic permeabilities are measured",
     .tasks = "sample", .fields = permeability_well_fields},
    {"observations.add_noise", NACRE_BOOLEAN, "Whether synthetic data have their errors",
     .derived = "true", .tasks = "sample"},

    {"predictions.heads", NACRE_RECORDS, "Points at which to give the head",
     .fields = point_fields},
    {"predictions.drawdowns", NACRE_RECORDS, "Points at which to give a test's drawdown",
     .fields = point_fields},
    {"predictions.paths", NACRE_RECORDS, "Points from which to follow the water",
     .fields = point_fields},
    {"predictions.porosity", NACRE_REAL, "Effective porosity, for travel times", .range = "(0, 1]"},
    {"predictions.thickness", NACRE_REAL,
     "The aquifer's thickness if k is a transmissivity, and 1 if it is a conductivity",
     .range = "(0, inf)"},

    {"sampler.chains", NACRE_INTEGER, "Chains, each started from a draw of the prior",
     .range = "[2, 4096]", .fallback = "4", .tasks = "sample"},
    {"sampler.proposal", NACRE_CHOICE,
     "Self-tuning Hamiltonian trajectories, or the paper's pCN on one block of modes at a time",
     .choices = "hamiltonian pcn",
     .derived = "pcn if sampler.block, .step or .coarse is given, or hamiltonian",
     .tasks = "sample"},
    {"sampler.guide.nx", NACRE_INTEGER, "Cells along x of the grid that steers trajectories",
     .range = "[1, 1e6]",
     .derived = "as many as the chains turn out to need, up to grid.nx and 512", .tasks = "sample"},
    {"sampler.guide.ny", NACRE_INTEGER, "Its cells along y", .range = "[1, 1e6]",
     .derived = "in proportion", .tasks = "sample"},
    {"sampler.block", NACRE_INTEGER, "Modes in a block", .range = "[1, 4e6]", .derived = "1",
     .tasks = "sample"},
    {"sampler.step", NACRE_REAL, "The step beta of a block", .range = "(0, 1]", .derived = "0.5",
     .tasks = "sample"},
    {"sampler.coarse.nx", NACRE_INTEGER, "Cells along x of a coarse grid that filters proposals",
     .range = "[1, 512]", .tasks = "sample"},
    {"sampler.coarse.ny", NACRE_INTEGER, "Its cells along y", .range = "[1, 512]",
     .derived = "sampler.coarse.nx", .tasks = "sample"},
    {"sampler.coarse.noise_variance", NACRE_REAL, "The variance in its likelihood",
     .range = "(0, inf)", .derived = "5 times observations.noise_variance", .tasks = "sample"},
    {"sampler.draws", NACRE_INTEGER, "Most draws kept of each chain, evenly thinned",
     .range = "[16, 1e8]", .derived = "2^19 / modes, or more if the goals need more",
     .tasks = "sample"},

    {"time.until_psrf", NACRE_REAL, "Finish once the largest PSRF and the MPSRF are below this",
     .range = "(1, inf)", .choices = "never", .fallback = "1.2", .tasks = "sample"},
    {"time.until_effective_samples", NACRE_REAL, "But not before every unknown has so many",
     .range = "[0, inf)", .fallback = "400", .tasks = "sample"},
    {0}};
