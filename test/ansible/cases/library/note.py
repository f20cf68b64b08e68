#!/usr/bin/python
"""Keeps a file to a text. Its other options bring about each kind of result."""
import os

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.respawn import has_respawned, respawn_module
from ansible.module_utils.notes.store import (
    read,  # From the project's module_utils/.
    write,
)

module = AnsibleModule(
    argument_spec=dict(
        path=dict(type='path', required=True),
        text=dict(type='str', default=''),
        word=dict(type='str', no_log=True),
        extra=dict(type='raw'),
        behave=dict(choices=['fail', 'raise', 'warn', 'chatter', 'respawn']),
    ),
    supports_check_mode=True,
)
path, text, behave = (module.params[name] for name in ('path', 'text', 'behave'))
if behave == 'respawn' and not has_respawned():
    respawn_module('/usr/bin/python3')
if not os.path.isdir(os.path.dirname(path)):
    module.fail_json(msg='there is no folder for it')
if behave == 'fail':
    module.fail_json(msg='as asked, with %s' % module.params['word'], code=7)
if behave == 'raise':
    raise ValueError('as asked')
if behave == 'warn':
    module.warn('mind the note')
if behave == 'chatter':
    print('not a result')
before = read(path)
if before != text and not module.check_mode:
    write(path, text)
module.exit_json(
    changed=before != text,
    diff=dict(before=before or '', after=text, after_header=path),
    ansible_facts=dict(note_length=len(text)),
    extra=repr(module.params['extra']),
    uid=os.getuid(),
    greeting=os.environ.get('GREETING'),
    respawned=has_respawned(),
)
