-- Drops Reserved terms and Savings Plans. Without their sources, no update fetches them unasked.
DELETE FROM price WHERE upfront IS NOT NULL;
DELETE FROM past_price WHERE upfront IS NOT NULL;
DELETE FROM meter_price WHERE purchase_id <> 0;
DELETE FROM source WHERE kind GLOB '*reserved-prices' OR kind GLOB '*savings-plan-prices';
