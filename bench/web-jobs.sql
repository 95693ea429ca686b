-- Made-up jobs for timing the API, after web-series.sql: for each commit of project @project, a
-- finished job with @pairs pairs. Every 50th is a bisection, with a regression. The newest 200 of
-- those have a report of half a megabyte, like one with an explanation, and the last has @longest
-- pairs.
PRAGMA synchronous = OFF;
PRAGMA journal_mode = OFF;
BEGIN;
CREATE TEMP TABLE number AS
WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up LIMIT max(2 * @longest, 4000))
SELECT n FROM up;
CREATE INDEX temp.number_in_order ON number (n);
CREATE TEMP TABLE found AS
SELECT json_object('benchmark', 'loop', 'metric', 'time', 'unit', 's', 'direction', 'slower',
    'ratio', 1.1, 'interval', json_array(1.09, 1.11), 'cause', 'code', 'base', @older,
    'commits', json_array(@newer)) AS change,
    (SELECT max(position) - 200 * 50 FROM line) AS recent,
    (SELECT json_group_array(json_object('status', 'same', 'address', printf('0x%x', n),
        'text', printf('%.60c', 'x'), 'samples', n)) FROM number WHERE n < 4000) AS listing;

INSERT INTO job (project, kind, state, for_daemon, priority, older, newer, options, snapshot, seed,
    settled, config, progress, report)
SELECT project, iif(position % 50, 'track', 'bisect'), 'done', 1, 0, revision, revision,
    '{"branch": "main"}', '', 0, 1, json_object('build', printf('%.6000c', 'x')), '{}',
    iif(position % 50, '{"verdict": "no-change", "changes": []}', json_object('verdict', 'found',
        'changes', json_array(json_set(change, '$.explanation.padding',
            json(iif(position > recent, listing, '[]'))))))
FROM found, branch JOIN line ON branch = branch.id WHERE project = @project ORDER BY position;

INSERT INTO build (job, revision, offset, variant, cached, seconds, failure, log)
SELECT id, newer, n, '', 0, 3, iif(n, NULL, 'make exited 2'), iif(n, NULL, printf('%.2000c', 'x'))
FROM job CROSS JOIN (SELECT n FROM number LIMIT 4);
INSERT INTO regression (project, branch, state, benchmark, ratio, older, newer, culprit, changes, job)
SELECT project, branch.id, 'fixed', 'loop', 1.1, older, newer, newer, json_array(json(change)), job.id
FROM found, job JOIN branch USING (project) WHERE kind = 'bisect';

INSERT INTO sample (job, pair, side, context, purpose, revision, offset, status, seconds, figures, taken)
SELECT id, 1 + n / 2, n % 2, 1 + n / 2 % 10, 'track', newer, 0, 'ok', 0.0412345,
    '[{"metric":"time","value":0.0412345,"unit":"s"},{"metric":"cpu-time","value":0.040123,"unit":"s"},'
    || '{"metric":"peak-memory","value":3145728,"unit":"B"},{"metric":"page-faults","value":92}]', created
FROM job CROSS JOIN number
WHERE n < 2 * iif(id = (SELECT max(job) FROM regression), @longest, @pairs);
COMMIT;
PRAGMA journal_mode = WAL;
