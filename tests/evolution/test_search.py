from qsdb.evolution import search


def test_each_query_gets_its_own_hits_in_whatever_order_threads_write_them(protein, tmp_path, monkeypatch):
    queries = [protein(80, seed) for seed in range(6)]
    owners = [0, 1, 1, 3, 4]
    database = tmp_path / "sequences.fasta"
    database.write_text("".join(f">family{k} copy{n}\n{queries[k]}\n" for n, k in enumerate(owners)))
    run_mmseqs = search.run_mmseqs

    def run_backwards(module, *arguments, cwd):
        run_mmseqs(module, *arguments, cwd=cwd)
        if module == "convertalis":
            hits = cwd / "hits.tsv"
            hits.write_text("".join(sorted(hits.read_text().splitlines(keepends=True), reverse=True)))

    monkeypatch.setattr(search, "run_mmseqs", run_backwards)
    alignments = list(search.batch_search(queries, search.Settings(database, rounds=1, threads=2)))
    assert [alignment.query for alignment in alignments] == queries
    assert [[header.split()[0] for header in alignment.headers[1:]] for alignment in alignments] == [
        [f"family{k}"] * owners.count(k) for k in range(6)
    ]
