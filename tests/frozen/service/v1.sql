BEGIN TRANSACTION;
CREATE TABLE agent_tui_blobs (
	job TEXT NOT NULL,
	digest TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (job, digest),
	FOREIGN KEY(job) REFERENCES agent_tui_jobs (id) ON DELETE CASCADE
);
INSERT INTO "agent_tui_blobs" VALUES('9896d55300ea22fd','db898648fa10a7bdae993335f92a78333d823e9d18d61334903f782527caf8aa',X'4E414D45203D202266726F7A656E220A');
INSERT INTO "agent_tui_blobs" VALUES('9896d55300ea22fd','5a425f9128a3327e9b0d369235bbab86d028d41c49998f4cec17deace9f82aae',X'7B226265666F7265223A6E756C6C2C226166746572223A7B2270617468223A22666561747572655F66726F7A656E2E7079222C22626C6F62223A2264623839383634386661313061376264616539393333333566393261373833333364383233653964313864363133333439303366373832353237636166386161222C2265786563757461626C65223A66616C73652C22736F75726365223A226D6F64656C222C22656E636F64696E67223A227574662D38222C227065726D697373696F6E73223A6E756C6C7D2C2268756E6B73223A5B7B2270617468223A22666561747572655F66726F7A656E2E7079222C2273706C69636573223A5B7B227374617274223A302C226F6C64223A5B5D2C226E6577223A5B224E414D45203D205C2266726F7A656E5C225C6E225D7D5D2C2277686F6C65223A2220666561747572655F66726F7A656E2E707920646238393836343866613130613762646165393933333335663932613738333333643832336539643138643631333334393033663738323532376361663861612046616C7365222C226465636973696F6E223A2270656E64696E67222C22636F6D6D656E74223A22222C22666C616773223A5B5D2C22656469746564223A66616C73657D5D7D');
INSERT INTO "agent_tui_blobs" VALUES('9896d55300ea22fd','55d573a8ff5f9ebd81c7067f7cb546b30c33a247129ca0b07cca4234d97d7b68',X'7B2276657273696F6E223A312C226368616E676573223A5B2235613432356639313238613333323765396230643336393233356262616238366430323864343163343939393866346365633137646561636539663832616165225D2C22756E706C61636564223A5B5D7D');
INSERT INTO "agent_tui_blobs" VALUES('9896d55300ea22fd','b02f9279c01b87ce07938602eac8560d02ff81b613246671b472cbbb57651d1f',X'696D706F727420676C6F620A696D706F727420756E6974746573740A0A66726F6D20666561747572655F66726F7A656E20696D706F7274204E414D450A0A0A636C617373205465737428756E6974746573742E5465737443617365293A0A2020202064656620746573745F616C6F6E652873656C66293A0A202020202020202073656C662E617373657274457175616C28676C6F622E676C6F622822666561747572655F2A2E707922292C205B6622666561747572655F7B4E414D457D2E7079225D290A');
INSERT INTO "agent_tui_blobs" VALUES('9896d55300ea22fd','954ad746acc1aca8790c144cca29782b2f8f88bb439632efac5a122078621d75',X'7B226265666F7265223A6E756C6C2C226166746572223A7B2270617468223A22746573745F666561747572655F66726F7A656E2E7079222C22626C6F62223A2262303266393237396330316238376365303739333836303265616338353630643032666638316236313332343636373162343732636262623537363531643166222C2265786563757461626C65223A66616C73652C22736F75726365223A226D6F64656C222C22656E636F64696E67223A227574662D38222C227065726D697373696F6E73223A6E756C6C7D2C2268756E6B73223A5B7B2270617468223A22746573745F666561747572655F66726F7A656E2E7079222C2273706C69636573223A5B7B227374617274223A302C226F6C64223A5B5D2C226E6577223A5B22696D706F727420676C6F625C6E222C22696D706F727420756E6974746573745C6E222C225C6E222C2266726F6D20666561747572655F66726F7A656E20696D706F7274204E414D455C6E222C225C6E222C225C6E222C22636C617373205465737428756E6974746573742E5465737443617365293A5C6E222C222020202064656620746573745F616C6F6E652873656C66293A5C6E222C22202020202020202073656C662E617373657274457175616C28676C6F622E676C6F62285C22666561747572655F2A2E70795C22292C205B665C22666561747572655F7B4E414D457D2E70795C225D295C6E225D7D5D2C2277686F6C65223A2220746573745F666561747572655F66726F7A656E2E707920623032663932373963303162383763653037393338363032656163383536306430326666383162363133323436363731623437326362626235373635316431662046616C7365222C226465636973696F6E223A2270656E64696E67222C22636F6D6D656E74223A22222C22666C616773223A5B5D2C22656469746564223A66616C73657D5D7D');
INSERT INTO "agent_tui_blobs" VALUES('9896d55300ea22fd','85782a46b2e674cfb2910ede0a4fb1580ce58aa3d14a4e70f2250816bfdc6a4c',X'7B2276657273696F6E223A312C226368616E676573223A5B2235613432356639313238613333323765396230643336393233356262616238366430323864343163343939393866346365633137646561636539663832616165222C2239353461643734366163633161636138373930633134346363613239373832623266386638386262343339363332656661633561313232303738363231643735225D2C22756E706C61636564223A5B5D7D');
CREATE TABLE agent_tui_events (
	number INTEGER NOT NULL,
	job TEXT NOT NULL,
	kind TEXT NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (number),
	FOREIGN KEY(job) REFERENCES agent_tui_jobs (id) ON DELETE CASCADE
);
INSERT INTO "agent_tui_events" VALUES(1,'9896d55300ea22fd','status','{"status":"queued","time":1798203879.149}');
INSERT INTO "agent_tui_events" VALUES(2,'9896d55300ea22fd','status','{"status":"cloning","time":1798203879.234}');
INSERT INTO "agent_tui_events" VALUES(3,'9896d55300ea22fd','status','{"status":"analyzing","time":1798203879.423}');
INSERT INTO "agent_tui_events" VALUES(4,'9896d55300ea22fd','status','{"status":"planning","time":1798203879.514}');
INSERT INTO "agent_tui_events" VALUES(5,'9896d55300ea22fd','session','{"type":"prompted","text":"This requirement is to become a pull request, with nobody watching until then:\n\nAdd feature frozen\n\nIf it is too vague to test, or contradicts itself, make no plan: ask, and suggest concrete requirements to choose from.\nOtherwise plan the code, tests of the new behaviour and its documentation. Declare any new dependency where the project\ndeclares its others, and follow the project''s conventions.\n- Its test command: python3 -m unittest\n- Its guides, which you should follow and keep true: README.md","files":[],"mode":"plan","images":[],"id":1,"parent":0,"time":1798203879.737}');
INSERT INTO "agent_tui_events" VALUES(6,'9896d55300ea22fd','session','{"type":"requested","model":"openai/scripted","estimated_tokens":977,"context_window":null,"parts":{"instructions and map":291,"tools":538,"attached files":0,"tool results":0,"messages":148},"id":2,"parent":1,"time":1798203885.63}');
INSERT INTO "agent_tui_events" VALUES(7,'9896d55300ea22fd','session','{"type":"replied","message":{"role":"assistant","text":"","reasoning":"","tool_calls":[{"id":"call_2","name":"submit_plan","arguments":"{\"steps\": [{\"title\": \"Write frozen\", \"files\": [\"feature_frozen.py\", \"test_feature_frozen.py\"]}]}"}],"tool_call_id":"","model":"openai/scripted","provider_fields":{},"images":[]},"usage":{"input_tokens":100,"output_tokens":20,"cached_tokens":0,"cost":null},"ending":"complete","id":3,"parent":2,"time":1798203885.839}');
INSERT INTO "agent_tui_events" VALUES(8,'9896d55300ea22fd','session','{"type":"tool_started","call_id":"call_2","name":"submit_plan","title":"submit the plan","id":4,"parent":3,"time":1798203885.847}');
INSERT INTO "agent_tui_events" VALUES(9,'9896d55300ea22fd','session','{"type":"planned","steps":[{"title":"Write frozen","files":["feature_frozen.py","test_feature_frozen.py"],"check":""}],"id":5,"parent":4,"time":1798203885.853}');
INSERT INTO "agent_tui_events" VALUES(10,'9896d55300ea22fd','session','{"type":"tool_finished","call_id":"call_2","ok":true,"summary":"1 step","output":"The user sees the plan. End with one sentence, without repeating it.","id":6,"parent":5,"time":1798203885.857}');
INSERT INTO "agent_tui_events" VALUES(11,'9896d55300ea22fd','session','{"type":"requested","model":"openai/scripted","estimated_tokens":1042,"context_window":null,"parts":{"instructions and map":291,"tools":538,"attached files":0,"tool results":24,"messages":189},"id":7,"parent":6,"time":1798203885.906}');
INSERT INTO "agent_tui_events" VALUES(12,'9896d55300ea22fd','session','{"type":"replied","message":{"role":"assistant","text":"Done.","reasoning":"","tool_calls":[],"tool_call_id":"","model":"openai/scripted","provider_fields":{},"images":[]},"usage":{"input_tokens":100,"output_tokens":20,"cached_tokens":0,"cost":null},"ending":"complete","id":8,"parent":7,"time":1798203885.948}');
INSERT INTO "agent_tui_events" VALUES(13,'9896d55300ea22fd','session','{"type":"turn_ended","outcome":"done","cause":"","hint":"","id":9,"parent":8,"time":1798203885.951}');
INSERT INTO "agent_tui_events" VALUES(14,'9896d55300ea22fd','status','{"status":"coding","time":1798203885.958}');
INSERT INTO "agent_tui_events" VALUES(15,'9896d55300ea22fd','session','{"type":"prompted","text":"Carry out the plan.","files":[],"mode":"follow_plan","images":[],"id":10,"parent":9,"time":1798203885.98}');
INSERT INTO "agent_tui_events" VALUES(16,'9896d55300ea22fd','session','{"type":"plan_advanced","step":1,"steps":1,"title":"Write frozen","state":"started","id":11,"parent":10,"time":1798203885.989}');
INSERT INTO "agent_tui_events" VALUES(17,'9896d55300ea22fd','session','{"type":"briefed","summary":"to take step 1","text":"The plan, as the user approved it:\n\n1. Write frozen\n   files: feature_frozen.py, test_feature_frozen.py\n\nNow do step 1, and no other: Write frozen","id":12,"parent":11,"time":1798203886.005}');
INSERT INTO "agent_tui_events" VALUES(18,'9896d55300ea22fd','session','{"type":"requested","model":"openai/scripted","estimated_tokens":1344,"context_window":null,"parts":{"instructions and map":249,"tools":820,"attached files":0,"tool results":24,"messages":251},"id":13,"parent":12,"time":1798203886.078}');
INSERT INTO "agent_tui_events" VALUES(19,'9896d55300ea22fd','session','{"type":"replied","message":{"role":"assistant","text":"","reasoning":"","tool_calls":[{"id":"call_5","name":"write_file","arguments":"{\"path\": \"feature_frozen.py\", \"content\": \"NAME = \\\"frozen\\\"\\n\"}"},{"id":"call_6","name":"write_file","arguments":"{\"path\": \"test_feature_frozen.py\", \"content\": \"import glob\\nimport unittest\\n\\nfrom feature_frozen import NAME\\n\\n\\nclass Test(unittest.TestCase):\\n    def test_alone(self):\\n        self.assertEqual(glob.glob(\\\"feature_*.py\\\"), [f\\\"feature_{NAME}.py\\\"])\\n\"}"}],"tool_call_id":"","model":"openai/scripted","provider_fields":{},"images":[]},"usage":{"input_tokens":100,"output_tokens":20,"cached_tokens":0,"cost":null},"ending":"complete","id":14,"parent":13,"time":1798203886.126}');
INSERT INTO "agent_tui_events" VALUES(20,'9896d55300ea22fd','session','{"type":"tool_started","call_id":"call_5","name":"write_file","title":"write feature_frozen.py","id":15,"parent":14,"time":1798203886.13}');
INSERT INTO "agent_tui_events" VALUES(21,'9896d55300ea22fd','session','{"type":"proposal_changed","checkpoint":"55d573a8ff5f9ebd81c7067f7cb546b30c33a247129ca0b07cca4234d97d7b68","files":1,"hunks":1,"id":16,"parent":15,"time":1798203886.148}');
INSERT INTO "agent_tui_events" VALUES(22,'9896d55300ea22fd','session','{"type":"staged","paths":["feature_frozen.py"],"placed":1,"already_applied":[],"unplaced":[],"id":17,"parent":16,"time":1798203886.15}');
INSERT INTO "agent_tui_events" VALUES(23,'9896d55300ea22fd','session','{"type":"tool_finished","call_id":"call_5","ok":true,"summary":"staged","output":"Staged feature_frozen.py.","id":18,"parent":17,"time":1798203886.151}');
INSERT INTO "agent_tui_events" VALUES(24,'9896d55300ea22fd','session','{"type":"tool_started","call_id":"call_6","name":"write_file","title":"write test_feature_frozen.py","id":19,"parent":18,"time":1798203886.154}');
INSERT INTO "agent_tui_events" VALUES(25,'9896d55300ea22fd','session','{"type":"proposal_changed","checkpoint":"85782a46b2e674cfb2910ede0a4fb1580ce58aa3d14a4e70f2250816bfdc6a4c","files":2,"hunks":2,"id":20,"parent":19,"time":1798203886.169}');
INSERT INTO "agent_tui_events" VALUES(26,'9896d55300ea22fd','session','{"type":"staged","paths":["test_feature_frozen.py"],"placed":1,"already_applied":[],"unplaced":[],"id":21,"parent":20,"time":1798203886.17}');
INSERT INTO "agent_tui_events" VALUES(27,'9896d55300ea22fd','session','{"type":"tool_finished","call_id":"call_6","ok":true,"summary":"staged","output":"Staged test_feature_frozen.py.","id":22,"parent":21,"time":1798203886.173}');
INSERT INTO "agent_tui_events" VALUES(28,'9896d55300ea22fd','session','{"type":"requested","model":"openai/scripted","estimated_tokens":1482,"context_window":null,"parts":{"instructions and map":249,"tools":820,"attached files":0,"tool results":49,"messages":364},"id":23,"parent":22,"time":1798203886.234}');
CREATE TABLE agent_tui_jobs (
	id TEXT NOT NULL,
	"key" TEXT,
	fingerprint TEXT NOT NULL,
	order_json TEXT NOT NULL,
	progress_json TEXT NOT NULL,
	status TEXT NOT NULL,
	finished_steps JSON NOT NULL,
	run INTEGER NOT NULL,
	interruptions INTEGER NOT NULL,
	worker TEXT,
	error TEXT NOT NULL,
	input_tokens BIGINT NOT NULL,
	output_tokens BIGINT NOT NULL,
	cost DOUBLE,
	created DOUBLE NOT NULL,
	updated DOUBLE NOT NULL,
	PRIMARY KEY (id),
	UNIQUE ("key")
);
INSERT INTO "agent_tui_jobs" VALUES('9896d55300ea22fd',NULL,'5ba9aaf470016fb327d5927e1b6703bf8a7329653a402ce17e0fc4ec73443523','{"task":"Add feature frozen","repository":"/srv/git/shop","base":"","labels":[],"reviewers":[],"draft":false,"dry_run":false,"allow_untested":false,"suites":[],"answers":[]}','{"base":"main","base_commit":"339306c83c4d2425d0c94901acd46b4ea321127c","branch":"add-feature-frozen-7415418d","conventions":"- Its test command: python3 -m unittest\n- Its guides, which you should follow and keep true: README.md","title":"Add feature frozen","description":"","diff":"","proved":"","commit":"","url":"","cost":null,"outcome":null,"reason":"","questions":[],"warnings":[]}','coding','["cloning", "analyzing", "planning"]',1,0,'host:1:000000','',300,60,NULL,1.79820387913653779035e+09,1.79820388623406481739e+09);
CREATE TABLE agent_tui_schema (
	version INTEGER NOT NULL,
	PRIMARY KEY (version)
);
INSERT INTO "agent_tui_schema" VALUES(1);
CREATE TABLE agent_tui_workers (
	id TEXT NOT NULL,
	alive_until DOUBLE NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "agent_tui_workers" VALUES('host:1:000000',1.0);
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('139c77e5-3750-40f5-a86c-ad06e88b340f','1',1798203878000,1798203878000,'agent-tui');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('91202F8A9222BB4DB5BCFDBCD27BA403','jobs',NULL,4,NULL,NULL,1,0,0.2,1798203878000,1798203878580,'agent-tui',NULL,NULL,NULL,NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('9896d55300ea22fd/1','{"namedArgs":{},"positionalArgs":["9896d55300ea22fd",1]}',1798203879000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('9896d55300ea22fd/1','PENDING','job',NULL,NULL,NULL,NULL,NULL,NULL,'host:1:000000',1798203879000,1798203879000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798203879000,NULL,0,NULL,NULL,'d40a0948-3d67-4a82-bb99-c40278216329',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'agent-tui','176705dd-819e-4bd0-8694-03bbdc1ae70c',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_agent_tui_jobs_created ON agent_tui_jobs (created);
CREATE INDEX ix_agent_tui_jobs_status ON agent_tui_jobs (status);
CREATE INDEX agent_tui_events_of_job ON agent_tui_events (job, number);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
