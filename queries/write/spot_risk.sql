-- Sets one interruption band.
INSERT OR REPLACE INTO spot_risk VALUES (:region, :os, :type, :band, :max_percent, :saving_percent)
