-- Drops what belonged to dropped regions.
DELETE FROM zone WHERE region_id NOT IN (SELECT id FROM region);
DELETE FROM offering WHERE region_id NOT IN (SELECT id FROM region);
DELETE FROM price WHERE region_id NOT IN (SELECT id FROM region);
DELETE FROM past_price WHERE region_id NOT IN (SELECT id FROM region);
DELETE FROM host_price WHERE region_id NOT IN (SELECT id FROM region);
DELETE FROM meter_price WHERE region_id NOT IN (SELECT id FROM region);
DELETE FROM spot_risk WHERE region_id NOT IN (SELECT id FROM region);
DELETE FROM credit_price WHERE region_id NOT IN (SELECT id FROM region UNION SELECT 0);
DELETE FROM source WHERE region_id NOT IN (SELECT id FROM region UNION SELECT 0);
DELETE FROM generation_flag WHERE region_id NOT IN (SELECT id FROM region UNION SELECT 0) AND type_id IN (
    SELECT type_id FROM generation_flag WHERE region_id IN (SELECT id FROM region UNION SELECT 0));
