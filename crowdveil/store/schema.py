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

-- A batch that `replaces` asks again for votes that lapsed or were set aside, and is no new round.
-- Its recipients are a JSON list of phrases.
ALTER TABLE batches ADD COLUMN replaces INTEGER NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN recipients TEXT NOT NULL DEFAULT '[]';
UPDATE batches SET recipients = (
    SELECT json_group_array(
        'the workers of the ' || json_extract(value, '$.asking."crowd.backend"') || ' backend'
    ) FROM meta WHERE key = 'settings'
);
-- Whether the item is in a pool as one of the owner's public texts, which no guarantee covers.
ALTER TABLE items ADD COLUMN is_public INTEGER NOT NULL DEFAULT 0;
UPDATE items SET is_public = answer IS NULL AND EXISTS (
    SELECT 1 FROM meta WHERE key = 'shareable' AND json_extract(value, '$.rewriter') = 'proxy'
);
-- The batches from before each --ask-again. A text is kept here only once its item has gone.
CREATE TABLE earlier_batches (
    attempt INTEGER NOT NULL, name TEXT NOT NULL, started TEXT NOT NULL, recipients TEXT NOT NULL,
    votes INTEGER NOT NULL, replaces INTEGER NOT NULL
);
CREATE TABLE earlier_asked (
    attempt INTEGER NOT NULL, batch TEXT NOT NULL, item TEXT NOT NULL,
    is_control INTEGER NOT NULL, kept_text TEXT
);
CREATE INDEX earlier_asked_item ON earlier_asked (item);
CREATE TRIGGER item_renamed AFTER UPDATE OF id ON items BEGIN
    UPDATE earlier_asked SET item = new.id WHERE item = old.id;
END;
CREATE TRIGGER item_dropped AFTER DELETE ON items BEGIN
    UPDATE earlier_asked SET kept_text = iif(old.vetoed, '', old.text) WHERE item = old.id;
END;
CREATE TABLE writers (recipient TEXT PRIMARY KEY, since TEXT NOT NULL);

-- Votes that will never come, since their HIT was withdrawn for another text.
CREATE TABLE lapsed (item TEXT PRIMARY KEY, votes INTEGER NOT NULL);
CREATE TABLE blocked (worker TEXT PRIMARY KEY, set_aside INTEGER NOT NULL);
-- Models that vote beside people. Their votes count, but fill none of the places asked for.
CREATE TABLE extra_workers (worker TEXT PRIMARY KEY);
CREATE VIEW counted_votes AS
SELECT * FROM votes WHERE worker NOT IN (SELECT worker FROM blocked WHERE set_aside);

-- For each published item: the answers that it is to have, how many it is `short` of them, and how
-- many places are still `open` with the backend. An abstention is an answer.
DROP VIEW progress;
CREATE VIEW progress AS
SELECT asked.item, min(batches.release) AS release, sum(batches.votes * NOT replaces) AS wanted,
    sum(batches.votes * NOT replaces) - sum(waived) - (
        SELECT count(*) FROM counted_votes WHERE item = asked.item AND worker NOT IN extra_workers
    ) AS short,
    sum(batches.votes) - sum(waived) - (
        SELECT count(*) FROM votes WHERE item = asked.item AND worker NOT IN extra_workers
    ) - (SELECT coalesce(sum(votes), 0) FROM lapsed WHERE item = asked.item) AS open
FROM asked JOIN batches ON batches.name = asked.batch GROUP BY asked.item;

-- The classifier, in one row, and the probabilities that each record was given. For a record of the
-- owner's sample they are held out, and `untaught` is its class before the sample was learnt from.
CREATE TABLE model (arrays BLOB NOT NULL);
CREATE TABLE predictions (
    handle TEXT PRIMARY KEY, digest TEXT NOT NULL, probabilities BLOB NOT NULL, untaught INTEGER
);
-- The owner's answers outside the sample. The label is NULL while the question is open.
CREATE TABLE reviews (handle TEXT PRIMARY KEY, digest TEXT NOT NULL, label TEXT);
-- The records that the owner's sample was drawn from.
CREATE TABLE eligible (handle TEXT PRIMARY KEY, digest TEXT NOT NULL);
INSERT INTO eligible SELECT handle, digest FROM records WHERE EXISTS (SELECT 1 FROM checks);

-- What a writer makes a release's pool from. The other columns say what it last wrote for: after
-- how many rounds, under which settings, and towards how many texts in all.
CREATE TABLE sources (
    release TEXT PRIMARY KEY, source TEXT NOT NULL, rounds INTEGER, digest TEXT, total INTEGER
);
"""

_TO_FORMAT_3 = """
-- The labels that the owner has in hand: from the column data.known, or else from `add_labels`.
ALTER TABLE records ADD COLUMN known TEXT;
CREATE TABLE added_labels (handle TEXT PRIMARY KEY, digest TEXT NOT NULL, label TEXT);
CREATE VIEW known_labels AS
SELECT handle, coalesce(known, label) AS known_label
FROM records LEFT JOIN added_labels USING (handle, digest) WHERE known_label NOT NULL;
-- With several labels: the fewest and the most that a record can have, by an answer in old labels.
CREATE TABLE part_answers (
    handle TEXT NOT NULL, digest TEXT NOT NULL, least TEXT NOT NULL, most TEXT NOT NULL,
    in_column INTEGER NOT NULL, PRIMARY KEY (handle, in_column)
);

-- The texts that have left the data, and which text took the place of which; see `earlier_texts`.
CREATE TABLE departed (
    digest TEXT NOT NULL, handle TEXT NOT NULL, person TEXT, mark TEXT,
    UNIQUE (digest, handle, mark)
);
CREATE INDEX departed_handle ON departed (handle);
CREATE TABLE edits (
    digest TEXT NOT NULL, handle TEXT NOT NULL, earlier TEXT NOT NULL,
    PRIMARY KEY (digest, handle, earlier)
);
CREATE TABLE quoted (digest TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE archived_ids (handle TEXT NOT NULL, digest TEXT NOT NULL, id TEXT NOT NULL);
-- Of its past, an older store shows only which texts have been under one id.
CREATE TEMP TABLE seen AS
SELECT handle, digest FROM covered UNION SELECT handle, digest FROM checks
UNION SELECT handle, digest FROM reviews UNION SELECT handle, digest FROM records;
INSERT INTO departed (digest, handle)
SELECT digest, handle FROM seen WHERE digest NOT IN (SELECT digest FROM records);
INSERT INTO edits
SELECT seen.digest, handle, departed.digest FROM seen JOIN departed USING (handle);
DROP TABLE seen;
UPDATE departed SET handle = '' WHERE handle IN (SELECT handle FROM records);
INSERT INTO quoted SELECT DISTINCT digest, text FROM records
WHERE handle IN (SELECT handle FROM checks UNION SELECT handle FROM reviews);
INSERT INTO archived_ids
SELECT handle, digest, id FROM records WHERE EXISTS (SELECT 1 FROM earlier_batches);
-- A rewrite that `forget` has emptied is of no text.
DELETE FROM covered WHERE release IN (SELECT id FROM releases WHERE guarantee = 'null')
AND (handle, digest) IN (SELECT handle, digest FROM items WHERE text = '');
UPDATE items SET digest = '' WHERE text = '' AND digest IN (SELECT digest FROM departed);

-- A vote from `add_votes`, which no later reading of the backend changes or takes back.
ALTER TABLE votes ADD COLUMN is_added INTEGER NOT NULL DEFAULT 0;

-- The map of the texts that the classifier learnt from, and what it says of each record.
ALTER TABLE model ADD COLUMN familiarity BLOB;
ALTER TABLE predictions ADD COLUMN is_stray INTEGER NOT NULL DEFAULT 0;
ALTER TABLE predictions ADD COLUMN is_unlike INTEGER NOT NULL DEFAULT 0;
-- Where a record may have several labels: those of the fit, which `forget` may have erased since.
ALTER TABLE predictions ADD COLUMN thresholds BLOB;

-- The edition of the labels that a batch offered; see `label_history`.
ALTER TABLE batches ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;
CREATE VIEW first_asked AS
SELECT item, min(release) AS release, min(edition) AS edition
FROM asked JOIN batches ON name = batch GROUP BY item;
-- A text that is asked again in new labels is a copy, under an id that no backend knows.
ALTER TABLE items ADD COLUMN original TEXT;
CREATE INDEX items_original ON items (original) WHERE original NOT NULL;
CREATE TRIGGER original_renamed AFTER UPDATE OF id ON items BEGIN
    UPDATE items SET original = new.id WHERE original = old.id;
END
"""

MIGRATIONS = {2: _TO_FORMAT_2, 3: _TO_FORMAT_3}
SCHEMA = ";".join([_FORMAT_1, *MIGRATIONS.values()])
