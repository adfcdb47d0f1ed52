from qsdb.cli import main

main()
