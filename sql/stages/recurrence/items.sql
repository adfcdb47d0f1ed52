-- One item per pair of families. Leaves the table `to_group` of their interfaces, for the stage's other queries.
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
        measured.input_hash || measured.version as measuring,
        coalesce(crystal_form, contacts.entry_id) as form,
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
    join build.items as measured on stage = 'interfaces' and item = contacts.entry_id
    where area >= 100 and not is_obsolete
)
select * exclude (own_hash), md5(hex(bit_xor(own_hash) over (partition by family_pair)))[:16] as input_hash
from paired;

select
    family_pair as item,
    min(input_hash) || hex(bit_xor(md5_number(interface_id || measuring || form))) as inputs,
    sum(contact_count)::bigint as cost,
    count(*) as interfaces
from to_group
group by family_pair
order by family_pair;
