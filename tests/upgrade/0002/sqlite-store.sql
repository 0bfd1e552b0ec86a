BEGIN TRANSACTION;
CREATE TABLE dedup_access_log (
	id INTEGER NOT NULL, 
	at TEXT NOT NULL, 
	operator TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "dedup_access_log" VALUES(1,'2026-01-01 00:00:28','desk','erase','customer 6');
CREATE TABLE dedup_customers (
	customer_id INTEGER NOT NULL, 
	doubt INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (customer_id)
);
INSERT INTO "dedup_customers" VALUES(4,0,'[2,"Łucja","Żółtowska","F","1981-02-14","ul. Polna 4",null,"Radom",[],[],[],["lucja zoltowska"],[["A","P2"]],[],[]]');
INSERT INTO "dedup_customers" VALUES(5,0,'[2,"Ewa","Gajewicz","F","1979-04-16",null,null,null,[],["+48602118340","+48603550271"],["L-1"],["ewa gajewicz"],[["C","P1"],["D","P1"]],[],[]]');
INSERT INTO "dedup_customers" VALUES(7,40,'[2,"Jan","Kovalsky","M","1990-05-15",null,null,null,["jan@example.com"],["+48601240118"],[],["jan kovalsky","jan kowalski"],[["A","P1"],["B","P1"]],[[["A","P1"],["B","P1"],"one_discrepancy"]],[]]');
INSERT INTO "dedup_customers" VALUES(8,0,'[2,"Łucja","Żółtowska","F","1981-02-14","ul. Polna 4",null,"Radom",[],[],[],["lucja zoltowska"],[["C","P2"]],[],[]]');
INSERT INTO "dedup_customers" VALUES(9,0,'[2,"Anna","Gruszecka","F","1985-03-16",null,null,null,[],[],[],["anna gruszecka"],[["shop:K","P1"]],[],[]]');
INSERT INTO "dedup_customers" VALUES(10,0,'[2,"Anna","Gruszecka","F","1985-01-01",null,null,null,[],[],[],["anna gruszecka"],[["M","P1"]],[],[]]');
INSERT INTO "dedup_customers" VALUES(11,0,'[2,"Piotr","Kowalski","M","1990-05-15",null,null,null,["jan@example.com"],["+48601240118"],[],["piotr kowalski"],[["H","P1"]],[],[]]');
CREATE TABLE dedup_decisions (
	number BIGINT NOT NULL, 
	a_order_id TEXT NOT NULL, 
	a_person_id TEXT NOT NULL, 
	b_order_id TEXT NOT NULL, 
	b_person_id TEXT NOT NULL, 
	action TEXT NOT NULL, 
	operator TEXT NOT NULL, 
	decided_at TEXT NOT NULL, 
	note TEXT NOT NULL, 
	lapsed TEXT, undone_by TEXT, undone_at TEXT, kept_for TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (number, a_order_id, a_person_id, b_order_id, b_person_id)
);
INSERT INTO "dedup_decisions" VALUES(1,'A','P2','C','P2','different','desk','2026-01-01 00:00:27','cousins',NULL,NULL,NULL,'');
INSERT INTO "dedup_decisions" VALUES(2,'shop:K','P1','shop:L','P1','attach','desk','2026-01-01 00:00:30','',NULL,NULL,NULL,'');
CREATE TABLE dedup_erasures (
	order_id TEXT NOT NULL, 
	order_person_id TEXT NOT NULL, 
	at TEXT NOT NULL, 
	operator TEXT NOT NULL, 
	id TEXT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (order_id, order_person_id, id)
);
INSERT INTO "dedup_erasures" VALUES('E','P1','2026-01-01 00:00:28','desk','3941e6d4ff2b','[2,"d9ab343cbd98e90845c8a5d64893c273",["30b0731ddb7b","396e246269b2","542817e1a144","617f5034af09","7f829381ae92","861cf97dfe3b","988c4f03b8da","bebaa39e2094","e9238719079a","edecfb2f4c3a"],[],false,[["E","P1"]],[]]');
CREATE TABLE dedup_feed (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	stamp BIGINT NOT NULL, 
	at TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	customer_id BIGINT NOT NULL, 
	other_ids TEXT
);
INSERT INTO "dedup_feed" VALUES(1,32816949,'2026-01-01 00:00:10','created',1,NULL);
INSERT INTO "dedup_feed" VALUES(2,32816949,'2026-01-01 00:00:10','created',2,NULL);
INSERT INTO "dedup_feed" VALUES(3,183385705,'2026-01-01 00:00:22','created',3,NULL);
INSERT INTO "dedup_feed" VALUES(4,183385705,'2026-01-01 00:00:22','merged',1,'[3]');
INSERT INTO "dedup_feed" VALUES(5,3770024513,'2026-01-01 00:00:23','created',4,NULL);
INSERT INTO "dedup_feed" VALUES(6,3770024513,'2026-01-01 00:00:23','created',5,NULL);
INSERT INTO "dedup_feed" VALUES(7,3770024513,'2026-01-01 00:00:23','created',6,NULL);
INSERT INTO "dedup_feed" VALUES(8,3770024513,'2026-01-01 00:00:23','merged',2,'[4]');
INSERT INTO "dedup_feed" VALUES(9,770188756,'2026-01-01 00:00:24','changed',5,NULL);
INSERT INTO "dedup_feed" VALUES(10,2819429505,'2026-01-01 00:00:25','changed',5,NULL);
INSERT INTO "dedup_feed" VALUES(11,282564208,'2026-01-01 00:00:26','created',7,NULL);
INSERT INTO "dedup_feed" VALUES(12,282564208,'2026-01-01 00:00:26','merged',3,'[7]');
INSERT INTO "dedup_feed" VALUES(13,1995647903,'2026-01-01 00:00:26','changed',7,NULL);
INSERT INTO "dedup_feed" VALUES(14,2524880484,'2026-01-01 00:00:27','split',4,'[8]');
INSERT INTO "dedup_feed" VALUES(15,2524880484,'2026-01-01 00:00:27','created',8,NULL);
INSERT INTO "dedup_feed" VALUES(16,462899804,'2026-01-01 00:00:28','erased',6,NULL);
INSERT INTO "dedup_feed" VALUES(17,4128611838,'2026-01-01 00:00:29','created',9,NULL);
INSERT INTO "dedup_feed" VALUES(18,3090244652,'2026-01-01 00:00:31','created',10,NULL);
INSERT INTO "dedup_feed" VALUES(19,3637960166,'2026-01-01 00:00:41','created',11,NULL);
CREATE TABLE dedup_history (
	id INTEGER NOT NULL, 
	at TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	customer_id BIGINT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "dedup_history" VALUES(1,'2026-01-01 00:00:22','merged',3,'[2,[1],[["B","P1"]],["one_discrepancy"]]');
INSERT INTO "dedup_history" VALUES(2,'2026-01-01 00:00:23','merged',4,'[2,[2],[["C","P2"]],["same_key_fields"]]');
INSERT INTO "dedup_history" VALUES(3,'2026-01-01 00:00:23','merged',5,'[2,[],[["C","P1"],["D","P1"]],["same_key_fields"]]');
INSERT INTO "dedup_history" VALUES(4,'2026-01-01 00:00:26','merged',7,'[2,[3],[["F","P1"]],["same_key_fields"]]');
INSERT INTO "dedup_history" VALUES(5,'2026-01-01 00:00:26','detached',7,'[2,[],[["F","P1"]],["left_order"]]');
INSERT INTO "dedup_history" VALUES(6,'2026-01-01 00:00:27','split',4,'[2,[8],[["C","P2"]],["operator_different"]]');
INSERT INTO "dedup_history" VALUES(7,'2026-01-01 00:00:27','split_off',8,'[2,[4],[["C","P2"]],["operator_different"]]');
INSERT INTO "dedup_history" VALUES(8,'2026-01-01 00:00:28','deleted',6,'[2,[],[["E","P1"]],["erased"]]');
CREATE TABLE dedup_links (
	order_id TEXT NOT NULL, 
	order_person_id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	customer_id BIGINT NOT NULL, 
	identity TEXT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (order_id, order_person_id)
);
INSERT INTO "dedup_links" VALUES('A','P1','orderer',7,'jan|kowalski|M|1990-05-15','[2,["Jan","Kowalski","M","1990-05-15","orderer","jan@example.com","601240118",null,null,null,null,null],["e:jan@example.com","p:+48601240118"],null,[937300386],"2025-05-01T00:00:00Z","2025-05-01T00:00:00Z",[],[],"2025-04-30",0]');
INSERT INTO "dedup_links" VALUES('A','P2','passenger',4,'lucja|zoltowska|F|1981-02-14','[2,["Łucja","Żółtowska","K","1981-02-14","passenger",null,null,"ul. Polna 4",null,"Radom",null,null],["a:polna 4, radom"],null,[937300386],"2025-05-01T00:00:00Z","2025-05-01T00:00:00Z",[],[],"2025-04-30",8]');
INSERT INTO "dedup_links" VALUES('B','P1','orderer',7,'jan|kovalsky|M|1990-05-15','[2,["Jan","Kovalsky","M","1990-05-15","orderer",null,null,null,null,null,null,null],[],null,[],"2026-01-01T00:00:22Z","2026-01-01T00:00:22Z",[],[],null,0]');
INSERT INTO "dedup_links" VALUES('C','P2','passenger',8,'lucja|zoltowska|F|1981-02-14','[2,["Łucja","Żółtowska","K","1981-02-14","passenger",null,null,"ul. Polna 4",null,"Radom",null,null],["a:polna 4, radom"],null,[936431816,937300386],"2026-01-01T00:00:23Z","2026-01-01T00:00:23Z",[],[],null,0]');
INSERT INTO "dedup_links" VALUES('D','P1','passenger',5,'ewa|gajewicz|F|1979-04-16','[2,["Ewa","Gajewicz","K","1979-04-16","passenger",null,null,null,null,null,"L-1",null],[],"L-1",[],"2026-01-01T00:00:23Z","2026-01-01T00:00:23Z",[],[],null,0]');
INSERT INTO "dedup_links" VALUES('C','P1','passenger',5,'ewa|gajewicz|F|1979-04-16','[2,["Ewa","Gajewicz","K","1979-04-16","passenger",null,"603550271",null,null,null,"L-1",null],["p:+48603550271"],"L-1",[936431816,937300386],"2026-01-01T00:00:23Z","2026-01-01T00:00:25Z",["p:+48602118340"],[],null,0]');
INSERT INTO "dedup_links" VALUES('shop:K','P1','passenger',9,'anna|gruszecka|F|1985-03-16','[2,["Anna","Gruszecka","K","1985-03-16","passenger",null,null,null,null,null,null,{"pesel":"#878ba39a0e2877bac4e950c86d2ccd44|1985-03-16|F"}],[],null,[],"2026-01-01T00:00:29Z","2026-01-01T00:00:29Z",[],["x:pesel:878ba39a0e2877bac4e950c86d2ccd44"],null,0]');
INSERT INTO "dedup_links" VALUES('M','P1','passenger',10,'anna|gruszecka|F|1985-01-01','[2,["Anna","Gruszecka","K","1985-01-01","passenger",null,null,null,null,null,null,null],[],null,[],"2026-01-01T00:00:31Z","2026-01-01T00:00:31Z",[],[],null,0]');
INSERT INTO "dedup_links" VALUES('H','P1','orderer',11,'piotr|kowalski|M|1990-05-15','[2,["Piotr","Kowalski","M","1990-05-15","orderer","jan@example.com","601240118",null,null,null,null,null],["e:jan@example.com","p:+48601240118"],null,[],"2026-01-01T00:00:41Z","2026-01-01T00:00:41Z",[],[],null,0]');
CREATE TABLE dedup_match_keys (
	key_hash BIGINT NOT NULL, 
	identity TEXT NOT NULL
);
INSERT INTO "dedup_match_keys" VALUES(1428299372184289803,'lucja|zoltowska|F|1981-02-14');
INSERT INTO "dedup_match_keys" VALUES(8371182792842405875,'lucja|zoltowska|F|1981-02-14');
INSERT INTO "dedup_match_keys" VALUES(6678775193030398441,'lucja|zoltowska|F|1981-02-14');
INSERT INTO "dedup_match_keys" VALUES(4922343336241507254,'lucja|zoltowska|F|1981-02-14');
INSERT INTO "dedup_match_keys" VALUES(274036767226524395,'lucja|zoltowska|F|1981-02-14');
INSERT INTO "dedup_match_keys" VALUES(6765150328186942153,'jan|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(4373522783015038970,'jan|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(2712700128880246283,'jan|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(2686530078444694410,'jan|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(6019530307209320890,'jan|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(7246330925245432975,'jan|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(6765150328186942153,'jan|kovalsky|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(1108225126085464367,'jan|kovalsky|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(7246330925245432975,'jan|kovalsky|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(5261361477293817576,'ewa|gajewicz|F|1979-04-16');
INSERT INTO "dedup_match_keys" VALUES(5393433334226065998,'ewa|gajewicz|F|1979-04-16');
INSERT INTO "dedup_match_keys" VALUES(3190333005096156565,'ewa|gajewicz|F|1979-04-16');
INSERT INTO "dedup_match_keys" VALUES(9185831899162650656,'ewa|gajewicz|F|1979-04-16');
INSERT INTO "dedup_match_keys" VALUES(7150435717225635808,'ewa|gajewicz|F|1979-04-16');
INSERT INTO "dedup_match_keys" VALUES(8741387900092493980,'lucja|zoltowska|F|1981-02-14');
INSERT INTO "dedup_match_keys" VALUES(4052385806539936794,'ewa|gajewicz|F|1979-04-16');
INSERT INTO "dedup_match_keys" VALUES(8225063315262931593,'anna|gruszecka|F|1985-03-16');
INSERT INTO "dedup_match_keys" VALUES(7140742115951146514,'anna|gruszecka|F|1985-03-16');
INSERT INTO "dedup_match_keys" VALUES(1288195929036811828,'anna|gruszecka|F|1985-03-16');
INSERT INTO "dedup_match_keys" VALUES(8524446431137431720,'anna|gruszecka|F|1985-03-16');
INSERT INTO "dedup_match_keys" VALUES(4292796644862866610,'anna|gruszecka|F|1985-01-01');
INSERT INTO "dedup_match_keys" VALUES(7140742115951146514,'anna|gruszecka|F|1985-01-01');
INSERT INTO "dedup_match_keys" VALUES(7939892592451044777,'anna|gruszecka|F|1985-01-01');
INSERT INTO "dedup_match_keys" VALUES(5732332759086871269,'piotr|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(2712700128880246283,'piotr|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(7361212829539619785,'piotr|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(2686530078444694410,'piotr|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(7246330925245432975,'piotr|kowalski|M|1990-05-15');
INSERT INTO "dedup_match_keys" VALUES(8390469271506644473,'piotr|kowalski|M|1990-05-15');
CREATE TABLE dedup_messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	order_id TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	state TEXT NOT NULL, 
	from_source BOOLEAN NOT NULL, 
	due_at TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	digest BIGINT NOT NULL, 
	modified_at TEXT, 
	error TEXT, 
	payload TEXT
, error_phrase TEXT, source TEXT, failed_at TEXT);
INSERT INTO "dedup_messages" VALUES(10,'G','inbox','dead',0,'2026-01-01 00:00:26',1,6810318664311737377,NULL,'The status is none of sold, cancelled, in_progress. Correct it.',NULL,'{"text":"The status is none of sold, cancelled, in_progress. Correct it.","code":"bad_status","arguments":{"statuses":"sold, cancelled, in_progress"}}',NULL,'2026-01-01 00:00:26');
INSERT INTO "dedup_messages" VALUES(21,'H','outbox','waiting',0,'2026-01-01 00:00:41',0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "dedup_messages" VALUES(22,'I','inbox','waiting',0,'2026-01-01 00:00:42',0,5610992408518282392,NULL,NULL,'{"id":"I","people":[{"id":"P1","first_name":"Ewa","last_name":"Gajewicz","gender":"K","birth_date":"1979-04-16","role":"passenger","email":null,"phone":null,"street":null,"postal_code":null,"city":null,"lde_id":"L-1","identifiers":null}],"status":"sold","modified_at":null,"ordered_at":null,"total_amount":"10.50","currency":null,"details":{},"items":[]}',NULL,NULL,NULL);
CREATE TABLE dedup_open_cases (
	operator TEXT NOT NULL, 
	order_id TEXT NOT NULL, 
	order_person_id TEXT NOT NULL, 
	until TEXT NOT NULL, 
	PRIMARY KEY (operator)
);
INSERT INTO "dedup_open_cases" VALUES('desk','M','P1','2026-01-01 00:10:33');
CREATE TABLE dedup_orders (
	order_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	modified_at TEXT, 
	digest BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	from_source BOOLEAN NOT NULL, 
	vanished BOOLEAN NOT NULL, 
	sale TEXT, last_believed TEXT, overruled TEXT, 
	PRIMARY KEY (order_id)
)
 WITHOUT ROWID

;
INSERT INTO "dedup_orders" VALUES('A','sold','2025-05-01T00:00:00+00:00',6545761429787773174,1,1,0,'[2,"P1","2025-04-30T00:00:00Z","8420.10","PLN",{"destination":"Kreta"},[["1",{"product":"hotel"}]]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('B','sold',NULL,3374796631540677511,2,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('C','sold',NULL,5547342448714965823,5,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('D','sold',NULL,1699451617112800987,3,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('E','sold',NULL,0,3,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('F','cancelled',NULL,0,6,0,0,NULL,NULL,NULL);
INSERT INTO "dedup_orders" VALUES('H','sold',NULL,2741339459842204876,12,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('M','sold',NULL,8742520166240038938,11,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('shop:K','sold',NULL,4234946536431527020,9,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
INSERT INTO "dedup_orders" VALUES('shop:L','sold',NULL,5532717074210055081,9,0,0,'[2,"P1",null,null,null,{},[]]',NULL,NULL);
CREATE TABLE dedup_retired_ids (
	retired_id INTEGER NOT NULL, 
	order_id TEXT NOT NULL, 
	order_person_id TEXT NOT NULL, 
	PRIMARY KEY (retired_id)
);
INSERT INTO "dedup_retired_ids" VALUES(1,'A','P1');
INSERT INTO "dedup_retired_ids" VALUES(2,'A','P2');
INSERT INTO "dedup_retired_ids" VALUES(3,'A','P1');
CREATE TABLE dedup_schema_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT dedup_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "dedup_schema_version" VALUES('0002');
CREATE TABLE dedup_search_terms (
	term TEXT NOT NULL, 
	holder TEXT NOT NULL
);
INSERT INTO "dedup_search_terms" VALUES('b:1981-02-14','cA P2');
INSERT INTO "dedup_search_terms" VALUES('n:lucja','cA P2');
INSERT INTO "dedup_search_terms" VALUES('n:jan','cA P1');
INSERT INTO "dedup_search_terms" VALUES('n:kowalski','cA P1');
INSERT INTO "dedup_search_terms" VALUES('n:tba','sA P3');
INSERT INTO "dedup_search_terms" VALUES('t:radom','cA P2');
INSERT INTO "dedup_search_terms" VALUES('b:1990-05-15','cA P1');
INSERT INTO "dedup_search_terms" VALUES('p:48601240118','cA P1');
INSERT INTO "dedup_search_terms" VALUES('e:jan@example.com','cA P1');
INSERT INTO "dedup_search_terms" VALUES('n:zoltowska','cA P2');
INSERT INTO "dedup_search_terms" VALUES('r:missing first name, last name, gender, birth date','sA P3');
INSERT INTO "dedup_search_terms" VALUES('k:zoltofski','zoltowska');
INSERT INTO "dedup_search_terms" VALUES('k:zoltowska','zoltowska');
INSERT INTO "dedup_search_terms" VALUES('k:zoltowski','zoltowska');
INSERT INTO "dedup_search_terms" VALUES('k:tba','tba');
INSERT INTO "dedup_search_terms" VALUES('k:kowalski','kowalski');
INSERT INTO "dedup_search_terms" VALUES('k:jan','jan');
INSERT INTO "dedup_search_terms" VALUES('k:ian','jan');
INSERT INTO "dedup_search_terms" VALUES('k:lucja','lucja');
INSERT INTO "dedup_search_terms" VALUES('k:lucia','lucja');
INSERT INTO "dedup_search_terms" VALUES('n:kovalsky','cA P1');
INSERT INTO "dedup_search_terms" VALUES('k:kovalsky','kovalsky');
INSERT INTO "dedup_search_terms" VALUES('k:kowalski','kovalsky');
INSERT INTO "dedup_search_terms" VALUES('n:ewa','cC P1');
INSERT INTO "dedup_search_terms" VALUES('n:gajewicz','cC P1');
INSERT INTO "dedup_search_terms" VALUES('l:l-1','cC P1');
INSERT INTO "dedup_search_terms" VALUES('b:1979-04-16','cC P1');
INSERT INTO "dedup_search_terms" VALUES('k:ewa','ewa');
INSERT INTO "dedup_search_terms" VALUES('k:gajewicz','gajewicz');
INSERT INTO "dedup_search_terms" VALUES('k:gaewiC','gajewicz');
INSERT INTO "dedup_search_terms" VALUES('k:gaiewiC','gajewicz');
INSERT INTO "dedup_search_terms" VALUES('p:48602118340','cC P1');
INSERT INTO "dedup_search_terms" VALUES('p:48603550271','cC P1');
INSERT INTO "dedup_search_terms" VALUES('n:zoltowska','cC P2');
INSERT INTO "dedup_search_terms" VALUES('n:lucja','cC P2');
INSERT INTO "dedup_search_terms" VALUES('t:radom','cC P2');
INSERT INTO "dedup_search_terms" VALUES('b:1981-02-14','cC P2');
INSERT INTO "dedup_search_terms" VALUES('r:missing gender, birth date','sshop:L P1');
INSERT INTO "dedup_search_terms" VALUES('b:1985-03-16','cshop:K P1');
INSERT INTO "dedup_search_terms" VALUES('n:gruszecka','cshop:K P1');
INSERT INTO "dedup_search_terms" VALUES('n:gruszecka','sshop:L P1');
INSERT INTO "dedup_search_terms" VALUES('n:a','sshop:L P1');
INSERT INTO "dedup_search_terms" VALUES('n:anna','cshop:K P1');
INSERT INTO "dedup_search_terms" VALUES('k:a','a');
INSERT INTO "dedup_search_terms" VALUES('k:ana','anna');
INSERT INTO "dedup_search_terms" VALUES('k:anna','anna');
INSERT INTO "dedup_search_terms" VALUES('k:gruSecki','gruszecka');
INSERT INTO "dedup_search_terms" VALUES('k:gruszecki','gruszecka');
INSERT INTO "dedup_search_terms" VALUES('k:gruSeki','gruszecka');
INSERT INTO "dedup_search_terms" VALUES('k:gruSeka','gruszecka');
INSERT INTO "dedup_search_terms" VALUES('k:gruszecka','gruszecka');
INSERT INTO "dedup_search_terms" VALUES('n:gruszecka','cM P1');
INSERT INTO "dedup_search_terms" VALUES('b:1985-01-01','cM P1');
INSERT INTO "dedup_search_terms" VALUES('n:anna','cM P1');
INSERT INTO "dedup_search_terms" VALUES('b:1990-05-15','cH P1');
INSERT INTO "dedup_search_terms" VALUES('p:48601240118','cH P1');
INSERT INTO "dedup_search_terms" VALUES('n:piotr','cH P1');
INSERT INTO "dedup_search_terms" VALUES('n:kowalski','cH P1');
INSERT INTO "dedup_search_terms" VALUES('e:jan@example.com','cH P1');
INSERT INTO "dedup_search_terms" VALUES('k:piotr','piotr');
CREATE TABLE dedup_skipped (
	order_id TEXT NOT NULL, 
	order_person_id TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	data TEXT NOT NULL, customer_id BIGINT, 
	PRIMARY KEY (order_id, order_person_id)
);
INSERT INTO "dedup_skipped" VALUES('A','P3','missing first name, last name, gender, birth date','[2,["TBA","TBA",null,null,"passenger",null,null,null,null,null,null,null]]',NULL);
INSERT INTO "dedup_skipped" VALUES('E','P1','erased','[2,[null,null,null,null,"passenger",null,null,null,null,null,null,null]]',NULL);
INSERT INTO "dedup_skipped" VALUES('shop:L','P1','missing gender, birth date','[2,["A.","Gruszecka",null,null,"passenger",null,null,null,null,null,null,null]]',9);
CREATE TABLE dedup_state (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "dedup_state" VALUES('store_id','"8773801db2ba40569557630dbd238a3a"');
INSERT INTO "dedup_state" VALUES('rules','"2-4090536f011c"');
INSERT INTO "dedup_state" VALUES('version','12');
INSERT INTO "dedup_state" VALUES('last_customer_id','11');
INSERT INTO "dedup_state" VALUES('last_decision','2');
INSERT INTO "dedup_state" VALUES('capped_blocks','0');
INSERT INTO "dedup_state" VALUES('cleaned_orders','0');
INSERT INTO "dedup_state" VALUES('offered_version','11');
INSERT INTO "dedup_state" VALUES('offered_customer_id','10');
INSERT INTO "dedup_state" VALUES('sink_id','"0df60f90911645328436f3758e21f134"');
INSERT INTO "dedup_state" VALUES('jobs','{"inbox":{"reported_at":"2026-01-01T00:00:05+00:00","valid_seconds":122.0,"worked_at":"2026-01-01T00:00:05+00:00","failing_since":null,"cause":null,"loading_since":null},"source":{"reported_at":"2026-01-01T00:00:16+00:00","valid_seconds":122.0,"worked_at":"2026-01-01T00:00:16+00:00","failing_since":null,"cause":null,"loading_since":null},"analytics":{"reported_at":"2026-01-01T00:00:21+00:00","valid_seconds":122.0,"worked_at":"2026-01-01T00:00:21+00:00","failing_since":null,"cause":null,"loading_since":null}}');
INSERT INTO "dedup_state" VALUES('sources','{"":{"cursor":"2025-05-01T00:00:00+00:00","source_checked_to":null,"store_checked_to":null,"emptied_since":null,"emptied_in_round":false,"missing_since":null,"accepted_missing":0},"shop":{"cursor":null,"source_checked_to":null,"store_checked_to":null,"emptied_since":null,"emptied_in_round":false,"missing_since":null,"accepted_missing":0}}');
INSERT INTO "dedup_state" VALUES('key_check','"7837675aa0cd377f78f97484397951ce"');
CREATE TABLE dedup_suggestions (
	a_order_id TEXT NOT NULL, 
	a_person_id TEXT NOT NULL, 
	b_order_id TEXT NOT NULL, 
	b_person_id TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	rank INTEGER NOT NULL, 
	PRIMARY KEY (a_order_id, a_person_id, b_order_id, b_person_id)
);
INSERT INTO "dedup_suggestions" VALUES('M','P1','shop:K','P1','maybe_slip',3);
CREATE TABLE dedup_watched_keys (
	order_id TEXT NOT NULL, 
	key_hash BIGINT NOT NULL, 
	PRIMARY KEY (order_id, key_hash)
)
 WITHOUT ROWID

;
CREATE INDEX dedup_orders_vanished ON dedup_orders (order_id) WHERE vanished;
CREATE INDEX dedup_links_by_identity ON dedup_links (identity);
CREATE INDEX dedup_match_keys_by_hash ON dedup_match_keys (key_hash);
CREATE INDEX dedup_customers_to_review ON dedup_customers (doubt, customer_id) WHERE doubt > 0;
CREATE INDEX dedup_retired_ids_by_order ON dedup_retired_ids (order_id);
CREATE INDEX dedup_history_by_customer ON dedup_history (customer_id);
CREATE INDEX dedup_decisions_by_a ON dedup_decisions (a_order_id);
CREATE INDEX dedup_decisions_by_b ON dedup_decisions (b_order_id);
CREATE INDEX dedup_messages_in_turn ON dedup_messages (queue, state, id);
CREATE INDEX dedup_messages_by_order ON dedup_messages (order_id);
CREATE INDEX dedup_skipped_by_customer ON dedup_skipped (customer_id) WHERE customer_id IS NOT NULL;
CREATE INDEX dedup_watched_keys_by_hash ON dedup_watched_keys (key_hash);
CREATE INDEX dedup_orders_in_any_case ON dedup_orders (lower(order_id));
CREATE UNIQUE INDEX dedup_search_terms_by_term ON dedup_search_terms (term, holder);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('dedup_feed',19);
INSERT INTO "sqlite_sequence" VALUES('dedup_messages',22);
COMMIT;
