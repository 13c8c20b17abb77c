-- Sets the zones that offer :type. Publishing drops the rows that are left with none.
INSERT OR REPLACE INTO offering VALUES (:region, :type, :zone_bits)
