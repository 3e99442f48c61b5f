"""Work that is the same for each of the thousands of apps that the tests make, done once."""

from flask import Flask
from flask.templating import Environment
from jinja2 import BytecodeCache

QUICK_HASHING = "scrypt:1024:1:1"


class _CompiledTemplates(BytecodeCache):
    """Each template's code, for as long as its text is the same."""

    def __init__(self):
        self.codes = {}

    def load_bytecode(self, bucket):
        bucket.code = self.codes.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.codes[bucket.key, bucket.checksum] = bucket.code


def share_compiled_templates():
    compiled = _CompiledTemplates()

    class Sharing(Environment):
        def __init__(self, app, **options):
            super().__init__(app, bytecode_cache=compiled, **options)

    Flask.jinja_environment = Sharing
