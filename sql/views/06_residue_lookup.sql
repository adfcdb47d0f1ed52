-- The views of interfaces look their residues up in each chain's lists. Joining the view residues would unpack every chain.
create or replace macro build.residue_place(positions, wanted) as
case
    when positions[wanted::integer - positions[1] + 1] = wanted then wanted::integer - positions[1] + 1
    else list_position(positions, wanted)
end;

comment on macro build.residue_place is 'Where a position stands in a chain''s list of them, from 1.';

-- An unknown residue counts as alanine, and any other base as adenine.
create or replace macro build.reference_area(amino_acid, nucleotide) as
case
    when nucleotide is null then [
        108.76, 238.17, 145.01, 142.76, 132.20, 178.83, 174.18, 81.09, 182.97, 175.73,
        179.56, 204.98, 193.10, 199.88, 137.21, 118.34, 140.60, 249.19, 214.19, 151.97
    ][greatest(instr('ARNDCQEGHILKMFPSTWYV', upper(amino_acid)), 1)]
    else [321, 291, 331, 310, 287][greatest(instr('ACGTU', nucleotide), 1)]
end::double;

comment on macro build.reference_area is 'As the column of residue_areas.';

create or replace macro build.chain_lists() as table
select
    entry_id, chain_index, chain_id, auth_chain_id, sequence, nucleotides, positions, auth_offsets, insertion_codes
from coordinates
join chains using (entry_id, chain_index)
left join sequences using (sequence_id);

comment on macro table build.chain_lists is 'One row per chain with atoms: what names its residues.';
