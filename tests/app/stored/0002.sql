BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE bonus_lists (
	id INTEGER NOT NULL, 
	study_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_bonus_lists PRIMARY KEY (id), 
	CONSTRAINT fk_bonus_lists_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "bonus_lists" VALUES(1,1,'sona','2027-01-02 15:06:33.481441');
CREATE TABLE bonus_payments (
	id INTEGER NOT NULL, 
	list_id INTEGER NOT NULL, 
	run_id INTEGER, 
	erased_payee TEXT, 
	cents INTEGER NOT NULL, 
	CONSTRAINT pk_bonus_payments PRIMARY KEY (id), 
	CONSTRAINT fk_bonus_payments_list_id FOREIGN KEY(list_id) REFERENCES bonus_lists (id) ON DELETE CASCADE, 
	CONSTRAINT fk_bonus_payments_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE SET NULL
);
INSERT INTO "bonus_payments" VALUES(1,1,1,NULL,100);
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
INSERT INTO "drafts" VALUES(1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\ndebrief: Reworded.\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','{}','65cbaf4c354d5bd7');
CREATE TABLE facts (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_facts PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('secret','fc39a5c9d5e9f0db8d01d1306ef0a59cfda0c84e9e96c3d8bd9905a0e7dc4a8c');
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
	expires_at DATETIME NOT NULL, made_by INTEGER, 
	CONSTRAINT pk_invitations PRIMARY KEY (token_hash), 
	CONSTRAINT fk_invitations_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "invitations" VALUES('d242027fe766ef8c13ca93c625dd9e50e4414a81e1372e50b4b705fa36cdf5bb',NULL,0,'2027-01-09 15:06:33.183139',0);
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
INSERT INTO "jobs" VALUES(1,'charts',1,NULL,NULL,'sample','{}','done',0,0,NULL,'{"charts":[]}','2027-01-02 15:06:33.493632');
CREATE TABLE links (
	token TEXT NOT NULL, 
	study_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	CONSTRAINT pk_links PRIMARY KEY (token), 
	CONSTRAINT fk_links_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT uq_links_study_id_recruiter UNIQUE (study_id, recruiter)
);
INSERT INTO "links" VALUES('17e3ab417aca94b1',1,'plain');
INSERT INTO "links" VALUES('d72b0ce4cd4eb381',1,'prolific');
INSERT INTO "links" VALUES('bd217f3cc435ac37',1,'sona');
INSERT INTO "links" VALUES('60a9743abb0320e7',1,'mturk');
INSERT INTO "links" VALUES('b6491fd8ed004eb0',1,'supervised');
INSERT INTO "links" VALUES('cd556b3fddac9791',1,'other');
CREATE TABLE login_attempts (
	id INTEGER NOT NULL, 
	name_hash TEXT NOT NULL, 
	made_at DATETIME NOT NULL, 
	CONSTRAINT pk_login_attempts PRIMARY KEY (id)
);
INSERT INTO "login_attempts" VALUES(1,'af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf','2027-01-02 15:06:33.184563');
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
INSERT INTO "responses" VALUES(1,1,'agreed',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.449678');
INSERT INTO "responses" VALUES(1,2,'music',1,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.453688');
INSERT INTO "responses" VALUES(1,3,'',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.456051');
INSERT INTO "responses" VALUES(1,4,'mo.da ti.ra',1,'{"token_precision":1.0,"token_recall":1.0,"token_f":1.0,"boundary_precision":1.0,"boundary_recall":1.0,"boundary_f":1.0}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.456759');
INSERT INTO "responses" VALUES(1,5,'pa.ne.go',1,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.457199');
INSERT INTO "responses" VALUES(1,6,'yes',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.457641');
INSERT INTO "responses" VALUES(1,7,'{"speaks": "English"}',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.458306');
INSERT INTO "responses" VALUES(2,1,'agreed',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-02 15:06:33.477209');
CREATE TABLE revisions (
	version_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	files JSON NOT NULL, 
	stamp TEXT NOT NULL, 
	replaced_at DATETIME NOT NULL, 
	CONSTRAINT pk_revisions PRIMARY KEY (version_id, number), 
	CONSTRAINT fk_revisions_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE
);
INSERT INTO "revisions" VALUES(1,1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','2745ad89242d26ea','2027-01-02 15:06:33.470881');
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
	finished_at DATETIME, revision INTEGER DEFAULT '1' NOT NULL, device JSON, signs JSON, 
	CONSTRAINT fk_runs_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE CASCADE, 
	CONSTRAINT fk_runs_pool_id FOREIGN KEY(pool_id) REFERENCES pools (id) ON DELETE CASCADE, 
	CONSTRAINT fk_runs_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE, 
	CONSTRAINT uq_runs_plan_id UNIQUE (plan_id), 
	CONSTRAINT uq_runs_token UNIQUE (token)
);
INSERT INTO "runs" VALUES(1,'2583a87f45fb65ad2a55b23af155a667',1,2,1,'person','complete',NULL,NULL,'7DR6DYTD',3,7,0,7,0,NULL,'2027-01-02 15:06:33.447710','2027-01-02 15:06:33.458306','2027-01-02 15:06:33.458411',1,NULL,NULL);
INSERT INTO "runs" VALUES(2,'06dcb8976c73cc873d48b95316b1dc32',1,1,2,'person','active',NULL,NULL,'ZDCF2GSJ',1,2,1,1,0,NULL,'2027-01-02 15:06:33.477072','2027-01-02 15:06:33.477209',NULL,2,NULL,NULL);
CREATE TABLE studies (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	pilot_key TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	arrival_minute INTEGER NOT NULL, 
	arrivals INTEGER NOT NULL, origin TEXT, 
	CONSTRAINT pk_studies PRIMARY KEY (id), 
	CONSTRAINT uq_studies_name UNIQUE (name), 
	CONSTRAINT uq_studies_pilot_key UNIQUE (pilot_key)
);
INSERT INTO "studies" VALUES(1,'tiny','open',1,'00a63c169e83d3ca72f578ee74461eeb','2027-01-02 15:06:33.429505',29981706,2,NULL);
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
INSERT INTO "trials" VALUES(1,2,'sound',1,1,'sound-check','music','{"display":{"prompt":"Turn your sound on, press Play, and type the English word that you hear.","start":"button","replay":1000},"sounds":["ˈmju.zɪk"],"pictures":[],"forms":null,"options":[],"key":"music","properties":{},"audio":[["0ec570d5882b9a665b160beff90e532d.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,3,'hear',1,1,'listen','mo.da ti.ra','{"display":{"prompt":"Listen.","start":"automatic"},"sounds":["mo.da ti.ra"],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[["0eca2132bc4911b8889d4e3bc0dfbbd9.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,4,'segment',1,1,'boundaries','mo.da ti.ra','{"display":{"prompt":"Click or tap between the syllables where one word ends and the next begins.","start":"automatic","syllables":["mo","da","ti","ra"]},"sounds":["mo.da ti.ra"],"pictures":[],"forms":null,"options":[],"key":"mo.da ti.ra","properties":{},"audio":[["0eca2132bc4911b8889d4e3bc0dfbbd9.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,5,'pick',1,1,'choice','pa.go.ra | pa.ne.go','{"display":{"prompt":"Which one sounds like it comes from the language?","start":"automatic","options":[{"sound":0},{"sound":1}]},"sounds":["pa.go.ra","pa.ne.go"],"pictures":[],"forms":null,"options":["pa.go.ra","pa.ne.go"],"key":"pa.ne.go","properties":{"length":"3","word_number":"3"},"audio":[["b24b3f4b27bef7153b88e796ef39a827.wav"],["6fb36f86704dcb73414e05c40cb4f1bd.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,6,'judge',1,1,'yes-no','pa.ne.go','{"display":{"prompt":"Could this be a word of the language?","start":"automatic"},"sounds":["pa.ne.go"],"pictures":[],"forms":null,"options":["yes","no"],"key":null,"properties":{"length":"3","word_number":"3"},"audio":[["6fb36f86704dcb73414e05c40cb4f1bd.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(1,7,'ask',1,1,'form','','{"display":{"prompt":"A few questions about you","questions":[{"name":"speaks","ask":"Which language?","options":[],"required":true}]},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(2,1,'consent',1,1,'consent','','{"display":{"html":"<p>Do you agree?</p>\n"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(2,2,'sound',1,1,'sound-check','doctor','{"display":{"prompt":"Turn your sound on, press Play, and type the English word that you hear.","start":"button","replay":1000},"sounds":["ˈdɑk.tɚ"],"pictures":[],"forms":null,"options":[],"key":"doctor","properties":{},"audio":[["2970975838f5fd3a4b7fb9195c2642c9.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,3,'hear',1,1,'listen','vu.si be.ku','{"display":{"prompt":"Listen.","start":"automatic"},"sounds":["vu.si be.ku"],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[["656ad140075d3eae816df442ac733b86.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,4,'segment',1,1,'boundaries','be.ku mi.de.po','{"display":{"prompt":"Click or tap between the syllables where one word ends and the next begins.","start":"automatic","syllables":["be","ku","mi","de","po"]},"sounds":["be.ku mi.de.po"],"pictures":[],"forms":null,"options":[],"key":"be.ku mi.de.po","properties":{},"audio":[["c08d6ebc92bf0018a8cdc8ab04a99c93.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,5,'pick',1,1,'choice','mi.de.po | vu.ku.mi','{"display":{"prompt":"Which one sounds like it comes from the language?","start":"automatic","options":[{"sound":0},{"sound":1}]},"sounds":["mi.de.po","vu.ku.mi"],"pictures":[],"forms":null,"options":["mi.de.po","vu.ku.mi"],"key":"mi.de.po","properties":{"length":"3","word_number":"3"},"audio":[["84fbb42b03a2277b1905797692ce0c77.wav"],["2e30bb1769e1445ebd99d8a323e93747.wav"]],"images":[]}');
INSERT INTO "trials" VALUES(2,6,'judge',1,1,'yes-no','vu.si','{"display":{"prompt":"Could this be a word of the language?","start":"automatic"},"sounds":["vu.si"],"pictures":[],"forms":null,"options":["yes","no"],"key":null,"properties":{"length":"2","word_number":"1"},"audio":[["d8449464609077d75085983210ba8390.wav"]],"images":[]}');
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
INSERT INTO "users" VALUES(1,'sample','scrypt:8192:8:10$H1SS5zbikhJgBTdU$b3a5c44bcf789d1cb684903bede569467e2ad48bbb9d1afce7f366529e691bb43ea87104d08a2e75750140bebc6122d39055e367f836f9fc54cf012584115906',1,'3c23eafc3f0e9b53478bea5ad2490a17');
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
INSERT INTO "variants" VALUES(1,1,0,1,'{"words":[{"form":"vu.si","length":"2","word_number":"1"},{"form":"be.ku","length":"2","word_number":"2"},{"form":"mi.de.po","length":"3","word_number":"3"}],"pools":{"hear":[{"form":"vu.si be.ku"}],"segment":[{"form":"be.ku mi.de.po"}],"pick":[{"form":"mi.de.po","length":"3","word_number":"3","foil":"vu.ku.mi"}],"judge":[{"form":"vu.si","length":"2","word_number":"1"}]},"spelling":{},"stream_words":{}}','{"(words)":{"vu.si":["d8449464609077d75085983210ba8390.wav"],"be.ku":["4b6e87cb9d564da746b568e4120c8bbb.wav"],"mi.de.po":["84fbb42b03a2277b1905797692ce0c77.wav"]},"sound":{"ˈbæs.kɪt":["75aa70943d383d046b3d8f643c495d1f.wav"],"ˈkɔ.fi":["d220079a0c386dcb801595eb5e5493db.wav"],"ˈdɑk.tɚ":["2970975838f5fd3a4b7fb9195c2642c9.wav"],"ˈfæ.mə.li":["5624672a419cc6a31394923de9652d16.wav"],"ˈmju.zɪk":["0ec570d5882b9a665b160beff90e532d.wav"],"ˈpeɪ.pɚ":["814e86a00b583506c0f4205dd8522def.wav"],"ˈplæ.nɪt":["dd29e4316189d95601e22a252764fb8b.wav"],"ˈteɪ.bəl":["1d4d5272c4b235bbc3f176e7681c59c5.wav"]},"hear":{"vu.si be.ku":["656ad140075d3eae816df442ac733b86.wav"]},"segment":{"be.ku mi.de.po":["c08d6ebc92bf0018a8cdc8ab04a99c93.wav"]},"pick":{"mi.de.po":["84fbb42b03a2277b1905797692ce0c77.wav"],"vu.ku.mi":["2e30bb1769e1445ebd99d8a323e93747.wav"]},"judge":{"vu.si":["d8449464609077d75085983210ba8390.wav"]}}');
INSERT INTO "variants" VALUES(2,1,0,2,'{"words":[{"form":"mo.da","length":"2","word_number":"1"},{"form":"ti.ra","length":"2","word_number":"2"},{"form":"pa.ne.go","length":"3","word_number":"3"}],"pools":{"hear":[{"form":"mo.da ti.ra"}],"segment":[{"form":"mo.da ti.ra"}],"pick":[{"form":"pa.ne.go","length":"3","word_number":"3","foil":"pa.go.ra"}],"judge":[{"form":"pa.ne.go","length":"3","word_number":"3"}]},"spelling":{},"stream_words":{}}','{"(words)":{"mo.da":["de76ec59987dd0cb667fc00e39fb8651.wav"],"ti.ra":["951e29ddf42ab577b7e5a5e61b581e0d.wav"],"pa.ne.go":["6fb36f86704dcb73414e05c40cb4f1bd.wav"]},"sound":{"ˈbæs.kɪt":["75aa70943d383d046b3d8f643c495d1f.wav"],"ˈkɔ.fi":["d220079a0c386dcb801595eb5e5493db.wav"],"ˈdɑk.tɚ":["2970975838f5fd3a4b7fb9195c2642c9.wav"],"ˈfæ.mə.li":["5624672a419cc6a31394923de9652d16.wav"],"ˈmju.zɪk":["0ec570d5882b9a665b160beff90e532d.wav"],"ˈpeɪ.pɚ":["814e86a00b583506c0f4205dd8522def.wav"],"ˈplæ.nɪt":["dd29e4316189d95601e22a252764fb8b.wav"],"ˈteɪ.bəl":["1d4d5272c4b235bbc3f176e7681c59c5.wav"]},"hear":{"mo.da ti.ra":["0eca2132bc4911b8889d4e3bc0dfbbd9.wav"]},"segment":{"mo.da ti.ra":["0eca2132bc4911b8889d4e3bc0dfbbd9.wav"]},"pick":{"pa.ne.go":["6fb36f86704dcb73414e05c40cb4f1bd.wav"],"pa.go.ra":["b24b3f4b27bef7153b88e796ef39a827.wav"]},"judge":{"pa.ne.go":["6fb36f86704dcb73414e05c40cb4f1bd.wav"]}}');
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
	created_at DATETIME NOT NULL, revision INTEGER DEFAULT '1' NOT NULL, former_recruiters JSON, 
	CONSTRAINT pk_versions PRIMARY KEY (id), 
	CONSTRAINT fk_versions_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT uq_versions_study_id_number UNIQUE (study_id, number)
);
INSERT INTO "versions" VALUES(1,1,1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\ndebrief: Reworded.\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','{}','["length","word_number"]','2027-01-02 15:06:33.431366','65cbaf4c354d5bd7','0.1.0.dev0','2027-01-02 15:06:33.431361',2,'{}');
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
INSERT INTO "workspaces" VALUES(1,1,'sample','sample','{}','2027-01-02 15:06:33.495634');
CREATE INDEX ix_jobs_topic ON jobs (topic);
CREATE INDEX ix_runs_version_id_status_last_seen_at ON runs (version_id, status, last_seen_at);
CREATE INDEX ix_pools_variant_id ON pools (variant_id);
CREATE INDEX ix_runs_pool_id ON runs (pool_id);
CREATE INDEX ix_bonus_payments_list_id ON bonus_payments (list_id);
CREATE INDEX ix_bonus_payments_run_id ON bonus_payments (run_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',1);
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
INSERT INTO "sqlite_sequence" VALUES('workspaces',1);
COMMIT;