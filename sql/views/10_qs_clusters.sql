create or replace macro qs_clusters(t) as table
with leaves as (
    select assemblies.cluster_id, assembly_id, chain_count, coalesce(position, 0) as position, qs_score
    from assemblies
    left join linkage on linkage.cluster_id = assemblies.cluster_id and assembly_b = assembly_id
    where assemblies.cluster_id is not null
),
-- Each merge that scores under t starts a new piece of the row of leaves.
pieces as (
    select
        *,
        case
            when chain_count = 1 then -1
            else count(*) filter (qs_score < t) over (partition by cluster_id order by position)
        end as piece
    from leaves
),
sized as (
    select
        *,
        count(*) over members as size,
        min(assembly_id) over members as first_id,
        count(*) filter (piece >= 0 and qs_score is null) over (partition by cluster_id) > 1 as is_unlinked
    from pieces
    window members as (partition by cluster_id, piece)
)
select
    assembly_id,
    cluster_id,
    case
        when piece < 0 then 0
        when is_unlinked then null
        else dense_rank() over (partition by cluster_id order by piece < 0, size desc, first_id)::integer
    end as qs_cluster,
    size::integer as qs_cluster_size
from sized;

comment on macro table qs_clusters is 'One row per assembly that has a sequence cluster: assembly_id, cluster_id, qs_cluster and qs_cluster_size. Every pair in a QS cluster scores t or more. Within a sequence cluster, qs_cluster counts from 1 for the largest, is 0 for the monomers, and is null where a failed build has left the oligomers unscored.';
