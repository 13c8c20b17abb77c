-- The interruption band of :type, and the on-demand price that its spot price is held against.
SELECT k.band, k.max_percent, k.saving_percent, p.amount AS on_demand, p.as_of AS on_demand_as_of
FROM (SELECT 1)
LEFT JOIN spot_risk AS k ON k.region_id = :region AND k.os_id = :os AND k.type_id = :type
LEFT JOIN ({prices}) AS p ON p.purchase_id = :purchase AND p.type_id = :type AND p.currency = :currency
