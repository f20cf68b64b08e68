#!/usr/bin/env python3
"""Asks Ansible for its answer to each line of fixtures/cases.txt, and writes fixtures/answers.json.

Needs ansible-core 2.19, with the collections and Python packages that docs/templates.md names.
Ansible is taken from $ANSIBLE, the path of its `ansible` program, or else from PATH.
"""
import json
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent / 'fixtures'


def main():
    from ansible.parsing.dataloader import DataLoader
    from ansible.plugins.loader import init_plugin_loader
    from ansible.release import __version__

    init_plugin_loader()
    os.environ['NODEMEND_TEST_VALUE'] = 'from the environment'
    loader = DataLoader()
    loader.set_basedir(str(FIXTURES))
    variables = loader.load_from_file(str(FIXTURES / 'variables.yml'), trusted_as_template=True)
    variables['ansible_search_path'] = [str(FIXTURES)]

    answers = {}
    for line in (FIXTURES / 'cases.txt').read_text('utf-8').splitlines():
        if line.startswith('== '):
            kind = line[3:].split(':')[0]
        elif line:
            answers.setdefault(kind, {})[line] = answer(kind, line.replace('⏎', '\n'), loader, variables)
    recording = json.dumps({'ansible': __version__, 'answers': answers}, indent=1, ensure_ascii=False)
    (FIXTURES / 'answers.json').write_text(recording + '\n', 'utf-8')


def answer(kind, source, loader, variables):
    """The repr of the result, which tells 2.0 from 2, or the kind of error."""
    from ansible.errors import AnsibleError, AnsibleUndefinedVariable
    from ansible.template import Templar, trust_as_template

    templar = Templar(loader=loader, variables=variables)
    with tempfile.NamedTemporaryFile('w', encoding='utf-8') as file:
        if kind == 'file':
            file.write(source)
            file.flush()
            source = f"lookup('template', '{file.name}')"
        run = {'value': templar.template, 'condition': templar.evaluate_conditional}.get(kind, templar.evaluate_expression)
        try:
            return repr(run(trust_as_template(source))).replace(str(FIXTURES), '')
        except AnsibleUndefinedVariable:
            return '<undefined>'
        except AnsibleError:
            return '<error>'


def restart_with_python_of_ansible():
    program = os.environ.get('ANSIBLE') or shutil.which('ansible')
    if not program:
        sys.exit('Ansible was not found. Put it on PATH, or set ANSIBLE to the path of its `ansible` program.')
    python = shlex.split(Path(program).read_text().splitlines()[0].removeprefix('#!'))
    os.execvp(python[0], [*python, __file__, '--restarted'])


if __name__ == '__main__':
    main() if '--restarted' in sys.argv else restart_with_python_of_ansible()
