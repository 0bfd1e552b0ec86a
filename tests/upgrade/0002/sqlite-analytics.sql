BEGIN TRANSACTION;
CREATE TABLE analytics_customer_ids (
	retired_id BIGINT NOT NULL, 
	customer_id BIGINT NOT NULL, 
	order_id TEXT, 
	version BIGINT, 
	PRIMARY KEY (retired_id)
)
 WITHOUT ROWID

;
INSERT INTO "analytics_customer_ids" VALUES(1,7,'A',11);
INSERT INTO "analytics_customer_ids" VALUES(2,4,'A',11);
INSERT INTO "analytics_customer_ids" VALUES(3,7,'A',11);
CREATE TABLE analytics_order_items (
	order_id TEXT NOT NULL, 
	item_id TEXT NOT NULL, 
	details TEXT NOT NULL, 
	PRIMARY KEY (order_id, item_id)
)
 WITHOUT ROWID

;
INSERT INTO "analytics_order_items" VALUES('A','1','{"product":"hotel"}');
CREATE TABLE analytics_order_persons (
	order_id TEXT NOT NULL, 
	order_person_id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	customer_id BIGINT, 
	PRIMARY KEY (order_id, order_person_id)
)
 WITHOUT ROWID

;
INSERT INTO "analytics_order_persons" VALUES('A','P1','orderer',7);
INSERT INTO "analytics_order_persons" VALUES('A','P2','passenger',4);
INSERT INTO "analytics_order_persons" VALUES('A','P3','passenger',NULL);
INSERT INTO "analytics_order_persons" VALUES('B','P1','orderer',7);
INSERT INTO "analytics_order_persons" VALUES('C','P1','passenger',5);
INSERT INTO "analytics_order_persons" VALUES('C','P2','passenger',8);
INSERT INTO "analytics_order_persons" VALUES('D','P1','passenger',5);
INSERT INTO "analytics_order_persons" VALUES('E','P1','passenger',NULL);
INSERT INTO "analytics_order_persons" VALUES('M','P1','passenger',10);
INSERT INTO "analytics_order_persons" VALUES('shop:K','P1','passenger',9);
INSERT INTO "analytics_order_persons" VALUES('shop:L','P1','passenger',9);
CREATE TABLE analytics_orders (
	order_id TEXT NOT NULL, 
	customer_id BIGINT, 
	ordered_at TEXT, 
	total_amount TEXT, 
	currency TEXT, 
	details TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	source TEXT, 
	PRIMARY KEY (order_id)
)
 WITHOUT ROWID

;
INSERT INTO "analytics_orders" VALUES('A',7,'2025-04-30 00:00:00','8420.10','PLN','{"destination":"Kreta"}',11,NULL);
INSERT INTO "analytics_orders" VALUES('B',7,NULL,NULL,NULL,'{}',11,NULL);
INSERT INTO "analytics_orders" VALUES('C',5,NULL,NULL,NULL,'{}',11,NULL);
INSERT INTO "analytics_orders" VALUES('D',5,NULL,NULL,NULL,'{}',11,NULL);
INSERT INTO "analytics_orders" VALUES('E',NULL,NULL,NULL,NULL,'{}',11,NULL);
INSERT INTO "analytics_orders" VALUES('M',10,NULL,NULL,NULL,'{}',11,NULL);
INSERT INTO "analytics_orders" VALUES('shop:K',9,NULL,NULL,NULL,'{}',11,'shop');
INSERT INTO "analytics_orders" VALUES('shop:L',9,NULL,NULL,NULL,'{}',11,'shop');
CREATE TABLE analytics_sync_state (
	format BIGINT NOT NULL, 
	store_id TEXT, 
	sink_id TEXT, 
	version BIGINT NOT NULL, 
	customer_id BIGINT NOT NULL, 
	PRIMARY KEY (format)
)
 WITHOUT ROWID

;
INSERT INTO "analytics_sync_state" VALUES(1,'8773801db2ba40569557630dbd238a3a','0df60f90911645328436f3758e21f134',11,10);
CREATE TABLE analytics_sync_versions (
	order_id TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	PRIMARY KEY (order_id)
)
 WITHOUT ROWID

;
INSERT INTO "analytics_sync_versions" VALUES('A',11);
INSERT INTO "analytics_sync_versions" VALUES('B',11);
INSERT INTO "analytics_sync_versions" VALUES('C',11);
INSERT INTO "analytics_sync_versions" VALUES('D',11);
INSERT INTO "analytics_sync_versions" VALUES('E',11);
INSERT INTO "analytics_sync_versions" VALUES('F',11);
INSERT INTO "analytics_sync_versions" VALUES('M',11);
INSERT INTO "analytics_sync_versions" VALUES('shop:K',11);
INSERT INTO "analytics_sync_versions" VALUES('shop:L',11);
CREATE INDEX analytics_customer_ids_by_order ON analytics_customer_ids (order_id);
CREATE VIEW analytics_customer_orders AS 
        SELECT audience, customer_id, order_id, ordered_at, CAST(substr(ordered_at, 1, 4) AS integer) AS year, total_amount, currency,
            row_number() OVER history AS order_number,
            count(*) OVER history AS customer_orders
        FROM (
            SELECT 'orderers' AS audience, customer_id, order_id, ordered_at, total_amount, currency
            FROM analytics_orders
            WHERE customer_id IS NOT NULL
            UNION ALL
            SELECT 'travellers', p.customer_id, o.order_id, o.ordered_at, o.total_amount, o.currency
            FROM (
                SELECT DISTINCT order_id, customer_id
                FROM analytics_order_persons
                WHERE customer_id IS NOT NULL
            ) AS p
            JOIN analytics_orders AS o ON o.order_id = p.order_id
        ) AS visits
        WINDOW history AS (
            PARTITION BY customer_id, audience ORDER BY ordered_at NULLS LAST, order_id
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        );
CREATE VIEW analytics_customers AS 
        SELECT customers.*, round(julianday(second_order_at) - julianday(first_order_at), 8) AS days_to_second_order
        FROM (
            SELECT audience, customer_id, count(*) AS orders, min(year) AS cohort,
                min(ordered_at) AS first_order_at,
                min(CASE WHEN order_number = 2 THEN ordered_at END) AS second_order_at,
                max(ordered_at) AS last_order_at
            FROM analytics_customer_orders AS visits
            GROUP BY customer_id, audience
        ) AS customers;
CREATE VIEW analytics_returning AS 
        SELECT audience, count(*) AS customers,
            count(*) FILTER (WHERE orders > 1) AS returning_customers
        FROM analytics_customers AS customers
        GROUP BY audience;
CREATE VIEW analytics_returning_by_year AS 
        SELECT audience, year, count(DISTINCT order_id) AS orders,
            count(DISTINCT customer_id) AS customers,
            count(*) FILTER (WHERE order_number = 1) AS new_customers,
            count(DISTINCT customer_id) FILTER (WHERE order_number > 1) AS returning_customers
        FROM analytics_customer_orders AS visits
        WHERE year IS NOT NULL
        GROUP BY audience, year;
CREATE VIEW analytics_returning_by_cohort AS 
        SELECT audience, cohort, count(*) AS customers,
            count(*) FILTER (WHERE orders > 1) AS returning_customers
        FROM analytics_customers AS customers
        WHERE cohort IS NOT NULL
        GROUP BY audience, cohort;
CREATE VIEW analytics_returning_revenue AS 
        SELECT audience, nullif(upper(trim(currency)), '') AS currency, printf('%s%d.%04d', CASE WHEN sum(total) < 0 THEN '-' END, abs(sum(total)) / 10000, abs(sum(total)) % 10000) AS total,
            printf('%s%d.%04d', CASE WHEN sum(from_returning_customers) < 0 THEN '-' END, abs(sum(from_returning_customers)) / 10000, abs(sum(from_returning_customers)) % 10000) AS from_returning_customers,
            printf('%s%d.%04d', CASE WHEN sum(from_repeat_orders) < 0 THEN '-' END, abs(sum(from_repeat_orders)) / 10000, abs(sum(from_repeat_orders)) % 10000) AS from_repeat_orders
        FROM (
            SELECT audience, currency, CAST(round(total_amount * 10000) AS integer) AS total,
                0 AS from_returning_customers, 0 AS from_repeat_orders
            FROM analytics_orders
            CROSS JOIN (SELECT 'orderers' AS audience UNION ALL SELECT 'travellers') AS audiences
            WHERE total_amount IS NOT NULL
            UNION ALL
            SELECT audience, min(currency), 0, min(CAST(round(total_amount * 10000) AS integer)),
                CASE WHEN max(order_number) > 1 THEN min(CAST(round(total_amount * 10000) AS integer)) ELSE 0 END
            FROM analytics_customer_orders AS visits
            WHERE customer_orders > 1 AND total_amount IS NOT NULL
            GROUP BY order_id, audience
        ) AS amounts
        GROUP BY audience, nullif(upper(trim(currency)), '');
CREATE VIEW analytics_time_to_second_order AS 
        SELECT audience, count(*) AS customers,
            avg(days) FILTER (WHERE 2 * place BETWEEN places AND places + 2) AS median_days,
            avg(days) AS mean_days,
            count(*) FILTER (WHERE days <= 365) AS within_a_year
        FROM (
            SELECT audience, days_to_second_order AS days,
                row_number() OVER (PARTITION BY audience ORDER BY days_to_second_order) AS place,
                count(*) OVER (PARTITION BY audience) AS places
            FROM analytics_customers AS customers
            WHERE days_to_second_order IS NOT NULL
        ) AS waits
        GROUP BY audience;
COMMIT;
