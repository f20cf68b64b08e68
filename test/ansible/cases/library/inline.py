#!/usr/bin/python
import json

given = json.loads(r"""<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>""")
print(json.dumps({'changed': False, 'said': given['say']}))
