-- The database, as the steps that make it. A new database runs them all, and an older one runs
-- those above its user_version, in one transaction. Each step ends by setting user_version, and a
-- released step never changes. Times are seconds since 1970.

-- A repository.
CREATE TABLE project (
    id INTEGER PRIMARY KEY,
    location TEXT NOT NULL UNIQUE,
    current_job INTEGER REFERENCES job ON DELETE SET NULL -- what status and resume act on
);

CREATE TABLE job (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES project,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    for_daemon INTEGER NOT NULL, -- the daemon never adopts a job that was started in a terminal
    priority INTEGER NOT NULL,
    older TEXT NOT NULL,
    newer TEXT NOT NULL,
    config TEXT NOT NULL,  -- JSON. It holds the user's environment: never serve it.
    options TEXT NOT NULL, -- JSON, particular to the kind
    snapshot TEXT NOT NULL, -- the name of its copy of the workload
    seed INTEGER NOT NULL,
    progress TEXT, -- JSON
    report TEXT,   -- JSON
    error TEXT,
    seconds REAL NOT NULL DEFAULT 0, -- spent running it, over all attempts
    created INTEGER NOT NULL DEFAULT (unixepoch()),
    updated INTEGER NOT NULL DEFAULT (unixepoch())
);
CREATE INDEX job_by_project ON job (project, id);
CREATE INDEX job_by_state ON job (state, priority DESC, id);

-- What the user said of a revision: good, bad or skip.
CREATE TABLE mark (
    job INTEGER NOT NULL REFERENCES job ON DELETE CASCADE,
    revision TEXT NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (job, revision)
);

-- The builds that a job used. The log is kept where one failed.
CREATE TABLE build (
    job INTEGER NOT NULL REFERENCES job ON DELETE CASCADE,
    revision TEXT NOT NULL,
    offset INTEGER NOT NULL,
    variant TEXT NOT NULL, -- further settings, such as debug information
    cached INTEGER NOT NULL,
    seconds REAL NOT NULL,
    failure TEXT,
    log TEXT,
    UNIQUE (job, revision, offset, variant)
);

-- Samples can be compared only within one of these.
CREATE TABLE context (
    id INTEGER PRIMARY KEY,
    benchmark TEXT NOT NULL,
    definition TEXT NOT NULL,
    machine TEXT NOT NULL,
    toolchain TEXT NOT NULL,
    UNIQUE (benchmark, definition, machine, toolchain)
);

-- Append-only. A pair is two rows, of which an interruption may have left only one.
CREATE TABLE sample (
    job INTEGER NOT NULL REFERENCES job ON DELETE CASCADE,
    pair INTEGER NOT NULL,
    side INTEGER NOT NULL, -- 0 for the earlier revision
    context INTEGER NOT NULL REFERENCES context,
    purpose TEXT NOT NULL,
    revision TEXT NOT NULL,
    offset INTEGER NOT NULL,
    status TEXT NOT NULL,
    seconds REAL NOT NULL,
    figures TEXT NOT NULL, -- JSON
    output_hash TEXT,
    failure TEXT,
    log TEXT,
    taken REAL NOT NULL,
    PRIMARY KEY (job, pair, side)
);

PRAGMA user_version = 1;
