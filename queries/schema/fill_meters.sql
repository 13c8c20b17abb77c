-- Gives a catalog from before format 3 the baked-in prices of volumes and fees, with their dates and
-- sources, for the regions that it has.
INSERT INTO main.meter SELECT * FROM baked_in.meter;

INSERT INTO main.meter_price
SELECT own.id, meter_id, purchase_id, position, above, amount, p.currency, as_of, valid_from, valid_to
FROM baked_in.meter_price AS p JOIN baked_in.region AS b ON b.id = p.region_id JOIN main.region AS own USING (code);

INSERT OR IGNORE INTO main.source
SELECT kind, own.id, os_id, origin, as_of, row_count, whole, version
FROM baked_in.source AS s JOIN baked_in.region AS b ON b.id = s.region_id JOIN main.region AS own USING (code)
WHERE origin = 'other-prices.csv';
