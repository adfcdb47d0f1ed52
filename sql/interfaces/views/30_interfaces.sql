create or replace view interfaces as
select interface_id, entry_id, chain_a, chain_b, operator, contact_count, null::double as area, null::double as p_biological
from interface_contacts;

comment on view interfaces is 'One row per distinct interface.';
comment on column interfaces.interface_id is 'The entry id and a number, as 4hhb-i1.';
comment on column interfaces.entry_id is 'The entry.';
comment on column interfaces.chain_a is 'The first chain, where it was deposited.';
comment on column interfaces.chain_b is 'The second chain, moved by the operator.';
comment on column interfaces.operator is 'The 3 × 4 matrix, by rows, that moves the second chain.';
comment on column interfaces.contact_count is 'Residue pairs whose Cβ atoms are under 12 Å apart.';
comment on column interfaces.area is 'Half of the surface that it buries, in Å².';
comment on column interfaces.p_biological is 'The probability that it is biological.';
