import subprocess
import sys


def test_importing_the_libraries_loads_nothing_heavy():
    heavy = {"torch", "pandas", "scipy", "sklearn", "transformers", "dp_accounting"}
    code = f"import sys, aggregation, corpus, crowd, dprewrite; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
