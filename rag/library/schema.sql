-- Library format 1. A change here needs a new format number and a migration.

CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE papers (
    number INTEGER PRIMARY KEY AUTOINCREMENT, -- import order
    id TEXT NOT NULL UNIQUE,
    venue TEXT,
    year INTEGER,
    title TEXT NOT NULL,
    title_derived INTEGER NOT NULL,
    authors TEXT NOT NULL, -- a JSON list
    url TEXT,
    doi TEXT,
    arxiv_id TEXT,
    abstract TEXT NOT NULL
);
-- Filters and tallies read these, and so never page through the abstracts.
CREATE INDEX papers_by_venue ON papers (venue, year, id);
CREATE INDEX papers_by_year ON papers (year, venue, id);
CREATE INDEX papers_in_order ON papers (number, id);

-- Other ids that files have given a paper.
CREATE TABLE aliases (
    alias TEXT PRIMARY KEY,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX aliases_by_paper ON aliases (paper);

-- Which file gave which paper, with a digest of the record as that file worded it.
CREATE TABLE origins (
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    source TEXT NOT NULL, -- empty for a paper handed over in Python
    digest TEXT NOT NULL,
    PRIMARY KEY (paper, source, digest)
) WITHOUT ROWID;
CREATE INDEX origins_by_digest ON origins (digest);

CREATE TABLE chunks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    key TEXT NOT NULL UNIQUE, -- its id in Chroma: paper id, position and checksum
    vector BLOB NOT NULL -- little-endian float32, of unit length
);
CREATE INDEX chunks_by_paper ON chunks (paper);

CREATE TABLE unembedded (paper INTEGER PRIMARY KEY REFERENCES papers ON DELETE CASCADE);

-- By id, so that notes come back when a removed paper is added again.
CREATE TABLE marks (
    user TEXT NOT NULL,
    paper_id TEXT NOT NULL,
    state TEXT,
    note TEXT NOT NULL,
    PRIMARY KEY (user, paper_id)
) WITHOUT ROWID;

-- The rest is derived from `papers`, and rebuilt when the code that derives it changes.

CREATE TABLE match_keys (
    key INTEGER NOT NULL,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    PRIMARY KEY (key, paper)
) WITHOUT ROWID;
CREATE INDEX match_keys_by_paper ON match_keys (paper);

CREATE TABLE authorships (
    name TEXT NOT NULL,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    PRIMARY KEY (name, paper)
) WITHOUT ROWID;
CREATE INDEX authorships_by_paper ON authorships (paper);

CREATE TABLE name_words (
    word TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (word, name)
) WITHOUT ROWID;

CREATE VIRTUAL TABLE keywords USING fts5 (title, abstract, tokenize = 'ascii');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (keywords, 'row');
