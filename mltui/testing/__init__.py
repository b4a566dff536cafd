"""The conformance checks that `mltui plugins check` runs, for use with pytest.

@pytest.mark.parametrize("check", mltui.testing.checks_for(MyAlgorithm), ids=str)
def test_conforms(check):
    check()
"""

from mltui.testing.suite import Check, assert_conforms, checks_for

__all__ = ["Check", "assert_conforms", "checks_for"]
