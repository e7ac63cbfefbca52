"""The tables of the run store: those of format 1, and the steps from there to today's."""

_FORMAT_1 = """
-- The data file as last read. A handle is a keyed hash of the id, and a digest of the text.
CREATE TABLE records (
    handle TEXT PRIMARY KEY, digest TEXT NOT NULL, position INTEGER NOT NULL,
    id TEXT NOT NULL, text TEXT NOT NULL, gold TEXT, person TEXT
);
CREATE TABLE redactions (key TEXT PRIMARY KEY, text TEXT NOT NULL);

-- One draw of a rewriter, and the records that it drew on.
CREATE TABLE releases (
    id TEXT PRIMARY KEY, guarantee TEXT NOT NULL, seed INTEGER NOT NULL,
    unpaid INTEGER NOT NULL, pii TEXT NOT NULL
);
CREATE TABLE covered (
    handle TEXT NOT NULL, digest TEXT NOT NULL, release TEXT NOT NULL,
    PRIMARY KEY (handle, digest)
);

-- Texts that may be shown, in a random order. A rewrite has a handle, and a control an answer.
CREATE TABLE items (
    id TEXT PRIMARY KEY, grp TEXT NOT NULL, text TEXT NOT NULL, release TEXT,
    handle TEXT, digest TEXT, version INTEGER NOT NULL DEFAULT 1, answer TEXT
);
CREATE TABLE batches (
    name TEXT PRIMARY KEY, release TEXT NOT NULL, votes INTEGER NOT NULL, cost TEXT,
    started TEXT NOT NULL, sent INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE asked (
    batch TEXT NOT NULL, item TEXT NOT NULL, waived INTEGER NOT NULL DEFAULT 0, UNIQUE (item, batch)
);
CREATE TABLE votes (
    item TEXT NOT NULL, worker TEXT NOT NULL, label TEXT, seconds REAL, UNIQUE (item, worker)
);

-- Results, and the owner's own labels for a sample.
CREATE TABLE labels (
    handle TEXT PRIMARY KEY, label TEXT NOT NULL, confidence REAL, source TEXT NOT NULL
);
CREATE TABLE checks (handle TEXT PRIMARY KEY, digest TEXT NOT NULL, label TEXT);

-- How many answers each published item is to have, and has. An abstention is an answer.
CREATE VIEW progress AS
SELECT asked.item, min(batches.release) AS release, sum(batches.votes) AS wanted,
    sum(asked.waived) AS waived,
    (SELECT count(*) FROM votes WHERE votes.item = asked.item) AS answers
FROM asked JOIN batches ON batches.name = asked.batch GROUP BY asked.item
"""

_TO_FORMAT_2 = """
-- A text that the owner has withdrawn. It is not published again, and its votes count for nothing.
ALTER TABLE items ADD COLUMN vetoed INTEGER NOT NULL DEFAULT 0;
"""

MIGRATIONS = {2: _TO_FORMAT_2}
SCHEMA = ";".join([_FORMAT_1, *MIGRATIONS.values()])
