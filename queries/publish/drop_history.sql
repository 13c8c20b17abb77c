-- For a small file to ship.
DELETE FROM past_price;
