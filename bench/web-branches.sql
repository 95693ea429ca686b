-- Made-up branches for timing the API, after web-series.sql: @branches further ones in @project,
-- each with one commit and 400 series that have a change there.
BEGIN;
CREATE TEMP TABLE number AS
WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT max(@branches, 400))
SELECT n FROM up;
INSERT INTO branch (project, name) SELECT @project, 'topic-' || n FROM number WHERE n <= @branches;
CREATE TEMP TABLE made AS SELECT id AS branch FROM branch WHERE name LIKE 'topic-%';
INSERT INTO line (branch, position, revision, subject, author, time)
SELECT branch, 1, lower(hex(randomblob(20))), 'Start a topic', 'Generated', 1700000000 FROM made;
INSERT INTO series (branch, benchmark, metric, imported, source, unit, higher_is_better, followed,
    spark)
SELECT branch, 'topic-' || (n / 4), 'metric-' || (n % 4), 0, 'topic', 's', 0, n % 4 = 0,
    (SELECT spark FROM series WHERE id = 1)
FROM made, number WHERE n <= 400;
INSERT INTO change (series, older, newer, kind, ratio)
SELECT id, 0, 1, 'faster', 0.9 FROM made JOIN series USING (branch) WHERE followed;
UPDATE series SET scanned = version;
COMMIT;
