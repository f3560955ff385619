BEGIN TRANSACTION;
CREATE TABLE app_attempts (
	session INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	played DOUBLE NOT NULL, 
	summary TEXT NOT NULL, 
	verdicts TEXT NOT NULL, 
	PRIMARY KEY (session, number), 
	FOREIGN KEY(session) REFERENCES app_sessions (id) ON DELETE CASCADE
);
INSERT INTO "app_attempts" VALUES(1,1,1740787200.0,'{"format":1,"number":1,"item":null,"finished":true,"score":1.0,"verdicts":{},"responses":{"report":1.0,"safety":1.0},"knobs":{"speed":0.5},"start":0.0,"end":30.0}','{"fast":{"rule":"fast","outcome":"pass","reason":"met","events":[{"time":1.0,"type":"alarm"},{"time":5.0,"type":"radio"}],"message":"met: ''radio'' within 10 s of each ''alarm''"},"no_lift":{"rule":"no_lift","outcome":"pass","reason":"met","events":[],"message":"met: never ''lift''"}}');
INSERT INTO "app_attempts" VALUES(1,2,1740787200.0,'{"format":1,"number":2,"item":null,"finished":true,"score":0.5,"verdicts":{},"responses":{"report":0.0,"safety":1.0},"knobs":{"speed":0.5},"start":100.0,"end":130.0}','{"fast":{"rule":"fast","outcome":"fail","reason":"late","events":[{"time":101.0,"type":"alarm"}],"message":"''radio'' did not come within 10 s of ''alarm'' at 101 s"},"no_lift":{"rule":"no_lift","outcome":"pass","reason":"met","events":[],"message":"met: never ''lift''"}}');
INSERT INTO "app_attempts" VALUES(1,3,1740787200.0,'{"format":1,"number":3,"item":null,"finished":true,"score":0.25,"verdicts":{},"responses":{"report":0.25},"knobs":{},"start":0.0,"end":0.0}','{}');
INSERT INTO "app_attempts" VALUES(1,4,1740787200.0,'{"format":1,"number":4,"item":null,"finished":false,"score":0.0,"verdicts":{},"responses":{"report":0.0},"knobs":{"speed":0.5},"start":200.0,"end":201.0}','{"fast":{"rule":"fast","outcome":"fail","reason":"late","events":[{"time":201.0,"type":"alarm"}],"message":"''radio'' did not come within 10 s of ''alarm'' at 201 s"},"no_lift":{"rule":"no_lift","outcome":"pass","reason":"met","events":[],"message":"met: never ''lift''"}}');
CREATE TABLE app_drills (
	digest TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "app_drills" VALUES('b5b7122abd013b94de3620ffb1634038db9963ff46f4532c562702268ddcf1e3','
format = 1
id = "https://example.org/drills/alarm"
title = "Alarm"

[attempt]
begin = "start"
end = "end"

[grade]
pass = 0.7

[knobs]
speed = { min = 0.0, max = 1.0, harder = "up" }

[objectives.report]
title = "Report"

[objectives.safety]
title = "Stay safe"

[[rules]]
id = "fast"
objective = "report"
deadline = { after = "alarm", expect = "radio", within = 10 }
hints = ["Who needs to know?", "Use the radio."]

[[rules]]
id = "no_lift"
objective = "safety"
never = "lift"
');
CREATE TABLE app_entries (
	session INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	received DOUBLE NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (session, number), 
	FOREIGN KEY(session) REFERENCES app_sessions (id) ON DELETE CASCADE
);
INSERT INTO "app_entries" VALUES(1,1,1740787200.0,'{"events":[{"data":{"speed":0.5},"time":0.0,"type":"start"},{"time":1.0,"type":"alarm"},{"time":5.0,"type":"radio"},{"time":30.0,"type":"end"},{"data":{"speed":0.5},"time":100.0,"type":"start"},{"time":101.0,"type":"alarm"},{"time":120.0,"type":"radio"},{"time":130.0,"type":"end"}]}');
INSERT INTO "app_entries" VALUES(1,2,1740787200.0,'{"attempts":[{"end":0.0,"finished":true,"format":1,"item":null,"knobs":{},"number":1,"responses":{"report":0.25},"score":0.25,"start":0.0,"verdicts":{}}]}');
INSERT INTO "app_entries" VALUES(1,3,1740787200.0,'{"events":[{"data":{"speed":0.5},"time":200.0,"type":"start"},{"time":201.0,"type":"alarm"}]}');
INSERT INTO "app_entries" VALUES(1,4,1740787200.0,'{"now":215.0}');
INSERT INTO "app_entries" VALUES(1,5,1740787200.0,'{"close":true}');
CREATE TABLE app_sessions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	drill TEXT NOT NULL, 
	issuer TEXT NOT NULL, 
	name TEXT NOT NULL, 
	learner TEXT NOT NULL, 
	version TEXT NOT NULL, 
	pass_mark DOUBLE, 
	source TEXT, 
	started DOUBLE NOT NULL, 
	closed BOOLEAN NOT NULL, 
	completed BOOLEAN NOT NULL, 
	preview BOOLEAN NOT NULL, 
	assignment TEXT, 
	holds TEXT NOT NULL, 
	recipients TEXT NOT NULL, 
	via TEXT, 
	course TEXT, 
	label TEXT, 
	return_url TEXT, 
	grade TEXT, 
	CONSTRAINT app_sessions_name UNIQUE (drill, issuer, name), 
	FOREIGN KEY(version) REFERENCES app_drills (digest)
);
INSERT INTO "app_sessions" VALUES(1,'https://example.org/drills/alarm','https://example.org/drills/alarm','s1','ann','b5b7122abd013b94de3620ffb1634038db9963ff46f4532c562702268ddcf1e3',NULL,NULL,1740787200.0,1,1,0,NULL,'[]','[]',NULL,NULL,NULL,NULL,'{"format":1,"score":0.4375,"passed":false,"objectives":{"report":{"score":0.3125,"passed":false},"safety":{"score":1.0,"passed":true}}}');
CREATE TABLE app_tokens (
	digest TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	session INTEGER NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (digest), 
	FOREIGN KEY(session) REFERENCES app_sessions (id) ON DELETE CASCADE
);
CREATE TABLE app_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT app_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "app_version" VALUES('0001');
CREATE TABLE lms_destinations (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	url TEXT NOT NULL, 
	settings JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE lms_messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	destination TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	fingerprint TEXT, 
	stands BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	sent BOOLEAN NOT NULL, 
	queued DOUBLE NOT NULL, 
	due DOUBLE NOT NULL, 
	error TEXT, 
	issuer TEXT, 
	learner TEXT, 
	session TEXT, 
	checksum BIGINT NOT NULL, 
	body TEXT NOT NULL, 
	FOREIGN KEY(destination) REFERENCES lms_destinations (id)
);
CREATE TABLE lms_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT lms_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "lms_version" VALUES('0001');
CREATE INDEX app_sessions_learner ON app_sessions (issuer, learner, drill);
CREATE INDEX app_sessions_open ON app_sessions (closed, via);
CREATE INDEX app_tokens_session ON app_tokens (session);
CREATE INDEX lms_messages_subject ON lms_messages (subject);
CREATE INDEX lms_messages_state ON lms_messages (state, destination, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('app_sessions',1);
COMMIT;
