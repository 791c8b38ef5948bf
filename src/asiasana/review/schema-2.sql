-- What schema 2 adds to schema 1. A new database goes through both.

-- From this moment on the document's suggestions stay as they are.
ALTER TABLE documents ADD COLUMN shown_at TEXT;

-- Finds the same text under another name.
ALTER TABLE documents ADD COLUMN text_digest TEXT NOT NULL DEFAULT '';
CREATE INDEX documents_by_text ON documents (project, text_digest);

-- What earlier reviews did to the suggestions, so that they can be explained as they were.
CREATE TABLE recollections (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    model TEXT NOT NULL,
    candidates BLOB
);

-- The one spelling of each person's name.
CREATE TABLE reviewers (
    folded TEXT PRIMARY KEY,
    name TEXT NOT NULL
) WITHOUT ROWID;

-- The ids that clients gave their changes, so that one sent twice is made once.
CREATE TABLE changes (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    id TEXT NOT NULL,
    PRIMARY KEY (document, id)
) WITHOUT ROWID;
