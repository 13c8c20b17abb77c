-- Sets one pool's current price.
INSERT OR REPLACE INTO price VALUES (:region, :os, :spot, :type, :zone, :amount, :currency, :as_of, :valid_from)
