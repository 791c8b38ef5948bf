-- A database as schema 1 wrote it. Later versions must still open it.
PRAGMA application_id = 1095977281;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE contents (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    suggestions TEXT NOT NULL,
    metadata TEXT NOT NULL,
    subjects TEXT NOT NULL,
    marc TEXT NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO "contents" VALUES(1,'[["https://example.org/asiasana/cats", "kissat", null, 0.912573, [[9, 14], [24, 29]]], ["https://example.org/asiasana/dogs", "koirat", null, 0.897758, [[0, 5], [15, 20]]]]','{"year": "2024"}','[]','null','Koira ja kissa
Koira ja kissa leikkivät Helsingissä.');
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
INSERT INTO "decisions" VALUES(1,1,'A',1,'https://example.org/asiasana/dogs','koirat','accept','2027-01-02T15:12:50.406+00:00',NULL);
INSERT INTO "decisions" VALUES(2,1,'A',1,'https://example.org/asiasana/cats','kissat','reject','2027-01-02T15:12:50.406+00:00',NULL);
INSERT INTO "decisions" VALUES(3,1,'A',2,'https://example.org/asiasana/pets','lemmikkieläimet','accept','2027-01-02T15:12:50.490+00:00','2027-01-02T15:12:50.590+00:00');
INSERT INTO "decisions" VALUES(4,1,'A',3,NULL,'leikkipuisto','accept','2027-01-02T15:12:50.678+00:00',NULL);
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
INSERT INTO "documents" VALUES(1,'example','a','Koira ja kissa','dd87dc8354b5d14c51d384ebae57fce1',0.6034,'2027-01-02T15:12:50.321+00:00');
CREATE TABLE reviews (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    reviewer TEXT NOT NULL,
    finished_at TEXT,
    PRIMARY KEY (document, reviewer)
) WITHOUT ROWID;
INSERT INTO "reviews" VALUES(1,'A','2027-01-02T15:12:50.766+00:00');
CREATE TABLE revisions (
    project TEXT PRIMARY KEY,
    revision TEXT NOT NULL
);
INSERT INTO "revisions" VALUES('example','fc4326f21620a3c3');
CREATE INDEX decisions_by_review ON decisions (document, reviewer);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('documents',1);
COMMIT;
