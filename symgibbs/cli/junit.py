"""Results as JUnit XML, which CI services display."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from symgibbs.results import Result

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(results: Sequence[Result], errors: Sequence[str]) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="symgibbs", time=f"{sum(result.seconds for result in results):.3f}")
    for result in results:
        place = {"classname": result.file, "file": result.file, "line": str(result.line)}
        case = SubElement(suite, "testcase", place, name=result.name, time=f"{result.seconds:.3f}")
        if result.outcome != "passed":
            tag = "error" if result.status == "error" else "failure" if result.fails else "skipped"
            SubElement(case, tag, message=result.status).text = result.text
    for number, error in enumerate(errors, 1):
        case = SubElement(suite, "testcase", classname="symgibbs", name=f"input {number}", time="0")
        SubElement(case, "error", message=error).text = error
    for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(list(suite.iter(tag)))))
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
