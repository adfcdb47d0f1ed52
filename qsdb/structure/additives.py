"""What is in a crystal for the sake of crystallising, freezing or phasing it, by component id."""

_KINDS = {
    "salts": "SO4 PO4 PI 2HP NO3 SCN AZI CO3 BCT NH4 CL BR IOD F NA K LI RB CS SR BA",
    "acids": "ACT ACY FMT CIT FLC TLA TAR MLI MLA MLT SIN OXL CAC",
    "buffers": "TRS MES EPE MPO BTB B3P NHE CXS BCN IMD TAM PIN 144",
    "polyols": "GOL EDO PGO PGR PDO MPD MRD BU1 BU2 BU3 HEZ",
    "polyethers": "PEG PGE PG4 PG0 PG5 PG6 1PE 2PE P6G P33 PE3 PE4 PE5 PE8 7PE 12P 15P XPE P4G ETX",
    "solvents": "DMS DMF EOH MOH IPA TBU DIO ACN CCN URE GAI",
    "reductants": "BME DTT DTU DTV",
    "detergents": "BOG BNG HTG SOG LMT LMU DMU UMQ LDA C8E CPS SDS OLC OLB",
    "heavy atoms": "CD HG PT AU AG PB TL OS IR YB SM GD EU TB HO LU PR Y1 YT3 IUM NCO IRI XE KR",
    "unknown": "UNX UNL",
}
ADDITIVES = frozenset(name for names in _KINDS.values() for name in names.split())
