create or replace macro qs_clusters_of(t, entry_ids) as table
with recursive cuts as (
    select assembly_b as assembly_id, count(*) filter (qs_score < t) over (partition by cluster_id order by position) as piece
    from linkage
    where cluster_id in (select cluster_id from linkage where qs_score < t)
),
members as materialized (
    select assembly_id, cluster_id, chain_count, row_number() over (order by assembly_id)::integer as number,
        coalesce(piece, 0)::integer as piece
    from (from assemblies where cluster_id is not null and entry_id in (select unnest(entry_ids::varchar[])))
    left join cuts using (assembly_id)
),
divided as materialized (
    from members where chain_count > 1 qualify min(piece) over (partition by cluster_id) < max(piece) over (partition by cluster_id)
),
-- A piece of the stored tree stands as it is, unless one of its members scores t with a member of another.
bridges as (
    select distinct one.cluster_id, one.piece as piece_a, other.piece as piece_b
    from qs_scores
    join divided as one on one.assembly_id = assembly_a
    join divided as other on other.assembly_id = assembly_b
    where qs_global >= t and one.piece <> other.piece
),
redone as materialized (
    from divided semi join (select cluster_id, unnest([piece_a, piece_b]) as piece from bridges) using (cluster_id, piece)
),
alike as (
    select one.number as a, other.number as b, qs_global
    from qs_scores
    join redone as one on one.assembly_id = assembly_a
    join redone as other on other.assembly_id = assembly_b
    where qs_global >= t
),
-- Complete linkage, in rounds: all groups that are each other's nearest merge at once. A row with a = b is a group and
-- its leaves. Any other joins two groups whose every pair scores t, and has the lowest of those scores.
rounds (a, b, score, leaves) as (
    select a, b, score, leaves
    from (
        select number as a, number as b, null::double as score, [number] as leaves from redone
        union all
        select unnest([a, b]), unnest([b, a]), qs_global, null from alike
    )
    union all
    (
        with nearest as (
            select a, arg_max(b, round(score * 1e6)::bigint * 2147483648 - xor(a, b)) as b from rounds where a <> b group by a
        ),
        merged as (
            select
                one.a,
                case when other.b = one.a then least(one.a, one.b) else one.a end as successor,
                case when other.b = one.a then 2 else 1 end as parts
            from nearest as one
            join nearest as other on other.a = one.b
        )
        select one.successor, other.successor, min(score), flatten(list(leaves) filter (leaves is not null))
        from rounds
        join merged as one on one.a = rounds.a
        join merged as other on other.a = rounds.b
        group by one.successor, other.successor
        having one.successor = other.successor or count(*) = min(one.parts * other.parts)
    )
),
leaders as (
    select number, min(a) as leader from (select unnest(leaves) as number, a from rounds where a = b) group by number
),
sized as (
    select
        *,
        count(*) over alike as size,
        min(assembly_id) over alike as first_id
    from members
    left join leaders using (number)
    window alike as (partition by cluster_id, chain_count = 1, coalesce(leader, -piece))
)
select
    assembly_id,
    cluster_id,
    case
        when chain_count = 1 then 0
        else dense_rank() over (partition by cluster_id order by chain_count = 1, size desc, first_id)::integer
    end as qs_cluster,
    size::integer as qs_cluster_size
from sized;

comment on macro table qs_clusters_of is 'The same as qs_clusters(t), with the linkage redone among the assemblies of a list of entries.';
