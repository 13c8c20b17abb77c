-- What :region says of :type's generation.
INSERT OR REPLACE INTO generation_flag VALUES (:type, :region, :is_current)
