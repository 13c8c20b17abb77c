-- Where and when :type was last described.
SELECT source, described_at FROM instance_type WHERE id = :type
