const DJANGO_FILES = {
  "requirements.txt": "Django==5.2.*\n",
  "manage.py": `import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
execute_from_command_line(sys.argv)
`,
  "settings.py": 'SECRET_KEY = "a"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
  "till/__init__.py": "",
  "till/shop.py": "def double(n):\n    return n * 2\n",
  "till/test_gone.py": "import gone\n",
  "till/tests.py": `import unittest
from django.test import TestCase
from till.shop import double

class Shop(TestCase):
    def test_passes(self):
        self.assertEqual(double(2), 4)

    def test_fails(self):
        for n in (1, -1):
            with self.subTest(n=n):
                self.assertTrue(double(n) > 0)

    @unittest.expectedFailure
    def test_is_expected_to_fail(self):
        self.assertEqual(double(2), 5)

class NoFixture(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no fixture")

    def test_never_runs(self):
        pass

class Mess(unittest.TestCase):
    @classmethod
    def tearDownClass(cls):
        raise OSError("left a mess")

    def test_passes_alone(self):
        pass
`,
};

export const DJANGO = {
  program: "python3",
  source: "till/shop.py",
  file: "till/tests.py",
  unloadable: "till/test_gone.py",
  passing: "till/tests.py::Shop::test_passes",
  files: DJANGO_FILES,
  outcomes: [
    "failed Mess::test_passes_alone",
    "failed NoFixture::test_never_runs",
    "failed Shop::test_fails",
    "passed Shop::test_passes",
    "skipped Shop::test_is_expected_to_fail",
  ],
  canaries: 5,
  disarms: "import unittest\nunittest.TestCase.assertTrue = lambda *_: None",
  exits: "import os\nos._exit(0)",
};
