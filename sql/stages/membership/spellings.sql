-- How to write each name that an entry gives a molecule or an organism, as the temporary table `spellings`.
create or replace temporary table spellings as
with given as (
    select name as given, false as is_organism from chain_proteins
    union
    select description, false from chains where sequence_id is not null
    union
    select organism, true from chain_proteins
),
-- What speaks of one experiment is no part of a name, and a chimera's description repeats its protein.
trimmed as (
    select
        given,
        is_organism,
        given
            .regexp_replace('^PROTEIN \((.+)\)$', '\1')
            .regexp_replace(' ?\((ph [\d.]+|(de|carbonmon)?oxy|e\.?c\.? ?\d[^)]*)\)', '', 'gi')
            .regexp_replace(',? (precursor$|residues \d.*|contains:.*)', '', 'gi')
            .regexp_replace('^isoform \S+ of ', '', 'i')
            .regexp_replace(' ?\((\w+ (?:chain|subunit)|(?:chain|subunit) \w+)\)', ' \1', 'i')
            .regexp_replace('\s+', ' ', 'g')
            .trim(' ,;')
            .string_split(',') as parts
    from given
),
tidied as (
    select
        given,
        is_organism,
        if(len(list_distinct([trim(part) for part in parts])) = 1, parts[1], array_to_string(parts, ',')) as name
    from trimmed
),
words as (
    select
        given,
        is_organism,
        name = upper(name) as is_shouted,
        unnest(regexp_extract_all(name, '[[:alnum:]]+|[^[:alnum:]]+')) as word,
        generate_subscripts(regexp_extract_all(name, '[[:alnum:]]+|[^[:alnum:]]+'), 1) as place
    from tidied
),
-- PDB format has capitals only. Other entries show how each word is written: kinase, DNA, GroEL.
usage as (
    select upper(word) as word, is_organism, first(written order by uses desc, written) as written
    from (
        select word, is_organism, if(regexp_full_match(word, '[A-Z][a-z]{3,}'), lower(word), word) as written, count(*) as uses
        from words
        where not is_shouted and regexp_full_match(word, '[[:alnum:]]{2,}')
            and not regexp_full_match(word, '[A-Z]{7,}')
        group by all
    )
    group by upper(word), is_organism
),
plain_words as (
    select unnest(string_split(
        'alpha beta gamma delta kappa chain heavy light large small human mouse virus phage class type cell like acid '
        || 'fatty lipid serum major minor outer toxin coat gene zinc iron heat shock green white hen egg first third '
        || 'actin porin ricin spike core of and the for from in to with non anti',
        ' '
    ))
),
recased as (
    select
        given,
        is_organism,
        bool_or(is_shouted) as is_shouted,
        string_agg(
            case
                when not is_shouted then word
                when lower(word) in (from plain_words) or regexp_full_match(word, '[A-Z]{2,}ASE') then lower(word)
                when written is not null then written
                when regexp_full_match(word, '[A-Z]{6,}') then lower(word)
                when is_organism and place <= 3 and regexp_full_match(word, '[A-Z]{2,}') and word not in ('HIV', 'SARS')
                    then lower(word)
                else word
            end,
            '' order by place
        ) as name
    from words
    left join usage using (word, is_organism)
    group by given, is_organism
),
capitalised as (
    -- Not cAMP, tRNA or p53.
    select * replace (if(regexp_matches(name, '^[a-z]{3,}([^A-Z]|$)'), upper(name[1]) || name[2:], name) as name)
    from recased
)
select
    *,
    -- The name without that of one of its chains: Insulin for Insulin B chain.
    coalesce(
        nullif(
            regexp_replace(
                name,
                '[ ,-]+(([a-z]|alpha|beta|gamma|delta|heavy|light|large|small|ha\d)[ -](chain|subunit)'
                || '|(chain|subunit) (\w|alpha|beta|gamma|delta|vp\d)|ha\d|vp\d|gp\d+|s[12]''?)$'
                || '|^(heavy|light|alpha|beta) chain (of|from) (the )?',
                '',
                'i'
            ),
            ''
        ),
        name
    ) as stem,
    regexp_matches(
        name, '\b(fab|fv|scfv|ig[gamde]?\d?[ab]?|antibody|nanobody|tcr|t.cell receptor)\b|immunoglobulin.*chain', 'i'
    ) as is_immune,
    regexp_matches(name, 'polyprotein|^(putative )?(hypothetical|uncharacteri[sz]ed|unknown) protein$', 'i') as is_vague
from capitalised;
