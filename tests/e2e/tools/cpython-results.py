"""Runs modules of CPython's own test suite in the working folder, and writes how each test ended to results.json."""
import json, os, sys, unittest

top = os.getcwd()
os.mkdir("work")
os.chdir("work")
# So that temporary files meet the supervisor too.
os.environ["TMPDIR"] = os.getcwd()
endings = {}


class Result(unittest.TestResult):
    def startTest(self, test):
        super().startTest(test)
        endings[test.id()] = "pass"

    def addSkip(self, test, reason):
        endings[getattr(test, "test_case", test).id()] = f"skip: {reason}"

    def addError(self, test, error):
        endings[test.id()] = f"{error[0].__name__}: {error[1]}"[:200]

    addFailure = addError

    def addSubTest(self, test, subtest, error):
        if error:
            self.addError(test, error)


unittest.defaultTestLoader.loadTestsFromNames(f"test.test_{name}" for name in sys.argv[1:]).run(Result())
with open(f"{top}/results.json", "w") as file:
    json.dump(endings, file)
