SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.analytics_customer_ids (
    retired_id bigint NOT NULL,
    customer_id bigint NOT NULL,
    order_id text COLLATE pg_catalog."C",
    version bigint
);
CREATE TABLE public.analytics_order_persons (
    order_id text NOT NULL COLLATE pg_catalog."C",
    order_person_id text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    customer_id bigint
);
CREATE TABLE public.analytics_orders (
    order_id text NOT NULL COLLATE pg_catalog."C",
    customer_id bigint,
    ordered_at timestamp with time zone,
    total_amount numeric,
    currency text,
    details jsonb NOT NULL,
    version bigint NOT NULL,
    source text
);
ALTER TABLE ONLY public.analytics_orders ALTER COLUMN details SET STATISTICS 0;
CREATE VIEW public.analytics_customer_orders AS
 SELECT visits.audience,
    visits.customer_id,
    visits.order_id,
    visits.ordered_at,
    (date_part('year'::text, (visits.ordered_at AT TIME ZONE 'UTC'::text)))::integer AS year,
    visits.total_amount,
    visits.currency,
    row_number() OVER history AS order_number,
    count(*) OVER history AS customer_orders
   FROM ( SELECT 'orderers'::text AS audience,
            analytics_orders.customer_id,
            analytics_orders.order_id,
            analytics_orders.ordered_at,
            analytics_orders.total_amount,
            analytics_orders.currency
           FROM public.analytics_orders
          WHERE (analytics_orders.customer_id IS NOT NULL)
        UNION ALL
         SELECT 'travellers'::text,
            p.customer_id,
            o.order_id,
            o.ordered_at,
            o.total_amount,
            o.currency
           FROM (( SELECT DISTINCT analytics_order_persons.order_id,
                    analytics_order_persons.customer_id
                   FROM public.analytics_order_persons
                  WHERE (analytics_order_persons.customer_id IS NOT NULL)) p
             JOIN public.analytics_orders o ON ((o.order_id = p.order_id)))) visits
  WINDOW history AS (PARTITION BY visits.customer_id, visits.audience ORDER BY visits.ordered_at, visits.order_id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);
CREATE VIEW public.analytics_customers AS
 SELECT customers.audience,
    customers.customer_id,
    customers.orders,
    customers.cohort,
    customers.first_order_at,
    customers.second_order_at,
    customers.last_order_at,
    (date_part('epoch'::text, (customers.second_order_at - customers.first_order_at)) / (86400)::double precision) AS days_to_second_order
   FROM ( SELECT visits.audience,
            visits.customer_id,
            count(*) AS orders,
            min(visits.year) AS cohort,
            min(visits.ordered_at) AS first_order_at,
            min(
                CASE
                    WHEN (visits.order_number = 2) THEN visits.ordered_at
                    ELSE NULL::timestamp with time zone
                END) AS second_order_at,
            max(visits.ordered_at) AS last_order_at
           FROM public.analytics_customer_orders visits
          GROUP BY visits.customer_id, visits.audience) customers;
CREATE TABLE public.analytics_order_items (
    order_id text NOT NULL COLLATE pg_catalog."C",
    item_id text NOT NULL COLLATE pg_catalog."C",
    details jsonb NOT NULL
);
ALTER TABLE ONLY public.analytics_order_items ALTER COLUMN details SET STATISTICS 0;
CREATE VIEW public.analytics_returning AS
 SELECT customers.audience,
    count(*) AS customers,
    count(*) FILTER (WHERE (customers.orders > 1)) AS returning_customers
   FROM public.analytics_customers customers
  GROUP BY customers.audience;
CREATE VIEW public.analytics_returning_by_cohort AS
 SELECT customers.audience,
    customers.cohort,
    count(*) AS customers,
    count(*) FILTER (WHERE (customers.orders > 1)) AS returning_customers
   FROM public.analytics_customers customers
  WHERE (customers.cohort IS NOT NULL)
  GROUP BY customers.audience, customers.cohort;
CREATE VIEW public.analytics_returning_by_year AS
 SELECT visits.audience,
    visits.year,
    count(DISTINCT visits.order_id) AS orders,
    count(DISTINCT visits.customer_id) AS customers,
    count(*) FILTER (WHERE (visits.order_number = 1)) AS new_customers,
    count(DISTINCT visits.customer_id) FILTER (WHERE (visits.order_number > 1)) AS returning_customers
   FROM public.analytics_customer_orders visits
  WHERE (visits.year IS NOT NULL)
  GROUP BY visits.audience, visits.year;
CREATE VIEW public.analytics_returning_revenue AS
 SELECT amounts.audience,
    NULLIF(upper(TRIM(BOTH FROM amounts.currency)), ''::text) AS currency,
    sum(amounts.total) AS total,
    sum(amounts.from_returning_customers) AS from_returning_customers,
    sum(amounts.from_repeat_orders) AS from_repeat_orders
   FROM ( SELECT audiences.audience,
            analytics_orders.currency,
            analytics_orders.total_amount AS total,
            0 AS from_returning_customers,
            0 AS from_repeat_orders
           FROM (public.analytics_orders
             CROSS JOIN ( SELECT 'orderers'::text AS audience
                UNION ALL
                 SELECT 'travellers'::text) audiences)
          WHERE (analytics_orders.total_amount IS NOT NULL)
        UNION ALL
         SELECT visits.audience,
            min(visits.currency) AS min,
            0,
            min(visits.total_amount) AS min,
                CASE
                    WHEN (max(visits.order_number) > 1) THEN min(visits.total_amount)
                    ELSE (0)::numeric
                END AS "case"
           FROM public.analytics_customer_orders visits
          WHERE ((visits.customer_orders > 1) AND (visits.total_amount IS NOT NULL))
          GROUP BY visits.order_id, visits.audience) amounts
  GROUP BY amounts.audience, NULLIF(upper(TRIM(BOTH FROM amounts.currency)), ''::text);
CREATE TABLE public.analytics_sync_state (
    format bigint NOT NULL,
    store_id text,
    sink_id text,
    version bigint NOT NULL,
    customer_id bigint NOT NULL
);
CREATE TABLE public.analytics_sync_versions (
    order_id text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL
);
CREATE VIEW public.analytics_time_to_second_order AS
 SELECT waits.audience,
    count(*) AS customers,
    avg(waits.days) FILTER (WHERE (((2 * waits.place) >= waits.places) AND ((2 * waits.place) <= (waits.places + 2)))) AS median_days,
    avg(waits.days) AS mean_days,
    count(*) FILTER (WHERE (waits.days <= (365)::double precision)) AS within_a_year
   FROM ( SELECT customers.audience,
            customers.days_to_second_order AS days,
            row_number() OVER (PARTITION BY customers.audience ORDER BY customers.days_to_second_order) AS place,
            count(*) OVER (PARTITION BY customers.audience) AS places
           FROM public.analytics_customers customers
          WHERE (customers.days_to_second_order IS NOT NULL)) waits
  GROUP BY waits.audience;
CREATE TABLE public.dedup_access_log (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    operator text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL
);
CREATE SEQUENCE public.dedup_access_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dedup_access_log_id_seq OWNED BY public.dedup_access_log.id;
CREATE TABLE public.dedup_customers (
    customer_id bigint NOT NULL,
    doubt integer NOT NULL,
    data text NOT NULL
);
ALTER TABLE ONLY public.dedup_customers ALTER COLUMN data SET STATISTICS 0;
CREATE TABLE public.dedup_decisions (
    number bigint NOT NULL,
    a_order_id text NOT NULL COLLATE pg_catalog."C",
    a_person_id text NOT NULL COLLATE pg_catalog."C",
    b_order_id text NOT NULL COLLATE pg_catalog."C",
    b_person_id text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL,
    operator text NOT NULL,
    decided_at timestamp with time zone NOT NULL,
    note text NOT NULL,
    lapsed text,
    undone_by text,
    undone_at timestamp with time zone,
    kept_for text DEFAULT ''::text NOT NULL
);
ALTER TABLE ONLY public.dedup_decisions ALTER COLUMN note SET STATISTICS 0;
CREATE TABLE public.dedup_erasures (
    order_id text NOT NULL COLLATE pg_catalog."C",
    order_person_id text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    operator text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    data text NOT NULL
);
ALTER TABLE ONLY public.dedup_erasures ALTER COLUMN data SET STATISTICS 0;
CREATE TABLE public.dedup_feed (
    id bigint NOT NULL,
    stamp bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    customer_id bigint NOT NULL,
    other_ids text
);
CREATE SEQUENCE public.dedup_feed_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dedup_feed_id_seq OWNED BY public.dedup_feed.id;
CREATE TABLE public.dedup_history (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    customer_id bigint NOT NULL,
    data text NOT NULL
);
ALTER TABLE ONLY public.dedup_history ALTER COLUMN data SET STATISTICS 0;
CREATE SEQUENCE public.dedup_history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dedup_history_id_seq OWNED BY public.dedup_history.id;
CREATE TABLE public.dedup_links (
    order_id text NOT NULL COLLATE pg_catalog."C",
    order_person_id text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    customer_id bigint NOT NULL,
    identity text NOT NULL COLLATE pg_catalog."C",
    data text NOT NULL
)
WITH (fillfactor='90');
ALTER TABLE ONLY public.dedup_links ALTER COLUMN identity SET STATISTICS 0;
ALTER TABLE ONLY public.dedup_links ALTER COLUMN data SET STATISTICS 0;
CREATE TABLE public.dedup_match_keys (
    key_hash bigint NOT NULL,
    identity text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.dedup_match_keys ALTER COLUMN identity SET STATISTICS 0;
ALTER TABLE ONLY public.dedup_match_keys REPLICA IDENTITY FULL;
CREATE TABLE public.dedup_messages (
    id bigint NOT NULL,
    order_id text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    from_source boolean NOT NULL,
    due_at timestamp with time zone NOT NULL,
    attempts integer NOT NULL,
    digest bigint NOT NULL,
    modified_at timestamp with time zone,
    error text,
    payload text,
    error_phrase text,
    source text COLLATE pg_catalog."C",
    failed_at timestamp with time zone
);
ALTER TABLE ONLY public.dedup_messages ALTER COLUMN payload SET STATISTICS 0;
CREATE SEQUENCE public.dedup_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dedup_messages_id_seq OWNED BY public.dedup_messages.id;
CREATE TABLE public.dedup_open_cases (
    operator text NOT NULL COLLATE pg_catalog."C",
    order_id text NOT NULL COLLATE pg_catalog."C",
    order_person_id text NOT NULL COLLATE pg_catalog."C",
    until timestamp with time zone NOT NULL
);
CREATE TABLE public.dedup_orders (
    order_id text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    modified_at text,
    digest bigint NOT NULL,
    revision bigint NOT NULL,
    from_source boolean NOT NULL,
    vanished boolean NOT NULL,
    sale text,
    last_believed text,
    overruled text
);
ALTER TABLE ONLY public.dedup_orders ALTER COLUMN sale SET STATISTICS 0;
CREATE TABLE public.dedup_retired_ids (
    retired_id bigint NOT NULL,
    order_id text NOT NULL COLLATE pg_catalog."C",
    order_person_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.dedup_schema_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.dedup_search_terms (
    term text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.dedup_search_terms ALTER COLUMN term SET STATISTICS 0;
ALTER TABLE ONLY public.dedup_search_terms ALTER COLUMN holder SET STATISTICS 0;
ALTER TABLE ONLY public.dedup_search_terms REPLICA IDENTITY FULL;
CREATE TABLE public.dedup_skipped (
    order_id text NOT NULL COLLATE pg_catalog."C",
    order_person_id text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL,
    data text NOT NULL,
    customer_id bigint
);
ALTER TABLE ONLY public.dedup_skipped ALTER COLUMN data SET STATISTICS 0;
CREATE TABLE public.dedup_state (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL
);
CREATE TABLE public.dedup_suggestions (
    a_order_id text NOT NULL COLLATE pg_catalog."C",
    a_person_id text NOT NULL COLLATE pg_catalog."C",
    b_order_id text NOT NULL COLLATE pg_catalog."C",
    b_person_id text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL,
    rank integer NOT NULL
);
CREATE TABLE public.dedup_watched_keys (
    order_id text NOT NULL COLLATE pg_catalog."C",
    key_hash bigint NOT NULL
);
ALTER TABLE ONLY public.dedup_access_log ALTER COLUMN id SET DEFAULT nextval('public.dedup_access_log_id_seq'::regclass);
ALTER TABLE ONLY public.dedup_feed ALTER COLUMN id SET DEFAULT nextval('public.dedup_feed_id_seq'::regclass);
ALTER TABLE ONLY public.dedup_history ALTER COLUMN id SET DEFAULT nextval('public.dedup_history_id_seq'::regclass);
ALTER TABLE ONLY public.dedup_messages ALTER COLUMN id SET DEFAULT nextval('public.dedup_messages_id_seq'::regclass);
INSERT INTO public.analytics_customer_ids VALUES (1, 7, 'A', 11);
INSERT INTO public.analytics_customer_ids VALUES (2, 4, 'A', 11);
INSERT INTO public.analytics_customer_ids VALUES (3, 7, 'A', 11);
INSERT INTO public.analytics_order_items VALUES ('A', '1', '{"product": "hotel"}');
INSERT INTO public.analytics_order_persons VALUES ('A', 'P1', 'orderer', 7);
INSERT INTO public.analytics_order_persons VALUES ('A', 'P2', 'passenger', 4);
INSERT INTO public.analytics_order_persons VALUES ('A', 'P3', 'passenger', NULL);
INSERT INTO public.analytics_order_persons VALUES ('B', 'P1', 'orderer', 7);
INSERT INTO public.analytics_order_persons VALUES ('C', 'P1', 'passenger', 5);
INSERT INTO public.analytics_order_persons VALUES ('C', 'P2', 'passenger', 8);
INSERT INTO public.analytics_order_persons VALUES ('D', 'P1', 'passenger', 5);
INSERT INTO public.analytics_order_persons VALUES ('E', 'P1', 'passenger', NULL);
INSERT INTO public.analytics_order_persons VALUES ('M', 'P1', 'passenger', 10);
INSERT INTO public.analytics_order_persons VALUES ('shop:K', 'P1', 'passenger', 9);
INSERT INTO public.analytics_order_persons VALUES ('shop:L', 'P1', 'passenger', 9);
INSERT INTO public.analytics_orders VALUES ('A', 7, '2025-04-30 00:00:00+00', 8420.10, 'PLN', '{"destination": "Kreta"}', 11, NULL);
INSERT INTO public.analytics_orders VALUES ('B', 7, NULL, NULL, NULL, '{}', 11, NULL);
INSERT INTO public.analytics_orders VALUES ('C', 5, NULL, NULL, NULL, '{}', 11, NULL);
INSERT INTO public.analytics_orders VALUES ('D', 5, NULL, NULL, NULL, '{}', 11, NULL);
INSERT INTO public.analytics_orders VALUES ('E', NULL, NULL, NULL, NULL, '{}', 11, NULL);
INSERT INTO public.analytics_orders VALUES ('M', 10, NULL, NULL, NULL, '{}', 11, NULL);
INSERT INTO public.analytics_orders VALUES ('shop:K', 9, NULL, NULL, NULL, '{}', 11, 'shop');
INSERT INTO public.analytics_orders VALUES ('shop:L', 9, NULL, NULL, NULL, '{}', 11, 'shop');
INSERT INTO public.analytics_sync_state VALUES (1, '25f770520fcf44adaebc6680e86f9626', '881a11e21bcf40bc90bd223c366c7dd8', 11, 10);
INSERT INTO public.analytics_sync_versions VALUES ('A', 11);
INSERT INTO public.analytics_sync_versions VALUES ('B', 11);
INSERT INTO public.analytics_sync_versions VALUES ('C', 11);
INSERT INTO public.analytics_sync_versions VALUES ('D', 11);
INSERT INTO public.analytics_sync_versions VALUES ('E', 11);
INSERT INTO public.analytics_sync_versions VALUES ('F', 11);
INSERT INTO public.analytics_sync_versions VALUES ('M', 11);
INSERT INTO public.analytics_sync_versions VALUES ('shop:K', 11);
INSERT INTO public.analytics_sync_versions VALUES ('shop:L', 11);
INSERT INTO public.dedup_access_log VALUES (1, '2026-01-01 00:00:28+00', 'desk', 'erase', 'customer 6');
INSERT INTO public.dedup_customers VALUES (5, 0, '[2,"Ewa","Gajewicz","F","1979-04-16",null,null,null,[],["+48602118340","+48603550271"],["L-1"],["ewa gajewicz"],[["C","P1"],["D","P1"]],[],[]]');
INSERT INTO public.dedup_customers VALUES (7, 40, '[2,"Jan","Kovalsky","M","1990-05-15",null,null,null,["jan@example.com"],["+48601240118"],[],["jan kovalsky","jan kowalski"],[["A","P1"],["B","P1"]],[[["A","P1"],["B","P1"],"one_discrepancy"]],[]]');
INSERT INTO public.dedup_customers VALUES (4, 0, '[2,"Łucja","Żółtowska","F","1981-02-14","ul. Polna 4",null,"Radom",[],[],[],["lucja zoltowska"],[["A","P2"]],[],[]]');
INSERT INTO public.dedup_customers VALUES (8, 0, '[2,"Łucja","Żółtowska","F","1981-02-14","ul. Polna 4",null,"Radom",[],[],[],["lucja zoltowska"],[["C","P2"]],[],[]]');
INSERT INTO public.dedup_customers VALUES (9, 0, '[2,"Anna","Gruszecka","F","1985-03-16",null,null,null,[],[],[],["anna gruszecka"],[["shop:K","P1"]],[],[]]');
INSERT INTO public.dedup_customers VALUES (10, 0, '[2,"Anna","Gruszecka","F","1985-01-01",null,null,null,[],[],[],["anna gruszecka"],[["M","P1"]],[],[]]');
INSERT INTO public.dedup_customers VALUES (11, 0, '[2,"Piotr","Kowalski","M","1990-05-15",null,null,null,["jan@example.com"],["+48601240118"],[],["piotr kowalski"],[["H","P1"]],[],[]]');
INSERT INTO public.dedup_decisions VALUES (1, 'A', 'P2', 'C', 'P2', 'different', 'desk', '2026-01-01 00:00:27+00', 'cousins', NULL, NULL, NULL, '');
INSERT INTO public.dedup_decisions VALUES (2, 'shop:K', 'P1', 'shop:L', 'P1', 'attach', 'desk', '2026-01-01 00:00:30+00', '', NULL, NULL, NULL, '');
INSERT INTO public.dedup_erasures VALUES ('E', 'P1', '2026-01-01 00:00:28+00', 'desk', '21b489b6c475', '[2,"8bb8c09739a37574a73e939aa09609ee",["03153b9ebef7","06f793b3ec73","21624443aa39","36dc08819b11","82523817b416","adf93e7e768b","b20a6a49b06b","c82600e21726","e13a3d9f4dde","fd5b4ba8c122"],[],false,[["E","P1"]],[]]');
INSERT INTO public.dedup_feed VALUES (1, 225797183, '2026-01-01 00:00:10+00', 'created', 1, NULL);
INSERT INTO public.dedup_feed VALUES (2, 225797183, '2026-01-01 00:00:10+00', 'created', 2, NULL);
INSERT INTO public.dedup_feed VALUES (3, 1036346254, '2026-01-01 00:00:22+00', 'created', 3, NULL);
INSERT INTO public.dedup_feed VALUES (4, 1036346254, '2026-01-01 00:00:22+00', 'merged', 1, '[3]');
INSERT INTO public.dedup_feed VALUES (5, 2746292637, '2026-01-01 00:00:23+00', 'created', 4, NULL);
INSERT INTO public.dedup_feed VALUES (6, 2746292637, '2026-01-01 00:00:23+00', 'created', 5, NULL);
INSERT INTO public.dedup_feed VALUES (7, 2746292637, '2026-01-01 00:00:23+00', 'created', 6, NULL);
INSERT INTO public.dedup_feed VALUES (8, 2746292637, '2026-01-01 00:00:23+00', 'merged', 2, '[4]');
INSERT INTO public.dedup_feed VALUES (9, 2022440523, '2026-01-01 00:00:24+00', 'changed', 5, NULL);
INSERT INTO public.dedup_feed VALUES (10, 2465132438, '2026-01-01 00:00:25+00', 'changed', 5, NULL);
INSERT INTO public.dedup_feed VALUES (11, 139121106, '2026-01-01 00:00:26+00', 'created', 7, NULL);
INSERT INTO public.dedup_feed VALUES (12, 139121106, '2026-01-01 00:00:26+00', 'merged', 3, '[7]');
INSERT INTO public.dedup_feed VALUES (13, 26139168, '2026-01-01 00:00:26+00', 'changed', 7, NULL);
INSERT INTO public.dedup_feed VALUES (14, 2339385285, '2026-01-01 00:00:27+00', 'split', 4, '[8]');
INSERT INTO public.dedup_feed VALUES (15, 2339385285, '2026-01-01 00:00:27+00', 'created', 8, NULL);
INSERT INTO public.dedup_feed VALUES (16, 3990320592, '2026-01-01 00:00:28+00', 'erased', 6, NULL);
INSERT INTO public.dedup_feed VALUES (17, 307007975, '2026-01-01 00:00:29+00', 'created', 9, NULL);
INSERT INTO public.dedup_feed VALUES (18, 1454906803, '2026-01-01 00:00:31+00', 'created', 10, NULL);
INSERT INTO public.dedup_feed VALUES (19, 261574062, '2026-01-01 00:00:41+00', 'created', 11, NULL);
INSERT INTO public.dedup_history VALUES (1, '2026-01-01 00:00:22+00', 'merged', 3, '[2,[1],[["B","P1"]],["one_discrepancy"]]');
INSERT INTO public.dedup_history VALUES (2, '2026-01-01 00:00:23+00', 'merged', 4, '[2,[2],[["C","P2"]],["same_key_fields"]]');
INSERT INTO public.dedup_history VALUES (3, '2026-01-01 00:00:23+00', 'merged', 5, '[2,[],[["C","P1"],["D","P1"]],["same_key_fields"]]');
INSERT INTO public.dedup_history VALUES (4, '2026-01-01 00:00:26+00', 'merged', 7, '[2,[3],[["F","P1"]],["same_key_fields"]]');
INSERT INTO public.dedup_history VALUES (5, '2026-01-01 00:00:26+00', 'detached', 7, '[2,[],[["F","P1"]],["left_order"]]');
INSERT INTO public.dedup_history VALUES (6, '2026-01-01 00:00:27+00', 'split', 4, '[2,[8],[["C","P2"]],["operator_different"]]');
INSERT INTO public.dedup_history VALUES (7, '2026-01-01 00:00:27+00', 'split_off', 8, '[2,[4],[["C","P2"]],["operator_different"]]');
INSERT INTO public.dedup_history VALUES (8, '2026-01-01 00:00:28+00', 'deleted', 6, '[2,[],[["E","P1"]],["erased"]]');
INSERT INTO public.dedup_links VALUES ('D', 'P1', 'passenger', 5, 'ewa|gajewicz|F|1979-04-16', '[2,["Ewa","Gajewicz","K","1979-04-16","passenger",null,null,null,null,null,"L-1",null],[],"L-1",[],"2026-01-01T00:00:23Z","2026-01-01T00:00:23Z",[],[],null,0]');
INSERT INTO public.dedup_links VALUES ('A', 'P2', 'passenger', 4, 'lucja|zoltowska|F|1981-02-14', '[2,["Łucja","Żółtowska","K","1981-02-14","passenger",null,null,"ul. Polna 4",null,"Radom",null,null],["a:polna 4, radom"],null,[937300386],"2025-05-01T00:00:00Z","2025-05-01T00:00:00Z",[],[],"2025-04-30",8]');
INSERT INTO public.dedup_links VALUES ('C', 'P1', 'passenger', 5, 'ewa|gajewicz|F|1979-04-16', '[2,["Ewa","Gajewicz","K","1979-04-16","passenger",null,"603550271",null,null,null,"L-1",null],["p:+48603550271"],"L-1",[936431816,937300386],"2026-01-01T00:00:23Z","2026-01-01T00:00:25Z",["p:+48602118340"],[],null,0]');
INSERT INTO public.dedup_links VALUES ('A', 'P1', 'orderer', 7, 'jan|kowalski|M|1990-05-15', '[2,["Jan","Kowalski","M","1990-05-15","orderer","jan@example.com","601240118",null,null,null,null,null],["e:jan@example.com","p:+48601240118"],null,[937300386],"2025-05-01T00:00:00Z","2025-05-01T00:00:00Z",[],[],"2025-04-30",0]');
INSERT INTO public.dedup_links VALUES ('B', 'P1', 'orderer', 7, 'jan|kovalsky|M|1990-05-15', '[2,["Jan","Kovalsky","M","1990-05-15","orderer",null,null,null,null,null,null,null],[],null,[],"2026-01-01T00:00:22Z","2026-01-01T00:00:22Z",[],[],null,0]');
INSERT INTO public.dedup_links VALUES ('C', 'P2', 'passenger', 8, 'lucja|zoltowska|F|1981-02-14', '[2,["Łucja","Żółtowska","K","1981-02-14","passenger",null,null,"ul. Polna 4",null,"Radom",null,null],["a:polna 4, radom"],null,[936431816,937300386],"2026-01-01T00:00:23Z","2026-01-01T00:00:23Z",[],[],null,0]');
INSERT INTO public.dedup_links VALUES ('shop:K', 'P1', 'passenger', 9, 'anna|gruszecka|F|1985-03-16', '[2,["Anna","Gruszecka","K","1985-03-16","passenger",null,null,null,null,null,null,{"pesel":"#878ba39a0e2877bac4e950c86d2ccd44|1985-03-16|F"}],[],null,[],"2026-01-01T00:00:29Z","2026-01-01T00:00:29Z",[],["x:pesel:878ba39a0e2877bac4e950c86d2ccd44"],null,0]');
INSERT INTO public.dedup_links VALUES ('M', 'P1', 'passenger', 10, 'anna|gruszecka|F|1985-01-01', '[2,["Anna","Gruszecka","K","1985-01-01","passenger",null,null,null,null,null,null,null],[],null,[],"2026-01-01T00:00:31Z","2026-01-01T00:00:31Z",[],[],null,0]');
INSERT INTO public.dedup_links VALUES ('H', 'P1', 'orderer', 11, 'piotr|kowalski|M|1990-05-15', '[2,["Piotr","Kowalski","M","1990-05-15","orderer","jan@example.com","601240118",null,null,null,null,null],["e:jan@example.com","p:+48601240118"],null,[],"2026-01-01T00:00:41Z","2026-01-01T00:00:41Z",[],[],null,0]');
INSERT INTO public.dedup_match_keys VALUES (1428299372184289803, 'lucja|zoltowska|F|1981-02-14');
INSERT INTO public.dedup_match_keys VALUES (8371182792842405875, 'lucja|zoltowska|F|1981-02-14');
INSERT INTO public.dedup_match_keys VALUES (6678775193030398441, 'lucja|zoltowska|F|1981-02-14');
INSERT INTO public.dedup_match_keys VALUES (4922343336241507254, 'lucja|zoltowska|F|1981-02-14');
INSERT INTO public.dedup_match_keys VALUES (274036767226524395, 'lucja|zoltowska|F|1981-02-14');
INSERT INTO public.dedup_match_keys VALUES (6765150328186942153, 'jan|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (4373522783015038970, 'jan|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (2712700128880246283, 'jan|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (2686530078444694410, 'jan|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (6019530307209320890, 'jan|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (7246330925245432975, 'jan|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (6765150328186942153, 'jan|kovalsky|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (1108225126085464367, 'jan|kovalsky|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (7246330925245432975, 'jan|kovalsky|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (5261361477293817576, 'ewa|gajewicz|F|1979-04-16');
INSERT INTO public.dedup_match_keys VALUES (5393433334226065998, 'ewa|gajewicz|F|1979-04-16');
INSERT INTO public.dedup_match_keys VALUES (3190333005096156565, 'ewa|gajewicz|F|1979-04-16');
INSERT INTO public.dedup_match_keys VALUES (9185831899162650656, 'ewa|gajewicz|F|1979-04-16');
INSERT INTO public.dedup_match_keys VALUES (7150435717225635808, 'ewa|gajewicz|F|1979-04-16');
INSERT INTO public.dedup_match_keys VALUES (8741387900092493980, 'lucja|zoltowska|F|1981-02-14');
INSERT INTO public.dedup_match_keys VALUES (4052385806539936794, 'ewa|gajewicz|F|1979-04-16');
INSERT INTO public.dedup_match_keys VALUES (8225063315262931593, 'anna|gruszecka|F|1985-03-16');
INSERT INTO public.dedup_match_keys VALUES (7140742115951146514, 'anna|gruszecka|F|1985-03-16');
INSERT INTO public.dedup_match_keys VALUES (1288195929036811828, 'anna|gruszecka|F|1985-03-16');
INSERT INTO public.dedup_match_keys VALUES (8524446431137431720, 'anna|gruszecka|F|1985-03-16');
INSERT INTO public.dedup_match_keys VALUES (4292796644862866610, 'anna|gruszecka|F|1985-01-01');
INSERT INTO public.dedup_match_keys VALUES (7140742115951146514, 'anna|gruszecka|F|1985-01-01');
INSERT INTO public.dedup_match_keys VALUES (7939892592451044777, 'anna|gruszecka|F|1985-01-01');
INSERT INTO public.dedup_match_keys VALUES (5732332759086871269, 'piotr|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (2712700128880246283, 'piotr|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (7361212829539619785, 'piotr|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (2686530078444694410, 'piotr|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (7246330925245432975, 'piotr|kowalski|M|1990-05-15');
INSERT INTO public.dedup_match_keys VALUES (8390469271506644473, 'piotr|kowalski|M|1990-05-15');
INSERT INTO public.dedup_messages VALUES (10, 'G', 'inbox', 'dead', false, '2026-01-01 00:00:26+00', 1, 6810318664311737377, NULL, 'The status is none of sold, cancelled, in_progress. Correct it.', NULL, '{"text":"The status is none of sold, cancelled, in_progress. Correct it.","code":"bad_status","arguments":{"statuses":"sold, cancelled, in_progress"}}', NULL, '2026-01-01 00:00:26+00');
INSERT INTO public.dedup_messages VALUES (21, 'H', 'outbox', 'waiting', false, '2026-01-01 00:00:41+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.dedup_messages VALUES (22, 'I', 'inbox', 'waiting', false, '2026-01-01 00:00:42+00', 0, 5610992408518282392, NULL, NULL, '{"id":"I","people":[{"id":"P1","first_name":"Ewa","last_name":"Gajewicz","gender":"K","birth_date":"1979-04-16","role":"passenger","email":null,"phone":null,"street":null,"postal_code":null,"city":null,"lde_id":"L-1","identifiers":null}],"status":"sold","modified_at":null,"ordered_at":null,"total_amount":"10.50","currency":null,"details":{},"items":[]}', NULL, NULL, NULL);
INSERT INTO public.dedup_open_cases VALUES ('desk', 'M', 'P1', '2026-01-01 00:10:33+00');
INSERT INTO public.dedup_orders VALUES ('A', 'sold', '2025-05-01T00:00:00+00:00', 6545761429787773174, 1, true, false, '[2,"P1","2025-04-30T00:00:00Z","8420.10","PLN",{"destination":"Kreta"},[["1",{"product":"hotel"}]]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('B', 'sold', NULL, 3374796631540677511, 2, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('D', 'sold', NULL, 1699451617112800987, 3, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('C', 'sold', NULL, 5547342448714965823, 5, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('F', 'cancelled', NULL, 0, 6, false, false, NULL, NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('E', 'sold', NULL, 0, 3, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('shop:K', 'sold', NULL, 4234946536431527020, 9, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('shop:L', 'sold', NULL, 5532717074210055081, 9, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('M', 'sold', NULL, 8742520166240038938, 11, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_orders VALUES ('H', 'sold', NULL, 2741339459842204876, 12, false, false, '[2,"P1",null,null,null,{},[]]', NULL, NULL);
INSERT INTO public.dedup_retired_ids VALUES (1, 'A', 'P1');
INSERT INTO public.dedup_retired_ids VALUES (2, 'A', 'P2');
INSERT INTO public.dedup_retired_ids VALUES (3, 'A', 'P1');
INSERT INTO public.dedup_schema_version VALUES ('0002');
INSERT INTO public.dedup_search_terms VALUES ('b:1981-02-14', 'cA P2');
INSERT INTO public.dedup_search_terms VALUES ('n:lucja', 'cA P2');
INSERT INTO public.dedup_search_terms VALUES ('n:jan', 'cA P1');
INSERT INTO public.dedup_search_terms VALUES ('n:kowalski', 'cA P1');
INSERT INTO public.dedup_search_terms VALUES ('n:tba', 'sA P3');
INSERT INTO public.dedup_search_terms VALUES ('t:radom', 'cA P2');
INSERT INTO public.dedup_search_terms VALUES ('b:1990-05-15', 'cA P1');
INSERT INTO public.dedup_search_terms VALUES ('p:48601240118', 'cA P1');
INSERT INTO public.dedup_search_terms VALUES ('e:jan@example.com', 'cA P1');
INSERT INTO public.dedup_search_terms VALUES ('n:zoltowska', 'cA P2');
INSERT INTO public.dedup_search_terms VALUES ('r:missing first name, last name, gender, birth date', 'sA P3');
INSERT INTO public.dedup_search_terms VALUES ('k:zoltofski', 'zoltowska');
INSERT INTO public.dedup_search_terms VALUES ('k:zoltowska', 'zoltowska');
INSERT INTO public.dedup_search_terms VALUES ('k:zoltowski', 'zoltowska');
INSERT INTO public.dedup_search_terms VALUES ('k:tba', 'tba');
INSERT INTO public.dedup_search_terms VALUES ('k:kowalski', 'kowalski');
INSERT INTO public.dedup_search_terms VALUES ('k:jan', 'jan');
INSERT INTO public.dedup_search_terms VALUES ('k:ian', 'jan');
INSERT INTO public.dedup_search_terms VALUES ('k:lucja', 'lucja');
INSERT INTO public.dedup_search_terms VALUES ('k:lucia', 'lucja');
INSERT INTO public.dedup_search_terms VALUES ('n:kovalsky', 'cA P1');
INSERT INTO public.dedup_search_terms VALUES ('k:kovalsky', 'kovalsky');
INSERT INTO public.dedup_search_terms VALUES ('k:kowalski', 'kovalsky');
INSERT INTO public.dedup_search_terms VALUES ('n:ewa', 'cC P1');
INSERT INTO public.dedup_search_terms VALUES ('n:gajewicz', 'cC P1');
INSERT INTO public.dedup_search_terms VALUES ('l:l-1', 'cC P1');
INSERT INTO public.dedup_search_terms VALUES ('b:1979-04-16', 'cC P1');
INSERT INTO public.dedup_search_terms VALUES ('k:ewa', 'ewa');
INSERT INTO public.dedup_search_terms VALUES ('k:gajewicz', 'gajewicz');
INSERT INTO public.dedup_search_terms VALUES ('k:gaewiC', 'gajewicz');
INSERT INTO public.dedup_search_terms VALUES ('k:gaiewiC', 'gajewicz');
INSERT INTO public.dedup_search_terms VALUES ('p:48602118340', 'cC P1');
INSERT INTO public.dedup_search_terms VALUES ('p:48603550271', 'cC P1');
INSERT INTO public.dedup_search_terms VALUES ('n:zoltowska', 'cC P2');
INSERT INTO public.dedup_search_terms VALUES ('n:lucja', 'cC P2');
INSERT INTO public.dedup_search_terms VALUES ('t:radom', 'cC P2');
INSERT INTO public.dedup_search_terms VALUES ('b:1981-02-14', 'cC P2');
INSERT INTO public.dedup_search_terms VALUES ('r:missing gender, birth date', 'sshop:L P1');
INSERT INTO public.dedup_search_terms VALUES ('b:1985-03-16', 'cshop:K P1');
INSERT INTO public.dedup_search_terms VALUES ('n:gruszecka', 'cshop:K P1');
INSERT INTO public.dedup_search_terms VALUES ('n:gruszecka', 'sshop:L P1');
INSERT INTO public.dedup_search_terms VALUES ('n:a', 'sshop:L P1');
INSERT INTO public.dedup_search_terms VALUES ('n:anna', 'cshop:K P1');
INSERT INTO public.dedup_search_terms VALUES ('k:a', 'a');
INSERT INTO public.dedup_search_terms VALUES ('k:ana', 'anna');
INSERT INTO public.dedup_search_terms VALUES ('k:anna', 'anna');
INSERT INTO public.dedup_search_terms VALUES ('k:gruSecki', 'gruszecka');
INSERT INTO public.dedup_search_terms VALUES ('k:gruszecki', 'gruszecka');
INSERT INTO public.dedup_search_terms VALUES ('k:gruSeki', 'gruszecka');
INSERT INTO public.dedup_search_terms VALUES ('k:gruSeka', 'gruszecka');
INSERT INTO public.dedup_search_terms VALUES ('k:gruszecka', 'gruszecka');
INSERT INTO public.dedup_search_terms VALUES ('n:gruszecka', 'cM P1');
INSERT INTO public.dedup_search_terms VALUES ('b:1985-01-01', 'cM P1');
INSERT INTO public.dedup_search_terms VALUES ('n:anna', 'cM P1');
INSERT INTO public.dedup_search_terms VALUES ('b:1990-05-15', 'cH P1');
INSERT INTO public.dedup_search_terms VALUES ('p:48601240118', 'cH P1');
INSERT INTO public.dedup_search_terms VALUES ('n:piotr', 'cH P1');
INSERT INTO public.dedup_search_terms VALUES ('n:kowalski', 'cH P1');
INSERT INTO public.dedup_search_terms VALUES ('e:jan@example.com', 'cH P1');
INSERT INTO public.dedup_search_terms VALUES ('k:piotr', 'piotr');
INSERT INTO public.dedup_skipped VALUES ('A', 'P3', 'missing first name, last name, gender, birth date', '[2,["TBA","TBA",null,null,"passenger",null,null,null,null,null,null,null]]', NULL);
INSERT INTO public.dedup_skipped VALUES ('E', 'P1', 'erased', '[2,[null,null,null,null,"passenger",null,null,null,null,null,null,null]]', NULL);
INSERT INTO public.dedup_skipped VALUES ('shop:L', 'P1', 'missing gender, birth date', '[2,["A.","Gruszecka",null,null,"passenger",null,null,null,null,null,null,null]]', 9);
INSERT INTO public.dedup_state VALUES ('store_id', '"25f770520fcf44adaebc6680e86f9626"');
INSERT INTO public.dedup_state VALUES ('capped_blocks', '0');
INSERT INTO public.dedup_state VALUES ('cleaned_orders', '0');
INSERT INTO public.dedup_state VALUES ('sink_id', '"881a11e21bcf40bc90bd223c366c7dd8"');
INSERT INTO public.dedup_state VALUES ('rules', '"2-4090536f011c"');
INSERT INTO public.dedup_state VALUES ('jobs', '{"inbox":{"reported_at":"2026-01-01T00:00:05+00:00","valid_seconds":122.0,"worked_at":"2026-01-01T00:00:05+00:00","failing_since":null,"cause":null,"loading_since":null},"source":{"reported_at":"2026-01-01T00:00:16+00:00","valid_seconds":122.0,"worked_at":"2026-01-01T00:00:16+00:00","failing_since":null,"cause":null,"loading_since":null},"analytics":{"reported_at":"2026-01-01T00:00:21+00:00","valid_seconds":122.0,"worked_at":"2026-01-01T00:00:21+00:00","failing_since":null,"cause":null,"loading_since":null}}');
INSERT INTO public.dedup_state VALUES ('sources', '{"":{"cursor":"2025-05-01T00:00:00+00:00","source_checked_to":null,"store_checked_to":null,"emptied_since":null,"emptied_in_round":false,"missing_since":null,"accepted_missing":0},"shop":{"cursor":null,"source_checked_to":null,"store_checked_to":null,"emptied_since":null,"emptied_in_round":false,"missing_since":null,"accepted_missing":0}}');
INSERT INTO public.dedup_state VALUES ('key_check', '"7837675aa0cd377f78f97484397951ce"');
INSERT INTO public.dedup_state VALUES ('last_decision', '2');
INSERT INTO public.dedup_state VALUES ('offered_version', '11');
INSERT INTO public.dedup_state VALUES ('offered_customer_id', '10');
INSERT INTO public.dedup_state VALUES ('last_customer_id', '11');
INSERT INTO public.dedup_state VALUES ('version', '12');
INSERT INTO public.dedup_suggestions VALUES ('M', 'P1', 'shop:K', 'P1', 'maybe_slip', 3);
SELECT pg_catalog.setval('public.dedup_access_log_id_seq', 1, true);
SELECT pg_catalog.setval('public.dedup_feed_id_seq', 19, true);
SELECT pg_catalog.setval('public.dedup_history_id_seq', 8, true);
SELECT pg_catalog.setval('public.dedup_messages_id_seq', 22, true);
ALTER TABLE ONLY public.analytics_customer_ids
    ADD CONSTRAINT analytics_customer_ids_pkey PRIMARY KEY (retired_id);
ALTER TABLE ONLY public.analytics_order_items
    ADD CONSTRAINT analytics_order_items_pkey PRIMARY KEY (order_id, item_id);
ALTER TABLE ONLY public.analytics_order_persons
    ADD CONSTRAINT analytics_order_persons_pkey PRIMARY KEY (order_id, order_person_id);
ALTER TABLE ONLY public.analytics_orders
    ADD CONSTRAINT analytics_orders_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY public.analytics_sync_state
    ADD CONSTRAINT analytics_sync_state_pkey PRIMARY KEY (format);
ALTER TABLE ONLY public.analytics_sync_versions
    ADD CONSTRAINT analytics_sync_versions_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY public.dedup_access_log
    ADD CONSTRAINT dedup_access_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dedup_customers
    ADD CONSTRAINT dedup_customers_pkey PRIMARY KEY (customer_id);
ALTER TABLE ONLY public.dedup_decisions
    ADD CONSTRAINT dedup_decisions_pkey PRIMARY KEY (number, a_order_id, a_person_id, b_order_id, b_person_id);
ALTER TABLE ONLY public.dedup_erasures
    ADD CONSTRAINT dedup_erasures_pkey PRIMARY KEY (order_id, order_person_id, id);
ALTER TABLE ONLY public.dedup_feed
    ADD CONSTRAINT dedup_feed_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dedup_history
    ADD CONSTRAINT dedup_history_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dedup_links
    ADD CONSTRAINT dedup_links_pkey PRIMARY KEY (order_id, order_person_id);
ALTER TABLE ONLY public.dedup_messages
    ADD CONSTRAINT dedup_messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dedup_open_cases
    ADD CONSTRAINT dedup_open_cases_pkey PRIMARY KEY (operator);
ALTER TABLE ONLY public.dedup_orders
    ADD CONSTRAINT dedup_orders_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY public.dedup_retired_ids
    ADD CONSTRAINT dedup_retired_ids_pkey PRIMARY KEY (retired_id);
ALTER TABLE ONLY public.dedup_schema_version
    ADD CONSTRAINT dedup_schema_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.dedup_skipped
    ADD CONSTRAINT dedup_skipped_pkey PRIMARY KEY (order_id, order_person_id);
ALTER TABLE ONLY public.dedup_state
    ADD CONSTRAINT dedup_state_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.dedup_suggestions
    ADD CONSTRAINT dedup_suggestions_pkey PRIMARY KEY (a_order_id, a_person_id, b_order_id, b_person_id);
ALTER TABLE ONLY public.dedup_watched_keys
    ADD CONSTRAINT dedup_watched_keys_pkey PRIMARY KEY (order_id, key_hash);
CREATE INDEX analytics_customer_ids_by_order ON public.analytics_customer_ids USING btree (order_id);
CREATE INDEX dedup_customers_to_review ON public.dedup_customers USING btree (doubt, customer_id) WHERE (doubt > 0);
CREATE INDEX dedup_decisions_by_a ON public.dedup_decisions USING btree (a_order_id);
CREATE INDEX dedup_decisions_by_b ON public.dedup_decisions USING btree (b_order_id);
CREATE INDEX dedup_history_by_customer ON public.dedup_history USING btree (customer_id);
CREATE INDEX dedup_links_by_identity ON public.dedup_links USING btree (identity);
CREATE INDEX dedup_match_keys_by_hash ON public.dedup_match_keys USING btree (key_hash);
CREATE INDEX dedup_messages_by_order ON public.dedup_messages USING btree (order_id);
CREATE INDEX dedup_messages_in_turn ON public.dedup_messages USING btree (queue, state, id);
CREATE INDEX dedup_orders_in_any_case ON public.dedup_orders USING btree (lower(order_id));
CREATE INDEX dedup_orders_vanished ON public.dedup_orders USING btree (order_id) WHERE vanished;
CREATE INDEX dedup_retired_ids_by_order ON public.dedup_retired_ids USING btree (order_id);
CREATE UNIQUE INDEX dedup_search_terms_by_term ON public.dedup_search_terms USING btree (term, holder);
CREATE INDEX dedup_skipped_by_customer ON public.dedup_skipped USING btree (customer_id) WHERE (customer_id IS NOT NULL);
CREATE INDEX dedup_watched_keys_by_hash ON public.dedup_watched_keys USING btree (key_hash);
