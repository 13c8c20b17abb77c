-- A catalog that began as an earlier release's baked-in data still has the prices that this release knows
-- to have ended. Each that was last seen before its end goes into history, and gets any successor.
CREATE TEMP TABLE superseded AS
SELECT p.*, ended.valid_to, ended.region_id AS baked_region_id, ended.type_id AS baked_type_id
FROM baked_in.past_price AS ended
CROSS JOIN baked_in.region AS br ON br.id = ended.region_id
CROSS JOIN baked_in.instance_type AS bt ON bt.id = ended.type_id
CROSS JOIN main.region AS r ON r.code = br.code
CROSS JOIN main.instance_type AS t ON t.name = bt.name
CROSS JOIN main.price AS p
    ON (p.region_id, p.os_id, p.purchase_id, p.type_id, p.zone_key) = (r.id, ended.os_id, ended.purchase_id, t.id, 0)
WHERE (p.amount, p.currency) = (ended.amount, ended.currency) AND p.as_of < ended.valid_to;

INSERT INTO main.past_price (region_id, os_id, purchase_id, type_id, zone_key, position,
    amount, currency, as_of, valid_from, valid_to)
SELECT region_id, os_id, purchase_id, type_id, zone_key, (
    SELECT coalesce(max(position) + 1, 0) FROM main.past_price AS h
    WHERE (h.region_id, h.os_id, h.purchase_id, h.type_id, h.zone_key) = (s.region_id, s.os_id, s.purchase_id, s.type_id, 0)
), amount, currency, as_of, valid_from, valid_to
FROM temp.superseded AS s;

DELETE FROM main.price WHERE (region_id, os_id, purchase_id, type_id, zone_key) IN (
    SELECT region_id, os_id, purchase_id, type_id, zone_key FROM temp.superseded);

INSERT INTO main.price (region_id, os_id, purchase_id, type_id, zone_key, amount, currency, as_of, valid_from)
SELECT s.region_id, s.os_id, s.purchase_id, s.type_id, 0, b.amount, b.currency, b.as_of, b.valid_from
FROM temp.superseded AS s CROSS JOIN baked_in.price AS b
    ON (b.region_id, b.os_id, b.purchase_id, b.type_id) = (s.baked_region_id, s.os_id, s.purchase_id, s.baked_type_id);

INSERT OR IGNORE INTO main.source
SELECT kind, s.region_id, b.os_id, origin, b.as_of, row_count, whole, version
FROM temp.superseded AS s JOIN baked_in.source AS b ON b.region_id = s.baked_region_id
WHERE origin = 'corrections.csv';

DROP TABLE temp.superseded;
