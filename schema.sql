-- The database, as the steps that make it. A new database runs them all, and an older one runs
-- those above its user_version, in one transaction. Each step ends by setting user_version, and a
-- released step never changes. Foreign keys are off meanwhile, so that a step can rebuild a table,
-- and are checked at the end. Times are seconds since 1970.

-- A repository.
CREATE TABLE project (
    id INTEGER PRIMARY KEY,
    location TEXT NOT NULL UNIQUE,
    current_job INTEGER REFERENCES job ON DELETE SET NULL, -- what status and resume act on
    watched INTEGER NOT NULL DEFAULT 0, -- the daemon tracks its branches
    listed INTEGER NOT NULL DEFAULT 0,  -- and does so only since daemon.yml names it
    checks INTEGER NOT NULL DEFAULT 0,  -- how often a look at them is still asked for
    name TEXT,    -- for people
    web_url TEXT, -- its page on a forge
    problem TEXT  -- why it cannot be tracked now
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
    options TEXT NOT NULL, -- JSON, particular to the kind
    snapshot TEXT NOT NULL, -- the name of its copy of the workload
    seed INTEGER NOT NULL,
    error TEXT,
    seconds REAL NOT NULL DEFAULT 0, -- spent running it, over all attempts
    settled INTEGER NOT NULL DEFAULT 0, -- the daemon has acted on how it ended
    delays INTEGER NOT NULL DEFAULT 0, -- how often the daemon has put it off, for some trouble
    due INTEGER NOT NULL DEFAULT 0,    -- and until when
    created INTEGER NOT NULL DEFAULT (unixepoch()),
    updated INTEGER NOT NULL DEFAULT (unixepoch()),
    -- The large columns come last, and these two from them, so that a list never reads them.
    verdict TEXT AS (report ->> '$.verdict') STORED,
    headline TEXT AS (json_remove(report -> '$.changes[0]', '$.explanation', '$.findings')) STORED,
    config TEXT NOT NULL, -- JSON. It holds the user's environment: never serve it.
    progress TEXT,        -- JSON
    report TEXT           -- JSON
);
CREATE INDEX job_list ON job (id, project, state, kind);
CREATE INDEX job_by_project ON job (project, id);
CREATE INDEX job_by_state ON job (state, priority DESC, id);
CREATE INDEX job_unsettled ON job (priority DESC, id) WHERE for_daemon AND NOT settled;

-- What the user said of a revision: good, bad or skip.
CREATE TABLE mark (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES job ON DELETE CASCADE,
    revision TEXT NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (job, revision)
);

-- The builds that a job used. The log is kept where one failed.
CREATE TABLE build (
    id INTEGER PRIMARY KEY,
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

-- A tracked branch.
CREATE TABLE branch (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    is_default INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0, -- or no longer tracked; its series stay
    tip TEXT NOT NULL DEFAULT '',
    start TEXT NOT NULL DEFAULT '', -- what the first measurement is compared with
    config TEXT,   -- JSON, as of the tip; NULL where there is none that can be used
    workload TEXT NOT NULL DEFAULT '', -- the commit that it came from; '' for the working tree
    problem TEXT,  -- why not
    UNIQUE (project, name)
);

-- A branch's tip and its first parents. Positions rise by one from parent to child. A force push
-- removes those that it drops, with their changes, and puts their points aside.
CREATE TABLE line (
    branch INTEGER NOT NULL REFERENCES branch ON DELETE CASCADE,
    position INTEGER NOT NULL,
    revision TEXT NOT NULL,
    subject TEXT NOT NULL,
    author TEXT NOT NULL,
    time INTEGER NOT NULL,
    failure TEXT, -- why it does not build, where that was tried
    PRIMARY KEY (branch, position)
) WITHOUT ROWID;
CREATE UNIQUE INDEX line_by_revision ON line (branch, revision);
CREATE INDEX line_failures ON line (branch, position) WHERE failure IS NOT NULL;

-- One metric of one benchmark along a branch.
CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    branch INTEGER NOT NULL REFERENCES branch ON DELETE CASCADE,
    benchmark TEXT NOT NULL, -- as reports name it
    metric TEXT NOT NULL,
    imported INTEGER NOT NULL,
    source TEXT NOT NULL, -- the configured benchmark that gives it
    unit TEXT NOT NULL,
    higher_is_better INTEGER NOT NULL,
    followed INTEGER NOT NULL, -- the benchmark is judged by this metric; others are only charted
    -- The rest is derived from its points, for the overview.
    version INTEGER NOT NULL DEFAULT 0, -- rises whenever its points or changes do
    scanned INTEGER NOT NULL DEFAULT 0, -- the version last searched for change points
    machine TEXT, -- these three are the newest point's
    position INTEGER,
    value REAL,
    spark TEXT NOT NULL DEFAULT '[]', -- JSON: the newest 40 values, oldest first
    UNIQUE (branch, benchmark, metric, imported)
);
CREATE INDEX series_by_source ON series (branch, source);
CREATE INDEX series_unscanned ON series (branch) WHERE followed AND scanned != version;

-- The part of a series that has one machine, toolchain and benchmark definition. Its values are
-- ratios to the build at `reference`, times `level`, so the machine's speed does not show in them.
CREATE TABLE segment (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    context INTEGER NOT NULL REFERENCES context,
    reference INTEGER, -- a position; NULL for imports
    level REAL
);
CREATE INDEX segment_by_series ON segment (series, context);

CREATE TABLE point (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    position INTEGER NOT NULL,
    segment INTEGER NOT NULL,
    value REAL NOT NULL,
    low REAL, -- the interval, where there is one
    high REAL,
    placed REAL, -- the value as built, where code placement alone moves it away from `value`
    job INTEGER, -- which has its samples, unless gc removed it
    PRIMARY KEY (series, position)
) WITHOUT ROWID;

-- The point of a commit that a force push took off its line. It returns if the commit does.
CREATE TABLE dropped_point (
    revision TEXT NOT NULL,
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    segment INTEGER NOT NULL,
    value REAL NOT NULL,
    low REAL,
    high REAL,
    placed REAL,
    job INTEGER,
    dropped INTEGER NOT NULL DEFAULT (unixepoch()),
    PRIMARY KEY (revision, series)
) WITHOUT ROWID;
CREATE INDEX dropped_point_by_series ON dropped_point (series);

-- One commit's slowdown, over all benchmarks and branches.
CREATE TABLE regression (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES project,
    branch INTEGER NOT NULL REFERENCES branch, -- where it was first seen
    state TEXT NOT NULL DEFAULT 'open', -- open, acknowledged, ignored or fixed
    benchmark TEXT NOT NULL, -- the one that changed most
    ratio REAL NOT NULL,     -- and by how much
    older TEXT NOT NULL,     -- it lies in older..newer
    newer TEXT NOT NULL,
    culprit TEXT, -- once bisected; then also `newer`
    subject TEXT, -- of the culprit
    author TEXT,
    changes TEXT, -- JSON, once bisected: the report's, without their "explanation"
    job INTEGER REFERENCES job ON DELETE SET NULL, -- the bisection
    fixed_by TEXT, -- the tip at which it was seen to be gone
    note TEXT,     -- from triage
    announced INTEGER NOT NULL DEFAULT 0, -- people were told of it since it last opened
    created INTEGER NOT NULL DEFAULT (unixepoch()),
    updated INTEGER NOT NULL DEFAULT (unixepoch())
);
CREATE INDEX regression_by_state ON regression (state, id);
CREATE INDEX regression_by_project ON regression (project, id);
CREATE INDEX regression_by_culprit ON regression (culprit);
CREATE INDEX regression_by_job ON regression (job);

-- A step in a series, after position `older` and up to `newer`.
CREATE TABLE change (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    older INTEGER NOT NULL,
    newer INTEGER NOT NULL,
    -- slower, faster or layout; suspected, until measured again; dismissed, if that showed nothing
    kind TEXT NOT NULL,
    ratio REAL NOT NULL,
    job INTEGER REFERENCES job ON DELETE SET NULL,
    regression INTEGER REFERENCES regression ON DELETE SET NULL,
    bisected INTEGER NOT NULL DEFAULT 0, -- it comes from that job's report
    fixed INTEGER NOT NULL DEFAULT 0 -- a slowdown that the tip no longer has
);
CREATE INDEX change_by_series ON change (series, newer);
CREATE INDEX change_by_job ON change (job);
CREATE INDEX change_by_regression ON change (regression);
CREATE TRIGGER change_added AFTER INSERT ON change
    BEGIN UPDATE series SET version = version + 1 WHERE id = new.series; END;
CREATE TRIGGER change_changed AFTER UPDATE ON change
    BEGIN UPDATE series SET version = version + 1 WHERE id = new.series; END;
CREATE TRIGGER change_removed AFTER DELETE ON change
    BEGIN UPDATE series SET version = version + 1 WHERE id = old.series; END;

-- Another tool's results. They become points on each branch whose line has, or gets, the revision.
CREATE TABLE import (
    project INTEGER NOT NULL REFERENCES project,
    revision TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    metric TEXT NOT NULL,
    machine TEXT NOT NULL,
    source TEXT NOT NULL,
    unit TEXT NOT NULL,
    higher_is_better INTEGER NOT NULL,
    followed INTEGER NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (project, revision, benchmark, metric)
) WITHOUT ROWID;

-- What is still to be sent. A row is written together with the change to its regression, then
-- replaced by one for each target, and each of those is removed once it is delivered.
CREATE TABLE notification (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    regression INTEGER NOT NULL REFERENCES regression ON DELETE CASCADE,
    event TEXT NOT NULL, -- regression or fixed
    target TEXT, -- a hash of the webhook's address or of the command
    body TEXT,   -- JSON
    attempts INTEGER NOT NULL DEFAULT 0,
    due INTEGER NOT NULL DEFAULT 0
);

-- The last change to each project, branch, job and regression, in order: see store/news.h.
CREATE TABLE news (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject INTEGER NOT NULL
);
CREATE INDEX news_by_subject ON news (kind, subject);
CREATE TRIGGER news_replaces BEFORE INSERT ON news
    BEGIN DELETE FROM news WHERE kind = new.kind AND subject = new.subject; END;
CREATE TRIGGER project_changed AFTER UPDATE ON project
    BEGIN INSERT INTO news (kind, subject) VALUES ('project', new.id); END;
CREATE TRIGGER branch_changed AFTER UPDATE ON branch
    BEGIN INSERT INTO news (kind, subject) VALUES ('branch', new.id); END;
CREATE TRIGGER job_added AFTER INSERT ON job
    BEGIN INSERT INTO news (kind, subject) VALUES ('job', new.id); END;
CREATE TRIGGER job_changed AFTER UPDATE ON job
    BEGIN INSERT INTO news (kind, subject) VALUES ('job', new.id); END;
CREATE TRIGGER regression_added AFTER INSERT ON regression
    BEGIN INSERT INTO news (kind, subject) VALUES ('regression', new.id); END;
CREATE TRIGGER regression_changed AFTER UPDATE ON regression
    BEGIN INSERT INTO news (kind, subject) VALUES ('regression', new.id); END;
CREATE TRIGGER regression_removed AFTER DELETE ON regression
    BEGIN INSERT INTO news (kind, subject) VALUES ('regression', old.id); END;
CREATE TRIGGER series_changed AFTER UPDATE OF version ON series
    BEGIN INSERT INTO news (kind, subject) VALUES ('branch', new.branch); END;

PRAGMA user_version = 1;
