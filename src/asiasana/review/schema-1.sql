-- Times are UTC in ISO 8601. docs/review.md describes each column.

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so an old link opens no other document
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    digest TEXT NOT NULL,
    certainty REAL NOT NULL,
    added_at TEXT NOT NULL,
    UNIQUE (project, name),
    UNIQUE (project, digest)
);

-- Apart from the documents, so that listing a queue reads no text.
CREATE TABLE contents (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    suggestions TEXT NOT NULL,
    metadata TEXT NOT NULL,
    subjects TEXT NOT NULL,
    marc TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE reviews (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    reviewer TEXT NOT NULL,
    finished_at TEXT,
    PRIMARY KEY (document, reviewer)
) WITHOUT ROWID;

-- A log: a later decision on a subject overrides an earlier one, and nothing is overwritten.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL,
    reviewer TEXT NOT NULL,
    step INTEGER NOT NULL,
    uri TEXT,
    label TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('accept', 'reject', 'clear')),
    made_at TEXT NOT NULL,
    undone_at TEXT,
    FOREIGN KEY (document, reviewer) REFERENCES reviews ON DELETE CASCADE
);
CREATE INDEX decisions_by_review ON decisions (document, reviewer);

CREATE TABLE revisions (
    project TEXT PRIMARY KEY,
    revision TEXT NOT NULL
);
