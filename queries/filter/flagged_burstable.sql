-- t1 bursts, but has no credits, and EC2 does not flag it.
t.burstable AND t.family <> 't1'
