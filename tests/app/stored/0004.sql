BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE bonus_lists (
	id INTEGER NOT NULL, 
	study_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_bonus_lists PRIMARY KEY (id), 
	CONSTRAINT fk_bonus_lists_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "bonus_lists" VALUES(1,1,'sona','2027-01-04 17:40:44.665784');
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
CREATE TABLE codes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	trial INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	coder TEXT NOT NULL, 
	value TEXT NOT NULL, 
	settles BOOLEAN NOT NULL, 
	coded_at DATETIME NOT NULL, 
	CONSTRAINT fk_codes_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "codes" VALUES(1,4,3,'transcription','sample','ba',0,'2027-01-04 17:40:44.972533');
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
INSERT INTO "drafts" VALUES(1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\ndebrief: Reworded.\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','{}','aa331da8f3d89371');
CREATE TABLE facts (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_facts PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('secret','1bb6b1c17587f694051a20a55d06aa4ad56c239a61d5046dfd893e1575d21e9e');
CREATE TABLE generations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	pool_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	run_id INTEGER, 
	language JSON NOT NULL, 
	is_approved BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, authors JSON, 
	CONSTRAINT fk_generations_pool_id FOREIGN KEY(pool_id) REFERENCES pools (id) ON DELETE CASCADE, 
	CONSTRAINT fk_generations_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE SET NULL, 
	CONSTRAINT uq_generations_pool_id_number UNIQUE (pool_id, number)
);
INSERT INTO "generations" VALUES(1,25,1,4,'[["one","kupo"],["two","badi"]]',1,'2027-01-04 17:40:44.970453','{"one":4,"two":4}');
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
INSERT INTO "invitations" VALUES('d5a76dd21203fe58ed073c5c4ce808d437b0e891306acd90dcec1ec86d8a7055',NULL,0,'2027-01-11 17:40:43.572334',0);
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
INSERT INTO "jobs" VALUES(1,'charts',1,NULL,NULL,'sample','{}','done',0,0,NULL,'{"charts":[]}','2027-01-04 17:40:44.722931');
CREATE TABLE links (
	token TEXT NOT NULL, 
	study_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	CONSTRAINT pk_links PRIMARY KEY (token), 
	CONSTRAINT fk_links_study_id FOREIGN KEY(study_id) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT uq_links_study_id_recruiter UNIQUE (study_id, recruiter)
);
INSERT INTO "links" VALUES('1e4187cbd565f20b',1,'plain');
INSERT INTO "links" VALUES('8a7f9ffa3a8507a9',1,'prolific');
INSERT INTO "links" VALUES('cd0c4d804d011591',1,'sona');
INSERT INTO "links" VALUES('e60aabe59ec50ee7',1,'mturk');
INSERT INTO "links" VALUES('a21d7f0398a9a2ce',1,'supervised');
INSERT INTO "links" VALUES('f378a26d47e97801',1,'other');
INSERT INTO "links" VALUES('37cdd18149cb47b5',2,'plain');
INSERT INTO "links" VALUES('093a3b66d9a373a7',2,'prolific');
INSERT INTO "links" VALUES('8961f0b288d80d31',2,'sona');
INSERT INTO "links" VALUES('765f4193f1bdbc00',2,'mturk');
INSERT INTO "links" VALUES('97ba20a32995e913',2,'supervised');
INSERT INTO "links" VALUES('40a66c6b3d888d84',2,'other');
INSERT INTO "links" VALUES('687ec495d5883f41',3,'plain');
INSERT INTO "links" VALUES('2299aee834577ae4',3,'prolific');
INSERT INTO "links" VALUES('dfd909f8a58c27e3',3,'sona');
INSERT INTO "links" VALUES('189eb04ef0ff9be9',3,'mturk');
INSERT INTO "links" VALUES('ef910f907b565e76',3,'supervised');
INSERT INTO "links" VALUES('e2da53d488d26aa5',3,'other');
CREATE TABLE login_attempts (
	id INTEGER NOT NULL, 
	name_hash TEXT NOT NULL, 
	made_at DATETIME NOT NULL, 
	CONSTRAINT pk_login_attempts PRIMARY KEY (id)
);
INSERT INTO "login_attempts" VALUES(1,'af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf','2027-01-04 17:40:43.576380');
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
INSERT INTO "phase_means" VALUES(4,'test','{"bigram_recall":1.0,"correct":1.0,"edit_distance":0.0,"normalised_distance":0.0,"similarity":1.0,"syllable_recall":1.0,"trigram_recall":0.0}');
CREATE TABLE places (
	run_id INTEGER NOT NULL, 
	pool_id INTEGER NOT NULL, 
	generation INTEGER, 
	standing TEXT NOT NULL, 
	pair INTEGER, 
	partner_id INTEGER, 
	partner_from INTEGER, 
	leads BOOLEAN, 
	wait_until DATETIME, 
	waits_since INTEGER, 
	outcome JSON, authors JSON, 
	CONSTRAINT pk_places PRIMARY KEY (run_id), 
	CONSTRAINT fk_places_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_places_pool_id FOREIGN KEY(pool_id) REFERENCES pools (id) ON DELETE CASCADE, 
	CONSTRAINT fk_places_partner_id FOREIGN KEY(partner_id) REFERENCES runs (id) ON DELETE SET NULL
);
INSERT INTO "places" VALUES(4,25,1,'passed',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
CREATE TABLE plans (
	id INTEGER NOT NULL, 
	pool_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	length INTEGER NOT NULL, 
	checkpoints JSON NOT NULL, gates JSON, 
	CONSTRAINT pk_plans PRIMARY KEY (id), 
	CONSTRAINT fk_plans_pool_id FOREIGN KEY(pool_id) REFERENCES pools (id) ON DELETE CASCADE, 
	CONSTRAINT uq_plans_pool_id_number UNIQUE (pool_id, number)
);
INSERT INTO "plans" VALUES(1,2,1,7,'[["sound",1,2,[2],{"correct":[1,null]},"screen-out",3,[]]]',NULL);
INSERT INTO "plans" VALUES(2,1,1,7,'[["sound",1,2,[2],{"correct":[1,null]},"screen-out",3,[]]]',NULL);
INSERT INTO "plans" VALUES(3,10,1,3,'[]','[[3,"clock",2]]');
INSERT INTO "plans" VALUES(4,25,1,5,'[]',NULL);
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
INSERT INTO "pools" VALUES(7,1,1,'stand-in',0,1,0,0,0);
INSERT INTO "pools" VALUES(8,2,1,'stand-in',0,2,0,0,0);
INSERT INTO "pools" VALUES(9,3,2,'person',0,1,0,0,0);
INSERT INTO "pools" VALUES(10,4,2,'person',0,2,1,1,1);
INSERT INTO "pools" VALUES(11,5,2,'person',1,1,0,0,0);
INSERT INTO "pools" VALUES(12,6,2,'person',1,2,0,0,0);
INSERT INTO "pools" VALUES(13,3,2,'simulated',0,1,0,0,0);
INSERT INTO "pools" VALUES(14,4,2,'simulated',0,2,0,0,0);
INSERT INTO "pools" VALUES(15,5,2,'simulated',1,1,0,0,0);
INSERT INTO "pools" VALUES(16,6,2,'simulated',1,2,0,0,0);
INSERT INTO "pools" VALUES(17,3,2,'preview',0,1,0,0,0);
INSERT INTO "pools" VALUES(18,4,2,'preview',0,2,0,0,0);
INSERT INTO "pools" VALUES(19,5,2,'preview',1,1,0,0,0);
INSERT INTO "pools" VALUES(20,6,2,'preview',1,2,0,0,0);
INSERT INTO "pools" VALUES(21,3,2,'stand-in',0,1,0,0,0);
INSERT INTO "pools" VALUES(22,4,2,'stand-in',0,2,0,0,0);
INSERT INTO "pools" VALUES(23,5,2,'stand-in',1,1,0,0,0);
INSERT INTO "pools" VALUES(24,6,2,'stand-in',1,2,0,0,0);
INSERT INTO "pools" VALUES(25,7,3,'person',0,1,1,1,1);
INSERT INTO "pools" VALUES(26,7,3,'simulated',0,1,0,0,0);
INSERT INTO "pools" VALUES(27,7,3,'preview',0,1,0,0,0);
INSERT INTO "pools" VALUES(28,7,3,'stand-in',0,1,0,0,0);
CREATE TABLE recordings (
	run_id INTEGER NOT NULL, 
	trial INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_recordings PRIMARY KEY (run_id, trial), 
	CONSTRAINT fk_recordings_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "recordings" VALUES(4,3,'d4380fe6cdd1cd66d621c54f36519befd4a1d3a8f078cee91b20d08b49bc4d62',X'664C614300000022100010000006B20006B203E800F00000064056A5B8968BBD9945E9045F1CB1F633E884000028200000007265666572656E6365206C6962464C414320312E342E3320323032333036323300000000FFF8750800063F344A000B0002FFF7000600150010B4A1CEC87B40428687B68ABC91788C5A0D043C47B43439130C4FAF631B68A9213AD6A4A892B88AF1781F0AD4E899637C729BF656CECE52C757DB759EAF05F6AAA94CB2B89E9873E33C0A6F5A185293F368D3355116B7B331A5E9ED2B04751CD5236AF2DB77371B54B915CE0C382CEA97CDE1769568F0E7D55A4D9AB89B0F46C43CDE57ADDD6909C7387734659365C18D217551B4ECA3EDC106FCA2C19677A4634AE5D2619F549564FB56E3BD08658C79D239C0F1FD49565474EA045ECE8716A8D219551AEB231E35EEFB3037BE13CB09FA3EDE844E087F8C17CB652CF9F34483B5E9459495264B8992416DDB0B115FA3E08FD1E93DA12194907FAC69701649937177CC8AA5D772B1E673450DB761DE6C2AC84696CE21166D62EC4F505E614B2F25D0FE4E4FC6D99BC241BEFD65EEB8ED2615CB0AB37A53D1E64DC48F3F55AED6BF9954A4E3B30A12B910EE42B54595322FCFFC13E2894C2EE42310E32747DBE45632DD42BD2D0F32425D15AA6F6F9B1865AE35F6CD2D552A5D2CA85979A44DB9FD408A5AE7B7C3249B87111882522DB15BE4CF44E092BEC1210E21689FBCDC59B8A50CAE271BCA8931FB3399897611A8F34EF783BAB5BD7829340DF9A2C4F4E2A08FD325A679983E7F8FDCA1CE62C9097FD114291EEB26981461CE91796F4256BFAE85B2C53737C90B6D74A5008FA9228A8A944EF9B9114ECB2431229BCF0F92D449CF789414E1D25E22CC9CE861C0B57E7E34A5366E72B6A722B2361FAE1E7C9889321023475766A09BAB4AD29A035B07623E640E6884D244FDF3FD5C6D74736AA28AD1FECE2B5519FA2902205A3A8F41A8F2F5F271C2B4628998D78891496F4300E44D208C71708D62C94E4605782C7395CDC2408CABE179132F3DDCA2ACCFC362AA85C10CF9C8C295DDC126947C3C940A7936505F484623A161747FD9231C54AD04196DD908F30B44365B173FFD818AE4BDB69209ECDDDF9A64EE811E35D4663A8FDF4B26EAF4E3E148FFEBADEBA4026EB306DEB2C80434692D80AA100B37DC18D039B63CDA7431A850AF829D7F6300830DF38AD8A037B0206C11593A6B975356D43255773609B4F820A337118384DAF5391CB459427D2E5A25497E22A671172E70DB3A9FA4C70964DE97F9604053C663F97D23DD71C5BE72CB81CE33E83E76671F86F053773EFB1CA2E952F6FC89A2B2CB26BCA28E2887AE244813C03CC0CA0E4269ABAED1B2160B8FF56D813D4491DABE41EDF5F6516048B5CEB75AB9A80D4645EECAAF2C96544EDCA85E772CC96B958BCCA9A3A8DC739566C9833930C56F9A6186FDBF805693609D04389F44288A519A01B201630E39920500062009405A938A5A5BC89C54F5BC55FE2AC918677B6D3795C6F74D92B9849FF460BEA5EA851F8275E214AFC42E5881FFED159F95F6C68BA6F143AE47E62B1A96ADC96011DF8B82ECA5B3FA2C95453BAF9BC31EC54A4D58B58474E89160FB0090008105E1509F74EBBF69AF87C282EB5523D4BD2B961A2CE9E185F0CCFA66C34C588D27673F1DE186F066767FA15A7B7A540BC33C87D72ED2519764B8BF6CA767377345F8479F787B0B31122141AE39E8D5911B7FC66425A7B5140E6008601D40F412E9AD5F4782C47351F58619A82E04014A8556687884F88A50239C7A04395EE0582E781CAFBAB94C85597D3B59D77229F4FFBA9F858277BB6A1ED59DD5C8A734B6B5F55A79305B43B2E19A16F71B72842EA2C61753BB230E00188014805B0876D9459046309694ED67ADED096172730A8EE69514733F8A4CA4FEDE014C516E76A77AEF9EC86F1A525FBF6A8BC19BDA7A936F6945BB4DEA29FED13E9AE384669B6815FC85782CE0B692BC1E6252879F10F3893C98FD008300A502CC205C441707B2A5756D29EA9FE87E8A33A910BECE69CC7240974F3076FCB64BE9DA933471EC0552A196F0CD4B4FC032C50113EFF6DD3B0ECB141CB3C9E5384C05024E388FFFF3D5F30D1991A1D43686787C0210C0C000075800000176983007C0EB8098E549560385A038A6588662F8BECE667EF8CE86D3D0FE2F71ABCEF2C24C2A127D2CD2702AA144512F29EBD917C457144D5F0651693501867422C145744861854547814AE64C68E894D89516185E31064D6BE784A22525E1A056C9D375E3281F95834358FCEEFABEC92C7E503701503F66C4FFDED69F4E05DB62F3397C5865C2F5AD17764B34E558B30A9F48B4E7DCB96E6FD27594FB9630B218CC0C34553117D498D8B79122F231839BA2587B40D0E6BC9A3596540E0B4886E19232151310010836A87A80F96FF824B4BC55718D4F1A5A9A15248174C11A819442A69737B2709E282DC29FCA12EA5764D829CEAEDBFF092225BB05F13146FD4AAC8414E8B67A79623E');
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
INSERT INTO "responses" VALUES(1,1,'agreed',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.490815');
INSERT INTO "responses" VALUES(1,2,'music',1,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.504732');
INSERT INTO "responses" VALUES(1,3,'',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.519319');
INSERT INTO "responses" VALUES(1,4,'mo.da ti.ra',1,'{"token_precision":1.0,"token_recall":1.0,"token_f":1.0,"boundary_precision":1.0,"boundary_recall":1.0,"boundary_f":1.0}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.522479');
INSERT INTO "responses" VALUES(1,5,'pa.ne.go',1,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.524902');
INSERT INTO "responses" VALUES(1,6,'yes',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.525998');
INSERT INTO "responses" VALUES(1,7,'{"speaks": "English"}',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.532583');
INSERT INTO "responses" VALUES(2,1,'agreed',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.652792');
INSERT INTO "responses" VALUES(3,1,'agreed',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.808091');
INSERT INTO "responses" VALUES(3,2,'',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.811648');
INSERT INTO "responses" VALUES(4,1,'',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.911191');
INSERT INTO "responses" VALUES(4,2,'',NULL,'{}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.912153');
INSERT INTO "responses" VALUES(4,3,'',NULL,'{"measured timing":{"recording":"4-3.wav","recording_start_ms":0,"recording_ms":100.0,"speech_onset_ms":null,"peak_db":-12.0,"sample_rate":16000,"microphone_processing":"unknown","input_latency_ms":null}}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.941385');
INSERT INTO "responses" VALUES(4,4,'kupo',1,'{"similarity":1.0,"edit_distance":0,"normalised_distance":0.0,"syllable_recall":1.0,"bigram_recall":1.0,"trigram_recall":null}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.961783');
INSERT INTO "responses" VALUES(4,5,'badi',1,'{"similarity":1.0,"edit_distance":0,"normalised_distance":0.0,"syllable_recall":1.0,"bigram_recall":1.0,"trigram_recall":null}',NULL,0,0,0,0,NULL,0,'2027-01-04 17:40:44.963263');
CREATE TABLE revisions (
	version_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	files JSON NOT NULL, 
	stamp TEXT NOT NULL, 
	replaced_at DATETIME NOT NULL, corrections JSON, 
	CONSTRAINT pk_revisions PRIMARY KEY (version_id, number), 
	CONSTRAINT fk_revisions_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE
);
INSERT INTO "revisions" VALUES(1,1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','a6fad8f7454e5b64','2027-01-04 17:40:44.634951',NULL);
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
INSERT INTO "runs" VALUES(1,'f222660d3d645553ba7af7acbef9a82b',1,2,1,'person','complete',NULL,NULL,'CYVV93S6',3,7,0,7,0,NULL,'2027-01-04 17:40:44.471978','2027-01-04 17:40:44.532583','2027-01-04 17:40:44.532708',1,NULL,NULL);
INSERT INTO "runs" VALUES(2,'58b387a22a9c2bd2e4d96ade6c07d0db',1,1,2,'person','active',NULL,NULL,'26W24MJB',1,2,1,1,0,NULL,'2027-01-04 17:40:44.652537','2027-01-04 17:40:44.652792',NULL,2,NULL,NULL);
INSERT INTO "runs" VALUES(3,'b665c2c82f002c8e7513cc647816db12',2,10,3,'person','paused',NULL,NULL,'7KDA2KFZ',3,2,0,2,0,NULL,'2027-01-04 17:40:44.807872','2027-01-04 17:40:44.811648',NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(4,'c665cbb52ccae9ef4a039cc3ca5d4fa6',3,25,4,'person','complete',NULL,NULL,'WDHMQVRN',1,5,0,5,0,NULL,'2027-01-04 17:40:44.907094','2027-01-04 17:40:44.963263','2027-01-04 17:40:44.963408',1,NULL,NULL);
CREATE TABLE sittings (
	run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	code TEXT NOT NULL, 
	paused_at DATETIME NOT NULL, 
	opens_at DATETIME NOT NULL, 
	closes_at DATETIME NOT NULL, 
	started_at DATETIME, 
	ticket TEXT, 
	CONSTRAINT pk_sittings PRIMARY KEY (run_id, number), 
	CONSTRAINT fk_sittings_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "sittings" VALUES(3,2,'4SDJ5KXW','2027-01-04 17:40:44.815802','2027-01-05 05:40:44.815802','2027-01-05 17:40:44.815802',NULL,NULL);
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
INSERT INTO "studies" VALUES(1,'tiny','open',1,'0c531b9423e32b1902e6c93c6f6d8ffa','2027-01-04 17:40:44.408562',29984740,2,NULL);
INSERT INTO "studies" VALUES(2,'days','open',1,'b0ef66aba345d4e06631be2ca2e1be42','2027-01-04 17:40:44.791848',29984740,1,NULL);
INSERT INTO "studies" VALUES(3,'chain','open',1,'725daa45dccdb5053c0bfc51354f7a36','2027-01-04 17:40:44.883374',29984740,1,NULL);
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
INSERT INTO "trials" VALUES(1,2,'sound',1,1,'sound-check','music','{"display":{"prompt":"Turn your sound on, press Play, and type the English word that you hear.","start":"button","replay":1000},"sounds":["ˈmju.zɪk"],"pictures":[],"forms":null,"options":[],"key":"music","properties":{},"audio":[["c3578c3c22551285f02c7b70bde993b9.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(1,3,'hear',1,1,'listen','mo.da ti.ra','{"display":{"prompt":"Listen.","start":"automatic"},"sounds":["mo.da ti.ra"],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[["400f950f7ba99976ef3ab675dcaa9873.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(1,4,'segment',1,1,'boundaries','mo.da ti.ra','{"display":{"prompt":"Click or tap between the syllables where one word ends and the next begins.","start":"automatic","syllables":["mo","da","ti","ra"]},"sounds":["mo.da ti.ra"],"pictures":[],"forms":null,"options":[],"key":"mo.da ti.ra","properties":{},"audio":[["400f950f7ba99976ef3ab675dcaa9873.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(1,5,'pick',1,1,'choice','pa.go.ra | pa.ne.go','{"display":{"prompt":"Which one sounds like it comes from the language?","start":"automatic","options":[{"sound":0},{"sound":1}]},"sounds":["pa.go.ra","pa.ne.go"],"pictures":[],"forms":null,"options":["pa.go.ra","pa.ne.go"],"key":"pa.ne.go","properties":{"length":"3","word_number":"3"},"audio":[["cdcd18fbc077903b53831b2d1caaef36.flac"],["be8e797cc54ea7b71c8ff5571841da82.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(1,6,'judge',1,1,'yes-no','pa.ne.go','{"display":{"prompt":"Could this be a word of the language?","start":"automatic"},"sounds":["pa.ne.go"],"pictures":[],"forms":null,"options":["yes","no"],"key":null,"properties":{"length":"3","word_number":"3"},"audio":[["be8e797cc54ea7b71c8ff5571841da82.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(1,7,'ask',1,1,'form','','{"display":{"prompt":"A few questions about you","questions":[{"name":"speaks","ask":"Which language?","options":[],"required":true}]},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(2,1,'consent',1,1,'consent','','{"display":{"html":"<p>Do you agree?</p>\n"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(2,2,'sound',1,1,'sound-check','doctor','{"display":{"prompt":"Turn your sound on, press Play, and type the English word that you hear.","start":"button","replay":1000},"sounds":["ˈdɑk.tɚ"],"pictures":[],"forms":null,"options":[],"key":"doctor","properties":{},"audio":[["1c20984ef89b85e332f4789356bbd386.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(2,3,'hear',1,1,'listen','vu.si be.ku','{"display":{"prompt":"Listen.","start":"automatic"},"sounds":["vu.si be.ku"],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[["25018dca2acbc28353aeaac40732ed49.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(2,4,'segment',1,1,'boundaries','be.ku mi.de.po','{"display":{"prompt":"Click or tap between the syllables where one word ends and the next begins.","start":"automatic","syllables":["be","ku","mi","de","po"]},"sounds":["be.ku mi.de.po"],"pictures":[],"forms":null,"options":[],"key":"be.ku mi.de.po","properties":{},"audio":[["44406c370b77005d552bb9431f1796ac.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(2,5,'pick',1,1,'choice','mi.de.po | vu.ku.mi','{"display":{"prompt":"Which one sounds like it comes from the language?","start":"automatic","options":[{"sound":0},{"sound":1}]},"sounds":["mi.de.po","vu.ku.mi"],"pictures":[],"forms":null,"options":["mi.de.po","vu.ku.mi"],"key":"mi.de.po","properties":{"length":"3","word_number":"3"},"audio":[["51173313ba809184698d31a289a91b5f.flac"],["0e636b668f2b191d789fc8520a2d6f45.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(2,6,'judge',1,1,'yes-no','vu.si','{"display":{"prompt":"Could this be a word of the language?","start":"automatic"},"sounds":["vu.si"],"pictures":[],"forms":null,"options":["yes","no"],"key":null,"properties":{"length":"2","word_number":"1"},"audio":[["c85ca1b24f9697bc781f6386b6bbd59e.flac"]],"images":[]}');
INSERT INTO "trials" VALUES(2,7,'ask',1,1,'form','','{"display":{"prompt":"A few questions about you","questions":[{"name":"speaks","ask":"Which language?","options":[],"required":true}]},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(3,1,'consent',1,1,'consent','','{"display":{"html":"<p>Do you agree?</p>\n"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{"sitting":"1"},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(3,2,'today',1,1,'page','','{"display":{"html":"<p>Hello.</p>\n"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{"sitting":"1"},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(3,3,'later',1,1,'page','','{"display":{"html":"<p>Hello again.</p>\n"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{"sitting":"2"},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(4,1,'learn',1,1,'listen','one | kupo','{"display":{"prompt":"Listen.","start":"automatic","shown":[{"text":"one"},{"text":"kupo"}]},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{"meaning":"one","label":"kupo","chain":"1","generation":"1","seen":"yes"},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(4,2,'learn',1,2,'listen','two | badi','{"display":{"prompt":"Listen.","start":"automatic","shown":[{"text":"two"},{"text":"badi"}]},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{"meaning":"two","label":"badi","chain":"1","generation":"1","seen":"yes"},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(4,3,'say',1,1,'speak','two','{"display":{"prompt":"Say it aloud.","start":"automatic","shown":[{"text":"two"}],"trial_gap_ms":350,"record_ms":10000,"record_from":"opening","until":"done"},"sounds":[],"pictures":[],"forms":null,"options":[],"key":null,"properties":{"meaning":"two","label":"badi","chain":"1","generation":"1","seen":"yes"},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(4,4,'test',1,1,'typed','one','{"display":{"prompt":"What is this called?","start":"automatic","shown":[{"text":"one"}],"symbols":[],"alphabet":["a","b","c","d","e","f","g","h","i","j","k","l","m","n","o","p","q","r","s","t","u","v","w","x","y","z"],"max_length":40},"sounds":[],"pictures":[],"forms":null,"options":["kupo","kupo"],"key":"kupo","properties":{"meaning":"one","label":"kupo","chain":"1","generation":"1","seen":"yes"},"audio":[],"images":[]}');
INSERT INTO "trials" VALUES(4,5,'test',1,2,'typed','two','{"display":{"prompt":"What is this called?","start":"automatic","shown":[{"text":"two"}],"symbols":[],"alphabet":["a","b","c","d","e","f","g","h","i","j","k","l","m","n","o","p","q","r","s","t","u","v","w","x","y","z"],"max_length":40},"sounds":[],"pictures":[],"forms":null,"options":["badi","badi"],"key":"badi","properties":{"meaning":"two","label":"badi","chain":"1","generation":"1","seen":"yes"},"audio":[],"images":[]}');
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	password_hash TEXT NOT NULL, 
	is_admin BOOLEAN NOT NULL, 
	login_key TEXT NOT NULL, 
	CONSTRAINT uq_users_login_key UNIQUE (login_key), 
	CONSTRAINT uq_users_name UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'sample','scrypt:8192:8:10$oWYZPSFBL5Hxe2fJ$b54752e410b77cb80c2657ac371d291d6d1e61384e72137a7b23fe29a96c95adcfb7e515d69c2bed96e730bc4b2f8ac2efbe61fd84d31248dc66fb1a1edf330f',1,'7c8812d7e0034c943fb763a709b964b5');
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
INSERT INTO "variants" VALUES(1,1,0,1,'{"words":[{"form":"vu.si","length":"2","word_number":"1"},{"form":"be.ku","length":"2","word_number":"2"},{"form":"mi.de.po","length":"3","word_number":"3"}],"pools":{"hear":[{"form":"vu.si be.ku"}],"segment":[{"form":"be.ku mi.de.po"}],"pick":[{"form":"mi.de.po","length":"3","word_number":"3","foil":"vu.ku.mi"}],"judge":[{"form":"vu.si","length":"2","word_number":"1"}]},"spelling":{},"stream_words":{},"decks":{},"page_pictures":{},"meanings":[],"spoken_labels":[],"spaces_count":true,"namesakes":{}}','{"(words)":{"vu.si":["c85ca1b24f9697bc781f6386b6bbd59e.flac"],"be.ku":["a1899e0c7adda9cc96516b2327713799.flac"],"mi.de.po":["51173313ba809184698d31a289a91b5f.flac"]},"sound":{"ˈbæs.kɪt":["f4c13c91ad9a0127f65b32382aef4682.flac"],"ˈkɔ.fi":["c20ede4bfe6bf58304b54ea2f0524d83.flac"],"ˈdɑk.tɚ":["1c20984ef89b85e332f4789356bbd386.flac"],"ˈfæ.mə.li":["bf1194a5614af810147c3123c09bf6eb.flac"],"ˈmju.zɪk":["c3578c3c22551285f02c7b70bde993b9.flac"],"ˈpeɪ.pɚ":["c417060e5ecc797aa506d6bc4ae3ac6c.flac"],"ˈplæ.nɪt":["5f539fb2a5b2d9da19c9488aa54f3a4f.flac"],"ˈteɪ.bəl":["e4829c5be0f5b3d95a632bb352ecaaf9.flac"]},"hear":{"vu.si be.ku":["25018dca2acbc28353aeaac40732ed49.flac"]},"segment":{"be.ku mi.de.po":["44406c370b77005d552bb9431f1796ac.flac"]},"pick":{"mi.de.po":["51173313ba809184698d31a289a91b5f.flac"],"vu.ku.mi":["0e636b668f2b191d789fc8520a2d6f45.flac"]},"judge":{"vu.si":["c85ca1b24f9697bc781f6386b6bbd59e.flac"]}}');
INSERT INTO "variants" VALUES(2,1,0,2,'{"words":[{"form":"mo.da","length":"2","word_number":"1"},{"form":"ti.ra","length":"2","word_number":"2"},{"form":"pa.ne.go","length":"3","word_number":"3"}],"pools":{"hear":[{"form":"mo.da ti.ra"}],"segment":[{"form":"mo.da ti.ra"}],"pick":[{"form":"pa.ne.go","length":"3","word_number":"3","foil":"pa.go.ra"}],"judge":[{"form":"pa.ne.go","length":"3","word_number":"3"}]},"spelling":{},"stream_words":{},"decks":{},"page_pictures":{},"meanings":[],"spoken_labels":[],"spaces_count":true,"namesakes":{}}','{"(words)":{"mo.da":["62124016cbc8197c345fcc2763bf28e6.flac"],"ti.ra":["94f577d33fc2e0ac9485a8ec2626e210.flac"],"pa.ne.go":["be8e797cc54ea7b71c8ff5571841da82.flac"]},"sound":{"ˈbæs.kɪt":["f4c13c91ad9a0127f65b32382aef4682.flac"],"ˈkɔ.fi":["c20ede4bfe6bf58304b54ea2f0524d83.flac"],"ˈdɑk.tɚ":["1c20984ef89b85e332f4789356bbd386.flac"],"ˈfæ.mə.li":["bf1194a5614af810147c3123c09bf6eb.flac"],"ˈmju.zɪk":["c3578c3c22551285f02c7b70bde993b9.flac"],"ˈpeɪ.pɚ":["c417060e5ecc797aa506d6bc4ae3ac6c.flac"],"ˈplæ.nɪt":["5f539fb2a5b2d9da19c9488aa54f3a4f.flac"],"ˈteɪ.bəl":["e4829c5be0f5b3d95a632bb352ecaaf9.flac"]},"hear":{"mo.da ti.ra":["400f950f7ba99976ef3ab675dcaa9873.flac"]},"segment":{"mo.da ti.ra":["400f950f7ba99976ef3ab675dcaa9873.flac"]},"pick":{"pa.ne.go":["be8e797cc54ea7b71c8ff5571841da82.flac"],"pa.go.ra":["cdcd18fbc077903b53831b2d1caaef36.flac"]},"judge":{"pa.ne.go":["be8e797cc54ea7b71c8ff5571841da82.flac"]}}');
INSERT INTO "variants" VALUES(3,2,0,1,'{"words":[{"form":"vu.si","length":"2","word_number":"1"},{"form":"be.ku","length":"2","word_number":"2"},{"form":"mi.de.po","length":"3","word_number":"3"}],"pools":{},"spelling":{},"stream_words":{},"decks":{},"page_pictures":{},"meanings":[],"spoken_labels":[],"spaces_count":true,"namesakes":{}}','{"(words)":{"vu.si":["c85ca1b24f9697bc781f6386b6bbd59e.flac"],"be.ku":["a1899e0c7adda9cc96516b2327713799.flac"],"mi.de.po":["51173313ba809184698d31a289a91b5f.flac"]}}');
INSERT INTO "variants" VALUES(4,2,0,2,'{"words":[{"form":"mo.da","length":"2","word_number":"1"},{"form":"ti.ra","length":"2","word_number":"2"},{"form":"pa.ne.go","length":"3","word_number":"3"}],"pools":{},"spelling":{},"stream_words":{},"decks":{},"page_pictures":{},"meanings":[],"spoken_labels":[],"spaces_count":true,"namesakes":{}}','{"(words)":{"mo.da":["62124016cbc8197c345fcc2763bf28e6.flac"],"ti.ra":["94f577d33fc2e0ac9485a8ec2626e210.flac"],"pa.ne.go":["be8e797cc54ea7b71c8ff5571841da82.flac"]}}');
INSERT INTO "variants" VALUES(5,2,1,1,'{"words":[{"form":"vu.si","length":"2","word_number":"1"},{"form":"be.ku","length":"2","word_number":"2"},{"form":"mi.de.po","length":"3","word_number":"3"}],"pools":{},"spelling":{},"stream_words":{},"decks":{},"page_pictures":{},"meanings":[],"spoken_labels":[],"spaces_count":true,"namesakes":{}}','{"(words)":{"vu.si":["c85ca1b24f9697bc781f6386b6bbd59e.flac"],"be.ku":["a1899e0c7adda9cc96516b2327713799.flac"],"mi.de.po":["51173313ba809184698d31a289a91b5f.flac"]}}');
INSERT INTO "variants" VALUES(6,2,1,2,'{"words":[{"form":"mo.da","length":"2","word_number":"1"},{"form":"ti.ra","length":"2","word_number":"2"},{"form":"pa.ne.go","length":"3","word_number":"3"}],"pools":{},"spelling":{},"stream_words":{},"decks":{},"page_pictures":{},"meanings":[],"spoken_labels":[],"spaces_count":true,"namesakes":{}}','{"(words)":{"mo.da":["62124016cbc8197c345fcc2763bf28e6.flac"],"ti.ra":["94f577d33fc2e0ac9485a8ec2626e210.flac"],"pa.ne.go":["be8e797cc54ea7b71c8ff5571841da82.flac"]}}');
INSERT INTO "variants" VALUES(7,3,0,1,'{"words":[],"pools":{"learn":[{"meaning":"one","label":"kupo","label dealt":"⟦items|0|label⟧"},{"meaning":"two","label":"badi","label dealt":"⟦items|1|label⟧"}],"say":[{"meaning":"one","label":"kupo","label dealt":"⟦items|0|label⟧"},{"meaning":"two","label":"badi","label dealt":"⟦items|1|label⟧"}],"test":[{"meaning":"one","label":"kupo","label dealt":"⟦items|0|label⟧"},{"meaning":"two","label":"badi","label dealt":"⟦items|1|label⟧"}]},"spelling":{},"stream_words":{},"decks":{"items":[{"label":"kupo"},{"label":"badi"}]},"page_pictures":{},"meanings":["one","two"],"spoken_labels":[],"spaces_count":true,"namesakes":{}}','{}');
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
INSERT INTO "versions" VALUES(1,1,1,'{"tiny.yaml":"title: A tiny study\ncontact: lab@example.org\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: sound, task: sound-check, rule: {attempts: 1}}\n  - {name: hear, task: listen, items: {sentences: 1}}\n  - {name: segment, task: boundaries, items: {sentences: 1}}\n  - {name: pick, task: choice, items: {words: 1, foils: non-words}}\n  - {name: judge, task: yes-no, items: {words: 1}}\n  - {name: ask, task: form, questions: [{name: speaks, ask: Which language?, required: yes}]}\ndebrief: Reworded.\nfactors: {group: [ʃ]}\nparticipants_per_cell: 3\nbonuses: [{amount: 1, phase: pick, top: 1}]\n"}','{}','["length","word_number"]','2027-01-04 17:40:44.411240','aa331da8f3d89371','0.2.0','2027-01-04 17:40:44.411233',2,'{}');
INSERT INTO "versions" VALUES(2,2,1,'{"days.yaml":"title: A tiny study\ncontact: lab@example.org\nfactors:\n  group: [a, b]\nlanguage:\n  words: {lengths: [2, 2, 3], variants: 2, unlike: none}\n  sentence_length: 2\nvoice: {consonant_ms: 20, vowel_ms: 40}\nphases:\n  - {name: consent, task: consent, text: Do you agree?}\n  - {name: today, task: page, text: Hello.}\n  - {name: later, task: page, text: Hello again.}\nparticipants_per_cell: 1\nsittings: [{from: later, hours: [12, 24]}]\n"}','{}','["sitting"]','2027-01-04 17:40:44.792677','d92a3783901cbcf7','0.2.0','2027-01-04 17:40:44.792671',1,NULL);
INSERT INTO "versions" VALUES(3,3,1,'{"chain.yaml":"title: A chain that speaks\nchains: {count: 1, generations: 2, from: test}\ntables: {names: {rows: [{form: [ba.di, ku.po]}]}}\nitems: {rows: [{meaning: [one, two]}], labels: names}\nphases:\n  - {name: learn, task: listen, play: none, show: [meaning, label]}\n  - {name: say, task: speak, items: {count: 1}, play: none, show: meaning}\n  - {name: test, task: typed, play: none, show: meaning, key: label, alphabet: a-z}\n"}','{}','["meaning","label","chain","generation","seen"]','2027-01-04 17:40:44.884038','19aa862eb1e0faf6','0.2.0','2027-01-04 17:40:44.884033',1,NULL);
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
INSERT INTO "workspaces" VALUES(1,1,'sample','sample','{}','2027-01-04 17:40:44.733043');
CREATE INDEX ix_jobs_topic ON jobs (topic);
CREATE INDEX ix_runs_version_id_status_last_seen_at ON runs (version_id, status, last_seen_at);
CREATE INDEX ix_pools_variant_id ON pools (variant_id);
CREATE INDEX ix_runs_pool_id ON runs (pool_id);
CREATE INDEX ix_bonus_payments_list_id ON bonus_payments (list_id);
CREATE INDEX ix_bonus_payments_run_id ON bonus_payments (run_id);
CREATE INDEX ix_places_pool_id ON places (pool_id);
CREATE INDEX ix_places_partner_id ON places (partner_id);
CREATE INDEX ix_generations_run_id ON generations (run_id);
CREATE INDEX ix_codes_run_id ON codes (run_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',1);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
INSERT INTO "sqlite_sequence" VALUES('workspaces',1);
INSERT INTO "sqlite_sequence" VALUES('generations',1);
INSERT INTO "sqlite_sequence" VALUES('codes',1);
COMMIT;