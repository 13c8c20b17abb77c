-- The offer holds in every zone of :scope, or in one.
CASE {zone_bits} WHEN 0 THEN FALSE WHEN :scope THEN TRUE ELSE NOT :every END
