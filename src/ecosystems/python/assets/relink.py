"""Reinstalls as editable whatever was installed from a folder of the copy, so that tests import the copy's code.

Usage: relink.py INSTALL_COMMAND...
"""

import glob
import json
import os
import subprocess
import sys
import sysconfig
from urllib.parse import unquote, urlparse

for record in glob.glob(os.path.join(sysconfig.get_path("purelib"), "*.dist-info", "direct_url.json")):
    with open(record, encoding="utf-8") as file:
        origin = json.load(file)
    if "dir_info" in origin and not origin["dir_info"].get("editable"):
        subprocess.check_call(sys.argv[1:] + ["--no-deps", "-e", unquote(urlparse(origin["url"]).path)])
