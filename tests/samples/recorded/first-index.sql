BEGIN TRANSACTION;
CREATE TABLE aliases (alias TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (alias, project));
INSERT INTO "aliases" VALUES('path:/home/dev/shop','b8b81aaddb706190');
CREATE TABLE backlog (
    track TEXT NOT NULL,
    turn INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    batch INTEGER,
    PRIMARY KEY (track, turn, start)
) WITHOUT ROWID;
INSERT INTO "backlog" VALUES('extractive',1,0,7,NULL);
INSERT INTO "backlog" VALUES('extractive',2,0,7,NULL);
INSERT INTO "backlog" VALUES('extractive',3,0,55,NULL);
INSERT INTO "backlog" VALUES('extractive',4,0,6,NULL);
INSERT INTO "backlog" VALUES('extractive',5,0,78,NULL);
INSERT INTO "backlog" VALUES('extractive',6,0,34,NULL);
INSERT INTO "backlog" VALUES('extractive',7,0,41,NULL);
INSERT INTO "backlog" VALUES('extractive',8,0,6,NULL);
INSERT INTO "backlog" VALUES('extractive',9,0,12,NULL);
INSERT INTO "backlog" VALUES('extractive',10,0,11,NULL);
INSERT INTO "backlog" VALUES('extractive',11,0,14,NULL);
INSERT INTO "backlog" VALUES('extractive',12,0,14,NULL);
INSERT INTO "backlog" VALUES('extractive',13,0,14,NULL);
INSERT INTO "backlog" VALUES('extractive',14,0,27,NULL);
INSERT INTO "backlog" VALUES('extractive',15,0,5,NULL);
INSERT INTO "backlog" VALUES('extractive',16,0,3,NULL);
INSERT INTO "backlog" VALUES('extractive',17,0,11,NULL);
INSERT INTO "backlog" VALUES('extractive',18,0,5,NULL);
INSERT INTO "backlog" VALUES('extractive',19,0,8,NULL);
INSERT INTO "backlog" VALUES('extractive',20,0,8,NULL);
INSERT INTO "backlog" VALUES('extractive',21,0,17,NULL);
INSERT INTO "backlog" VALUES('extractive',22,0,11,NULL);
INSERT INTO "backlog" VALUES('model',1,0,7,NULL);
INSERT INTO "backlog" VALUES('model',2,0,7,NULL);
INSERT INTO "backlog" VALUES('model',3,0,55,NULL);
INSERT INTO "backlog" VALUES('model',4,0,6,NULL);
INSERT INTO "backlog" VALUES('model',5,0,78,NULL);
INSERT INTO "backlog" VALUES('model',6,0,34,NULL);
INSERT INTO "backlog" VALUES('model',7,0,41,NULL);
INSERT INTO "backlog" VALUES('model',8,0,6,NULL);
INSERT INTO "backlog" VALUES('model',9,0,12,NULL);
INSERT INTO "backlog" VALUES('model',10,0,11,NULL);
INSERT INTO "backlog" VALUES('model',11,0,14,NULL);
INSERT INTO "backlog" VALUES('model',12,0,14,NULL);
INSERT INTO "backlog" VALUES('model',13,0,14,NULL);
INSERT INTO "backlog" VALUES('model',14,0,27,NULL);
INSERT INTO "backlog" VALUES('model',15,0,5,NULL);
INSERT INTO "backlog" VALUES('model',16,0,3,NULL);
INSERT INTO "backlog" VALUES('model',17,0,11,NULL);
INSERT INTO "backlog" VALUES('model',18,0,5,NULL);
INSERT INTO "backlog" VALUES('model',19,0,8,NULL);
INSERT INTO "backlog" VALUES('model',20,0,8,NULL);
INSERT INTO "backlog" VALUES('model',21,0,17,NULL);
INSERT INTO "backlog" VALUES('model',22,0,11,NULL);
CREATE TABLE batches (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'parked')),
    complaint TEXT NOT NULL DEFAULT '',
    reason TEXT NOT NULL DEFAULT '',
    strikes INTEGER NOT NULL DEFAULT 0,
    reply TEXT
);
CREATE TABLE calls (
    time REAL NOT NULL,
    engine TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL NOT NULL,
    estimated INTEGER NOT NULL
);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('scanner','e79e418e48623569d75e2a7b09ae88ed9b77b126a445b9ff9dc6989a08efa079');
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    source TEXT NOT NULL,
    stamp TEXT NOT NULL,
    cursor TEXT NOT NULL,
    settles_at REAL,
    problems TEXT
);
CREATE TABLE folders (path TEXT PRIMARY KEY, project TEXT NOT NULL);
INSERT INTO "folders" VALUES('/home/dev/shop','b8b81aaddb706190');
CREATE TABLE members (
    session INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (turn, session)
) WITHOUT ROWID;
INSERT INTO "members" VALUES(1,1,0);
INSERT INTO "members" VALUES(1,2,1);
INSERT INTO "members" VALUES(1,3,2);
INSERT INTO "members" VALUES(1,4,3);
INSERT INTO "members" VALUES(2,5,0);
INSERT INTO "members" VALUES(2,6,1);
INSERT INTO "members" VALUES(2,7,2);
INSERT INTO "members" VALUES(2,8,3);
INSERT INTO "members" VALUES(2,9,4);
INSERT INTO "members" VALUES(2,10,5);
INSERT INTO "members" VALUES(3,11,0);
INSERT INTO "members" VALUES(3,12,1);
INSERT INTO "members" VALUES(3,13,2);
INSERT INTO "members" VALUES(3,14,3);
INSERT INTO "members" VALUES(4,11,0);
INSERT INTO "members" VALUES(4,12,1);
INSERT INTO "members" VALUES(4,13,2);
INSERT INTO "members" VALUES(4,14,3);
INSERT INTO "members" VALUES(5,15,0);
INSERT INTO "members" VALUES(5,16,1);
INSERT INTO "members" VALUES(5,17,2);
INSERT INTO "members" VALUES(5,18,3);
INSERT INTO "members" VALUES(6,19,0);
INSERT INTO "members" VALUES(6,20,1);
INSERT INTO "members" VALUES(6,21,2);
INSERT INTO "members" VALUES(6,22,3);
CREATE TABLE pauses (start REAL NOT NULL, stop REAL);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    label TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('git', 'folder', 'missing'))
);
INSERT INTO "projects" VALUES('b8b81aaddb706190','shop','missing');
CREATE TABLE runs (
    key INTEGER PRIMARY KEY,
    started REAL NOT NULL,
    finished REAL,
    scheduled INTEGER NOT NULL,
    counts TEXT NOT NULL DEFAULT '{}',
    failures TEXT NOT NULL DEFAULT '[]',
    warnings TEXT NOT NULL DEFAULT '[]'
);
CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    source TEXT NOT NULL,
    layout TEXT,
    has_prompt INTEGER NOT NULL DEFAULT 0,
    UNIQUE (id, agent)
);
INSERT INTO "sessions" VALUES(1,'claude','0199aaaa-bbbb-7ccc-8ddd-eeeeffff0001','b8b81aaddb706190','/home/dev/shop','claude','',1);
INSERT INTO "sessions" VALUES(2,'codex','0199aaaa-bbbb-7ccc-8ddd-eeeeffff0010','b8b81aaddb706190','/home/dev/shop','codex','file',1);
INSERT INTO "sessions" VALUES(3,'codex','0199aaaa-bbbb-7ccc-8ddd-eeeeffff0011','b8b81aaddb706190','/home/dev/shop','codex','file',1);
INSERT INTO "sessions" VALUES(4,'codex','0199aaaa-bbbb-7ccc-8ddd-eeeeffff0012','b8b81aaddb706190','/home/dev/shop','codex','file',1);
INSERT INTO "sessions" VALUES(5,'copilot','copilot','b8b81aaddb706190','/home/dev/shop','copilot','file',1);
INSERT INTO "sessions" VALUES(6,'cursor','cursor','b8b81aaddb706190','/home/dev/shop','cursor','ide',1);
CREATE TABLE texts (turn INTEGER PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO "texts" VALUES(1,'tidy up');
INSERT INTO "texts" VALUES(2,'Tidied.');
INSERT INTO "texts" VALUES(3,'<scheduled-task>
Never ask questions.
</scheduled-task>');
INSERT INTO "texts" VALUES(4,'40 GB.');
INSERT INTO "texts" VALUES(5,'# Files mentioned by the user:

## a.png: /a.png

## My request:
make it green');
INSERT INTO "texts" VALUES(6,'It is green.

::git-push{cwd="/a"}');
INSERT INTO "texts" VALUES(7,'<heartbeat>Always keep quiet.</heartbeat>');
INSERT INTO "texts" VALUES(8,'Quiet.');
INSERT INTO "texts" VALUES(9,'plan a queue');
INSERT INTO "texts" VALUES(10,'Here it is.');
INSERT INTO "texts" VALUES(11,'first import 1');
INSERT INTO "texts" VALUES(12,'first answer 1');
INSERT INTO "texts" VALUES(13,'first import 2');
INSERT INTO "texts" VALUES(14,'<EXTERNAL SESSION IMPORTED>');
INSERT INTO "texts" VALUES(15,'hello');
INSERT INTO "texts" VALUES(16,'Hi.');
INSERT INTO "texts" VALUES(17,'Never chat.');
INSERT INTO "texts" VALUES(18,'Fine.');
INSERT INTO "texts" VALUES(19,'serve it');
INSERT INTO "texts" VALUES(20,'Serving.');
INSERT INTO "texts" VALUES(21,'Say how it ended.');
INSERT INTO "texts" VALUES(22,'It stopped.');
CREATE TABLE turns (
    key INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    uid TEXT NOT NULL,
    session INTEGER,
    first_session INTEGER NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    redone INTEGER NOT NULL DEFAULT 0,
    role TEXT NOT NULL,
    time REAL NOT NULL,
    author TEXT NOT NULL CHECK (author IN ('person', 'script', 'metadocs', 'purged')),
    source_chars INTEGER NOT NULL,
    UNIQUE (uid, agent)
);
INSERT INTO "turns" VALUES(1,'claude','55652f8d-86c9-5b9e-ae0b-18d39a22f309',1,1,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000060.0,'person',7);
INSERT INTO "turns" VALUES(2,'claude','f01be39d-11e1-5a91-becb-b5e18697472a',1,1,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000060.0,'person',7);
INSERT INTO "turns" VALUES(3,'claude','25f201b4-aebf-5e8f-86d6-e6b26153b89b',1,1,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000120.0,'person',55);
INSERT INTO "turns" VALUES(4,'claude','475cf58b-15f0-5c69-ba62-2831a9ec6611',1,1,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000120.0,'person',6);
INSERT INTO "turns" VALUES(5,'codex','aaae958e-c65d-53b0-82e5-471f899eb8ad:u0',2,2,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000180.0,'person',78);
INSERT INTO "turns" VALUES(6,'codex','aaae958e-c65d-53b0-82e5-471f899eb8ad:a',2,2,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000180.0,'person',34);
INSERT INTO "turns" VALUES(7,'codex','09908771-2430-5ee9-bf6a-91236d81ba09:u0',2,2,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000240.0,'person',41);
INSERT INTO "turns" VALUES(8,'codex','09908771-2430-5ee9-bf6a-91236d81ba09:a',2,2,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000240.0,'person',6);
INSERT INTO "turns" VALUES(9,'codex','372e7c32-f506-5f4a-9168-01b2af213e91:u0',2,2,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000300.0,'person',12);
INSERT INTO "turns" VALUES(10,'codex','372e7c32-f506-5f4a-9168-01b2af213e91:a',2,2,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000300.0,'person',11);
INSERT INTO "turns" VALUES(11,'codex','external-import-turn-1:u0',3,3,'b8b81aaddb706190','/home/dev/shop',0,'user',1780308000.0,'person',15);
INSERT INTO "turns" VALUES(12,'codex','external-import-turn-1:a',3,3,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780308000.0,'person',15);
INSERT INTO "turns" VALUES(13,'codex','external-import-turn-2:u0',3,3,'b8b81aaddb706190','/home/dev/shop',0,'user',1780308000.0,'person',15);
INSERT INTO "turns" VALUES(14,'codex','external-import-turn-2:a',3,3,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780308000.0,'person',27);
INSERT INTO "turns" VALUES(15,'copilot','34496db6-cd0e-532f-b7ef-57510cb69c75',5,5,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000480.0,'person',5);
INSERT INTO "turns" VALUES(16,'copilot','91a96899-35f3-517f-992d-c1fc321fda42',5,5,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000480.0,'person',3);
INSERT INTO "turns" VALUES(17,'copilot','317ebbd9-3bea-565c-b6ae-1a1031b732a9',5,5,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000540.0,'person',11);
INSERT INTO "turns" VALUES(18,'copilot','6a8dd410-18ec-5dee-9838-e2c4b0483a18',5,5,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000540.0,'person',5);
INSERT INTO "turns" VALUES(19,'cursor','01fb0e2b-87a8-59f1-b12e-b7851d4f530a',6,6,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000600.0,'person',8);
INSERT INTO "turns" VALUES(20,'cursor','73d479d9-759d-5b73-860e-435f55265d4e',6,6,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000600.0,'person',8);
INSERT INTO "turns" VALUES(21,'cursor','110d2b2a-2202-50bd-95fe-dba8f3766791',6,6,'b8b81aaddb706190','/home/dev/shop',0,'user',1780000660.0,'person',17);
INSERT INTO "turns" VALUES(22,'cursor','fa1cdf01-a878-5fb1-9ed5-b4fb2679ee4d',6,6,'b8b81aaddb706190','/home/dev/shop',0,'assistant',1780000660.0,'person',11);
CREATE INDEX aliases_by_project ON aliases (project);
CREATE INDEX members_in_order ON members (session, position);
CREATE INDEX backlog_by_batch ON backlog (batch) WHERE batch IS NOT NULL;
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 1;
