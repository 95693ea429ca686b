-- Made-up series for timing the API and the dashboard: a branch of @commits commits, on which each
-- of @benchmarks benchmarks has a point at every @stride-th commit, and one step.
BEGIN;
CREATE TEMP TABLE number AS
WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT max(@commits, @benchmarks))
SELECT n FROM up;

INSERT INTO project (location, name) VALUES ('/nowhere/' || @name, @name);
INSERT INTO branch (project, name, is_default) VALUES (last_insert_rowid(), 'main', 1);
CREATE TEMP TABLE made AS SELECT id AS branch, project FROM branch WHERE id = last_insert_rowid();

INSERT INTO line (branch, position, revision, subject, author, time, failure)
SELECT branch, n, lower(hex(randomblob(20))), 'Change number ' || n, 'Generated',
    1700000000 + n * 3600, iif(n % 500 = 251, 'make exited 2', NULL)
FROM made, number WHERE n <= @commits;

INSERT INTO context (benchmark, definition, machine, toolchain)
SELECT printf('%s-%03d', @name, n), 'generated', 'generated', 'cc'
FROM number WHERE n <= @benchmarks;
INSERT INTO series (branch, benchmark, metric, imported, source, unit, higher_is_better, followed)
SELECT branch, benchmark, 'time', 0, benchmark, 's', 0, 1
FROM made, context WHERE benchmark LIKE @name || '-%';
INSERT INTO segment (series, context)
SELECT series.id, context.id FROM made JOIN series USING (branch) JOIN context USING (benchmark);

CREATE TEMP TABLE step AS
SELECT series, segment.id AS segment, (series * 97 % (@commits / @stride - 2) + 2) * @stride AS at
FROM made JOIN series USING (branch) JOIN segment ON series = series.id;
INSERT INTO point (series, position, segment, value)
SELECT series, n, segment,
    (0.05 + series / 313.0) * iif(n >= at, 1.1, 1) * (1 + random() % 100000 / 1e7)
FROM step CROSS JOIN number WHERE n <= @commits AND n % @stride = 0 AND n % 500 != 251;
UPDATE point SET low = value * 0.987, high = value * 1.013
WHERE series IN (SELECT series FROM step);
INSERT INTO change (series, older, newer, kind, ratio)
SELECT series, at - @stride, at, 'slower', 1.1 FROM step;

UPDATE series SET version = 1, scanned = 1, machine = 'generated',
    (position, value) = (SELECT position, value FROM point WHERE series = series.id
        ORDER BY position DESC LIMIT 1),
    spark = (SELECT json_group_array(value) FROM (SELECT * FROM (SELECT position, value FROM point
        WHERE series = series.id ORDER BY position DESC LIMIT 40) ORDER BY position))
WHERE branch = (SELECT branch FROM made);
COMMIT;
