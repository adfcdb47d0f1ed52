-- Each interface's evolutionary signals are stored once, and each has either its values or a reason.
select interface_id from interface_evolution anti join interface_contacts using (interface_id)
union all
select interface_id from interface_evolution group by interface_id having count(*) > 1
union all
select interface_id
from interface_evolution
where (fingerprint_min is null) = (fingerprint_reason is null)
    or (covarying_01 is null) = (covariation_reason is null);
