"""Every limit on input and on shared resources. docs/limits.md explains them."""

MB = 2**20

# In the library and on the page
MAX_LAYERS = 4
MAX_WIDTH = 256
MAX_SAMPLES = 100_000
MAX_STEPS = 1_000_000
MAX_MAGNITUDE = 1e100  # of x and y, so that their squares are numbers too
MAX_FORMULA_LENGTH = 300
MAX_FORMULA_DEPTH = 30
MAX_SWEEP_RUNS = 2_000
MAX_STRETCHES = 200
MAX_STAIRS = 10_000
MAX_HISTORY_ROWS = 2_000
MAX_SNAPSHOT_BYTES = 32 * MB  # per run
MAX_SAVED_BYTES = 50 * MB  # after unpacking

# Tables
MAX_BYTES = 50 * MB  # for a workbook, after unpacking
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000

# On the page, where a server is shared
MAX_WORK = 5e11  # steps × points per step × (weights + 15 × units): about half a minute of computing
MAX_STEP_CELLS = 2_500_000  # hidden units × points per step
MAX_PINS = 4
MAX_RACE_SEEDS = 10
SERVER_BUDGET_BYTES = 250 * MB  # all visitors' tables and runs together
MAX_WORKER_GROWTH = 380 * MB  # each compiled shape keeps 10 to 20 MB; past this the process is replaced
