BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE bonus_lists (
	id INTEGER NOT NULL, 
	study_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_bonus_lists PRIMARY KEY (id), 
	CONSTRAINT fk_bonus_lists_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "bonus_lists" VALUES(1,1,'sona','2027-01-02 08:19:13.927853');
CREATE TABLE bonuses (
	run_id INTEGER NOT NULL, 
	list_id INTEGER NOT NULL, 
	cents INTEGER NOT NULL, 
	CONSTRAINT pk_bonuses PRIMARY KEY (run_id), 
	CONSTRAINT fk_bonuses_list_id FOREIGN KEY(list_id) REFERENCES bonus_lists (id) ON DELETE CASCADE, 
	CONSTRAINT fk_bonuses_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "bonuses" VALUES(1,1,100);
CREATE TABLE decisions (
	run_id INTEGER NOT NULL, 
	phase TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	CONSTRAINT pk_decisions PRIMARY KEY (run_id, phase, attempt), 
	CONSTRAINT fk_decisions_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "decisions" VALUES(1,'sound',1,'pass');
CREATE TABLE drafts (
	study_id INTEGER NOT NULL, 
	files JSON NOT NULL, 
	assets JSON NOT NULL, 
	stamp TEXT NOT NULL, 
	CONSTRAINT pk_drafts PRIMARY KEY (study_id), 
	CONSTRAINT fk_drafts_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "drafts" VALUES(1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','{}','f816b44b6a6109de');
CREATE TABLE facts (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_facts PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('secret','3857a37d6c0d7c34eef924f9d5af051002820bd01d345592a7a5467687a57aa0');
CREATE TABLE identities (
	run_id INTEGER NOT NULL, 
	study_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	recruiter_id TEXT NOT NULL, 
	assignment TEXT, 
	submit_to TEXT, 
	CONSTRAINT pk_identities PRIMARY KEY (run_id), 
	CONSTRAINT fk_identities_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_identities_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT uq_identities_recruiter_id_recruiter_study_id UNIQUE (recruiter_id, recruiter, study_id)
);
INSERT INTO "identities" VALUES(1,1,'sona','1234',NULL,NULL);
CREATE TABLE invitations (
	token_hash TEXT NOT NULL, 
	user_id INTEGER, 
	is_admin BOOLEAN NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_invitations PRIMARY KEY (token_hash), 
	CONSTRAINT fk_invitations_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "invitations" VALUES('e22b22c15ee3aef46ab6fa0614a4fcc6c1db90f5169225a2b5521b02525de092',NULL,0,'2027-01-09 08:19:11.571626');
CREATE TABLE job_files (
	job_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_job_files PRIMARY KEY (job_id, name), 
	CONSTRAINT fk_job_files_job_id FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_files" VALUES(1,'chart.svg',X'3C7376672F3E');
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind TEXT NOT NULL, 
	study_id INTEGER, 
	user_id INTEGER, 
	workspace_id INTEGER, 
	topic TEXT NOT NULL, 
	arguments JSON NOT NULL, 
	state TEXT NOT NULL, 
	done INTEGER NOT NULL, 
	total INTEGER NOT NULL, 
	problem TEXT, 
	result JSON, 
	alive_at DATETIME NOT NULL, 
	CONSTRAINT fk_jobs_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT fk_jobs_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_jobs_workspace_id FOREIGN KEY(workspace_id) REFERENCES workspaces (id) ON DELETE CASCADE
);
INSERT INTO "jobs" VALUES(1,'charts',1,NULL,NULL,'sample','{}','done',0,0,NULL,'{"charts":[]}','2027-01-02 08:19:14.053853');
CREATE TABLE links (
	token TEXT NOT NULL, 
	study_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	CONSTRAINT pk_links PRIMARY KEY (token), 
	CONSTRAINT fk_links_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT uq_links_study_id_recruiter UNIQUE (study_id, recruiter)
);
INSERT INTO "links" VALUES('63cbb78ccd29e071',1,'plain');
INSERT INTO "links" VALUES('942a365196a5650f',1,'prolific');
INSERT INTO "links" VALUES('3a692782b9a23512',1,'sona');
INSERT INTO "links" VALUES('03628b5422830458',1,'mturk');
CREATE TABLE login_attempts (
	id INTEGER NOT NULL, 
	name_hash TEXT NOT NULL, 
	made_at DATETIME NOT NULL, 
	CONSTRAINT pk_login_attempts PRIMARY KEY (id)
);
INSERT INTO "login_attempts" VALUES(1,'af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf','2027-01-02 08:19:11.574841');
CREATE TABLE members (
	study_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	CONSTRAINT pk_members PRIMARY KEY (study_id, user_id), 
	CONSTRAINT fk_members_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT fk_members_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "members" VALUES(1,1,'owner');
CREATE TABLE phase_means (
	run_id INTEGER NOT NULL, 
	phase TEXT NOT NULL, 
	means JSON NOT NULL, 
	CONSTRAINT pk_phase_means PRIMARY KEY (run_id, phase), 
	CONSTRAINT fk_phase_means_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "phase_means" VALUES(1,'sound','{"correct":1.0}');
INSERT INTO "phase_means" VALUES(1,'segment','{"boundary_f":1.0,"boundary_precision":1.0,"boundary_recall":1.0,"correct":1.0,"token_f":1.0,"token_precision":1.0,"token_recall":1.0}');
INSERT INTO "phase_means" VALUES(1,'pick','{"correct":1.0}');
CREATE TABLE plans (
	id INTEGER NOT NULL, 
	pool_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	length INTEGER NOT NULL, 
	checkpoints JSON NOT NULL, 
	CONSTRAINT pk_plans PRIMARY KEY (id), 
	CONSTRAINT fk_plans_pool_id FOREIGN KEY(pool_id) REFERENCES pools (id) ON DELETE CASCADE, 
	CONSTRAINT uq_plans_pool_id_number UNIQUE (pool_id, number)
);
INSERT INTO "plans" VALUES(1,2,1,7,'[["sound",1,2,[2],{"correct":[1,null]},"screen-out",3]]');
INSERT INTO "plans" VALUES(2,1,1,7,'[["sound",1,2,[2],{"correct":[1,null]},"screen-out",3]]');
CREATE TABLE pools (
	id INTEGER NOT NULL, 
	variant_id INTEGER NOT NULL, 
	version_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	cell INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	drawn INTEGER NOT NULL, 
	claimed INTEGER NOT NULL, 
	filled INTEGER NOT NULL, 
	CONSTRAINT pk_pools PRIMARY KEY (id), 
	CONSTRAINT fk_pools_variant_id FOREIGN KEY(variant_id) REFERENCES variants (id) ON DELETE CASCADE, 
	CONSTRAINT fk_pools_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE, 
	CONSTRAINT uq_pools_version_id_kind_cell_variant UNIQUE (version_id, kind, cell, variant)
);
INSERT INTO "pools" VALUES(1,1,1,'person',0,1,1,1,1);
INSERT INTO "pools" VALUES(2,2,1,'person',0,2,1,1,1);
INSERT INTO "pools" VALUES(3,1,1,'simulated',0,1,0,0,0);
INSERT INTO "pools" VALUES(4,2,1,'simulated',0,2,0,0,0);
INSERT INTO "pools" VALUES(5,1,1,'preview',0,1,0,0,0);
INSERT INTO "pools" VALUES(6,2,1,'preview',0,2,0,0,0);
CREATE TABLE responses (
	run_id INTEGER NOT NULL, 
	trial INTEGER NOT NULL, 
	response TEXT NOT NULL, 
	correct BOOLEAN, 
	scores JSON NOT NULL, 
	rt_ms DOUBLE, 
	replays INTEGER NOT NULL, 
	reloaded BOOLEAN NOT NULL, 
	focus_lost INTEGER NOT NULL, 
	pasted BOOLEAN NOT NULL, 
	output_latency_ms DOUBLE, 
	stalls INTEGER NOT NULL, 
	saved_at DATETIME NOT NULL, 
	CONSTRAINT pk_responses PRIMARY KEY (run_id, trial), 
	CONSTRAINT fk_responses_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "responses" VALUES(1,1,'agreed',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.738258');
INSERT INTO "responses" VALUES(1,2,'music',1,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.777046');
INSERT INTO "responses" VALUES(1,3,'',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.799524');
INSERT INTO "responses" VALUES(1,4,'mo.da ti.ra',1,'{"token_precision":1.0,"token_recall":1.0,"token_f":1.0,"boundary_precision":1.0,"boundary_recall":1.0,"boundary_f":1.0}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.814273');
INSERT INTO "responses" VALUES(1,5,'pa.ne.go',1,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.834886');
INSERT INTO "responses" VALUES(1,6,'yes',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.853530');
INSERT INTO "responses" VALUES(1,7,'{"speaks": "English"}',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.857137');
INSERT INTO "responses" VALUES(2,1,'agreed',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 08:19:13.898538');
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	token TEXT NOT NULL, 
	version_id INTEGER NOT NULL, 
	pool_id INTEGER NOT NULL, 
	plan_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	excluded TEXT, 
	learner TEXT, 
	code TEXT NOT NULL, 
	open_first INTEGER NOT NULL, 
	open_last INTEGER NOT NULL, 
	missing INTEGER NOT NULL, 
	answered INTEGER NOT NULL, 
	page_loads INTEGER NOT NULL, 
	last_load INTEGER, 
	started_at DATETIME NOT NULL, 
	last_seen_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	CONSTRAINT fk_runs_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE CASCADE, 
	CONSTRAINT fk_runs_pool_id FOREIGN KEY(pool_id) REFERENCES pools (id) ON DELETE CASCADE, 
	CONSTRAINT fk_runs_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE, 
	CONSTRAINT uq_runs_plan_id UNIQUE (plan_id), 
	CONSTRAINT uq_runs_token UNIQUE (token)
);
INSERT INTO "runs" VALUES(1,'5dcb90723aa6c3c457d22548dfac3f15',1,2,1,'person','complete',NULL,NULL,'X374VY3P',3,7,0,7,0,NULL,'2027-01-02 08:19:13.727630','2027-01-02 08:19:13.857137','2027-01-02 08:19:13.857272');
INSERT INTO "runs" VALUES(2,'dc8c5efcfc21e7c5e48a5237495db0ae',1,1,2,'person','active',NULL,NULL,'RWA8AYQS',1,2,1,1,0,NULL,'2027-01-02 08:19:13.893464','2027-01-02 08:19:13.898538',NULL);
CREATE TABLE studies (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	pilot_key TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	arrival_minute INTEGER NOT NULL, 
	arrivals INTEGER NOT NULL, 
	CONSTRAINT pk_studies PRIMARY KEY (id), 
	CONSTRAINT uq_studies_name UNIQUE (name), 
	CONSTRAINT uq_studies_pilot_key UNIQUE (pilot_key)
);
INSERT INTO "studies" VALUES(1,'tiny','open',1,'c2e25f87958307641984c6213ac69196','2027-01-02 08:19:13.572379',29981299,2);
CREATE TABLE trials (
	plan_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	phase TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	phase_trial INTEGER NOT NULL, 
	task TEXT NOT NULL, 
	stimulus TEXT NOT NULL, 
	detail JSON NOT NULL, 
	CONSTRAINT pk_trials PRIMARY KEY (plan_id, number), 
	CONSTRAINT fk_trials_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE CASCADE
);
INSERT INTO "trials" VALUES(1,1,'consent',1,1,'consent','','{"display":{"html":"<p>Do you agree?</p>\n"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(1,2,'sound',1,1,'sound-check','music','{"display":{"prompt":"Turn your sound on, press Play, and type the English word that you hear.","start":"button","replay":1000},"sounds":["ˈmju.zɪk"],"pictures":[],"forms":null,"options":[],"key":"music","properties":{},"audio":[["834dc0c5c2a23909c420d581668d15d1.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,3,'hear',1,1,'listen','ti.ra pa.ne.go','{"display":{"prompt":"Listen.","start":"automatic"},"sounds":["ti.ra pa.ne.go"],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[["3e77fb750839fc27991235c5c8a1094b.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,4,'segment',1,1,'boundaries','mo.da ti.ra','{"display":{"prompt":"Click between the syllables where one word ends and the next begins.","start":"automatic","syllables":["mo","da","ti","ra"]},"sounds":["mo.da ti.ra"],"pictures":[],"forms":null,"options":[],"key":"mo.da ti.ra","properties":{},"audio":[["515bf26583b869494afccb4e0291638f.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,5,'pick',1,1,'choice','pa.go.ra | pa.ne.go','{"display":{"prompt":"Which one sounds like it comes from the language?","start":"automatic","options":[{"sound":0},{"sound":1}]},"sounds":["pa.go.ra","pa.ne.go"],"pictures":[],"forms":null,"options":["pa.go.ra","pa.ne.go"],"key":"pa.ne.go","properties":{"length":"3","word_number":"3"},"audio":[["0058c32c976f0bff598c3167c91be151.wav"],["81fb5960253195b904841557d3998c16.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,6,'judge',1,1,'yes-no','pa.ne.go','{"display":{"prompt":"Could this be a word of the language?","start":"automatic"},"sounds":["pa.ne.go"],"pictures":[],"forms":null,"options":["yes","no"],"key":null,"properties":{"length":"3","word_number":"3"},"audio":[["81fb5960253195b904841557d3998c16.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,7,'ask',1,1,'form','','{"display":{"prompt":"A few questions about you","questions":[{"name":"speaks","ask":"Which language?","options":[],"required":true}]},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(2,1,'consent',1,1,'consent','','{"display":{"html":"<p>Do you agree?</p>\n"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(2,2,'sound',1,1,'sound-check','doctor','{"display":{"prompt":"Turn your sound on, press Play, and type the English word that you hear.","start":"button","replay":1000},"sounds":["ˈdɑk.tɚ"],"pictures":[],"forms":null,"options":[],"key":"doctor","properties":{},"audio":[["f59d5892334811764de58de5b4aac2c4.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,3,'hear',1,1,'listen','mi.de.po vu.si','{"display":{"prompt":"Listen.","start":"automatic"},"sounds":["mi.de.po vu.si"],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[["8c32b56e0b01e8fd9cfd1ac5fbe467c5.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,4,'segment',1,1,'boundaries','mi.de.po vu.si','{"display":{"prompt":"Click between the syllables where one word ends and the next begins.","start":"automatic","syllables":["mi","de","po","vu","si"]},"sounds":["mi.de.po vu.si"],"pictures":[],"forms":null,"options":[],"key":"mi.de.po vu.si","properties":{},"audio":[["8c32b56e0b01e8fd9cfd1ac5fbe467c5.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,5,'pick',1,1,'choice','mi.de.po | vu.ku.mi','{"display":{"prompt":"Which one sounds like it comes from the language?","start":"automatic","options":[{"sound":0},{"sound":1}]},"sounds":["mi.de.po","vu.ku.mi"],"pictures":[],"forms":null,"options":["mi.de.po","vu.ku.mi"],"key":"mi.de.po","properties":{"length":"3","word_number":"3"},"audio":[["7c619cdb199e4036e569849ccdd3c1e8.wav"],["2e1fd2576a739eed992c9fb3a136f30b.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,6,'judge',1,1,'yes-no','vu.si','{"display":{"prompt":"Could this be a word of the language?","start":"automatic"},"sounds":["vu.si"],"pictures":[],"forms":null,"options":["yes","no"],"key":null,"properties":{"length":"2","word_number":"1"},"audio":[["4051cc43562092fd85a0462efd26d9bb.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,7,'ask',1,1,'form','','{"display":{"prompt":"A few questions about you","questions":[{"name":"speaks","ask":"Which language?","options":[],"required":true}]},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	password_hash TEXT NOT NULL, 
	is_admin BOOLEAN NOT NULL, 
	login_key TEXT NOT NULL, 
	CONSTRAINT uq_users_login_key UNIQUE (login_key), 
	CONSTRAINT uq_users_name UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'sample','scrypt:8192:8:10$DEINe7jswhdguL0s$3efbb52b6c8754e2429ccd47967abbba8283c450b13c2784f73596ab79cb87a711ca748428ba57a717810cc2fbbd9446bfead5f4428ea3ead246ff776b3b13d4',1,'f22e89bc4f59ddf6befd0b53ff836052');
CREATE TABLE variants (
	id INTEGER NOT NULL, 
	version_id INTEGER NOT NULL, 
	cell INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	materials JSON NOT NULL, 
	media JSON NOT NULL, 
	CONSTRAINT pk_variants PRIMARY KEY (id), 
	CONSTRAINT fk_variants_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE, 
	CONSTRAINT uq_variants_version_id_cell_number UNIQUE (version_id, cell, number)
);
INSERT INTO "variants" VALUES(1,1,0,1,'{"words":[{"form":"vu.si","length":"2","word_number":"1"},{"form":"be.ku","length":"2","word_number":"2"},{"form":"mi.de.po","length":"3","word_number":"3"}],"pools":{"hear":[{"form":"mi.de.po vu.si"}],"segment":[{"form":"mi.de.po vu.si"}],"pick":[{"form":"mi.de.po","length":"3","word_number":"3","foil":"vu.ku.mi"}],"judge":[{"form":"vu.si","length":"2","word_number":"1"}]},"spelling":{},"stream_words":{}}','{"(words)":{"vu.si":["4051cc43562092fd85a0462efd26d9bb.wav"],"be.ku":["2d705dfbf4dc757b6064e295c96319d4.wav"],"mi.de.po":["7c619cdb199e4036e569849ccdd3c1e8.wav"]},"sound":{"ˈbæs.kɪt":["4b5b559e5a6c88f6b7013208300b5119.wav"],"ˈkɔ.fi":["d6ed608ddf0080ba5810b5ca0064116f.wav"],"ˈdɑk.tɚ":["f59d5892334811764de58de5b4aac2c4.wav"],"ˈfæ.mə.li":["1c36cd1c9b3d1a13cd9d818346616cb7.wav"],"ˈmju.zɪk":["834dc0c5c2a23909c420d581668d15d1.wav"],"ˈpeɪ.pɚ":["140da91b80757170425bb8da58ddc52f.wav"],"ˈplæ.nɪt":["116c06093d12054a698fe02710d45024.wav"],"ˈteɪ.bəl":["52e9b951301f5dd459df93ae31fee78a.wav"]},"hear":{"mi.de.po vu.si":["8c32b56e0b01e8fd9cfd1ac5fbe467c5.wav"]},"segment":{"mi.de.po vu.si":["8c32b56e0b01e8fd9cfd1ac5fbe467c5.wav"]},"pick":{"mi.de.po":["7c619cdb199e4036e569849ccdd3c1e8.wav"],"vu.ku.mi":["2e1fd2576a739eed992c9fb3a136f30b.wav"]},"judge":{"vu.si":["4051cc43562092fd85a0462efd26d9bb.wav"]}}');
INSERT INTO "variants" VALUES(2,1,0,2,'{"words":[{"form":"mo.da","length":"2","word_number":"1"},{"form":"ti.ra","length":"2","word_number":"2"},{"form":"pa.ne.go","length":"3","word_number":"3"}],"pools":{"hear":[{"form":"ti.ra pa.ne.go"}],"segment":[{"form":"mo.da ti.ra"}],"pick":[{"form":"pa.ne.go","length":"3","word_number":"3","foil":"pa.go.ra"}],"judge":[{"form":"pa.ne.go","length":"3","word_number":"3"}]},"spelling":{},"stream_words":{}}','{"(words)":{"mo.da":["2cd5f5d1817cc40bc6699db0c3089f6c.wav"],"ti.ra":["adfda6f88b94c57a3e9c1ae8eadfbb9a.wav"],"pa.ne.go":["81fb5960253195b904841557d3998c16.wav"]},"sound":{"ˈbæs.kɪt":["4b5b559e5a6c88f6b7013208300b5119.wav"],"ˈkɔ.fi":["d6ed608ddf0080ba5810b5ca0064116f.wav"],"ˈdɑk.tɚ":["f59d5892334811764de58de5b4aac2c4.wav"],"ˈfæ.mə.li":["1c36cd1c9b3d1a13cd9d818346616cb7.wav"],"ˈmju.zɪk":["834dc0c5c2a23909c420d581668d15d1.wav"],"ˈpeɪ.pɚ":["140da91b80757170425bb8da58ddc52f.wav"],"ˈplæ.nɪt":["116c06093d12054a698fe02710d45024.wav"],"ˈteɪ.bəl":["52e9b951301f5dd459df93ae31fee78a.wav"]},"hear":{"ti.ra pa.ne.go":["3e77fb750839fc27991235c5c8a1094b.wav"]},"segment":{"mo.da ti.ra":["515bf26583b869494afccb4e0291638f.wav"]},"pick":{"pa.ne.go":["81fb5960253195b904841557d3998c16.wav"],"pa.go.ra":["0058c32c976f0bff598c3167c91be151.wav"]},"judge":{"pa.ne.go":["81fb5960253195b904841557d3998c16.wav"]}}');
CREATE TABLE versions (
	id INTEGER NOT NULL, 
	study_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	files JSON NOT NULL, 
	assets JSON NOT NULL, 
	properties JSON NOT NULL, 
	analyses_set_at DATETIME NOT NULL, 
	stamp TEXT NOT NULL, 
	release TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_versions PRIMARY KEY (id), 
	CONSTRAINT fk_versions_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT uq_versions_study_id_number UNIQUE (study_id, number)
);
INSERT INTO "versions" VALUES(1,1,1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','{}','["length","word_number"]','2027-01-02 08:19:13.572349','f816b44b6a6109de','0.1.0.dev0','2027-01-02 08:19:13.593197');
CREATE TABLE workspace_files (
	workspace_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_workspace_files PRIMARY KEY (workspace_id, name), 
	CONSTRAINT fk_workspace_files_workspace_id FOREIGN KEY(workspace_id) REFERENCES workspaces (id) ON DELETE CASCADE
);
INSERT INTO "workspace_files" VALUES(1,'text',X'612062');
CREATE TABLE workspaces (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	tool TEXT NOT NULL, 
	title TEXT NOT NULL, 
	details JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_workspaces_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "workspaces" VALUES(1,1,'sample','sample','{}','2027-01-02 08:19:14.072820');
CREATE INDEX ix_jobs_topic ON jobs (topic);
CREATE INDEX ix_runs_version_id_status_last_seen_at ON runs (version_id, status, last_seen_at);
CREATE INDEX ix_pools_variant_id ON pools (variant_id);
CREATE INDEX ix_runs_pool_id ON runs (pool_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',1);
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
INSERT INTO "sqlite_sequence" VALUES('workspaces',1);
COMMIT;