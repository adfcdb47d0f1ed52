"""The stages of a build, each in a module or a folder. `ingest/pipeline.py` lists them."""
