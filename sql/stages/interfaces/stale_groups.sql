-- Makes the table `to_group` of the interfaces between families whose interfaces have changed, and forgets their groups.
create or replace temporary table to_group as
with members as (
    select entry_id, chain_index, sequence_id, chain_cluster_id as protein, family_id as family
    from chains
    join sequences using (sequence_id)
    join chain_families using (chain_cluster_id)
),
paired as (
    select
        interface_id,
        contacts.entry_id,
        area,
        contact_count,
        a.sequence_id as sequence_a,
        b.sequence_id as sequence_b,
        a.family as family_a,
        b.family as family_b,
        least(a.protein, b.protein) || ' ' || greatest(a.protein, b.protein) as protein_pair,
        least(a.family, b.family) || ' ' || greatest(a.family, b.family) as family_pair,
        md5_number(concat_ws(' ', interface_id, sha256, protein_pair, family_pair)) as own_hash
    from interface_contacts as contacts
    join interface_features using (interface_id)
    join entries on entries.entry_id = contacts.entry_id
    join members as a on a.entry_id = contacts.entry_id and a.chain_index = chain_index_a
    join members as b on b.entry_id = contacts.entry_id and b.chain_index = chain_index_b
    where area >= 100
)
select * exclude (own_hash), md5(bit_xor(own_hash) over (partition by family_pair)::varchar)[:16] as input_hash
from paired;

-- An entry that was read again has lost its rows, though the hash may be the same.
delete from interface_groups
where input_hash not in (select input_hash from to_group)
    or input_hash in (select input_hash from to_group anti join interface_groups using (interface_id, input_hash));

delete from to_group where input_hash in (select input_hash from interface_groups);
