// Command lines, with the status, the errors and the fields of the JSON that the release answered them with.
import assert from 'node:assert/strict'
import { outcomesOf } from '../outcome.ts'
import { hosts } from './hosts.ts'
import { playbooks, type Recorder } from './recorder.ts'

const ON = ['-i', 'hosts.ini', '--json']
const module = (name: string, args: string) => ['exec', 'w1', ...ON, '-m', name, '-a', args]

/** The lines of one scene follow each other in one folder. A scene that is named after an error must end in it. */
const SCENES: Record<string, string[][]> = {
  'a run and its rollback': [
    ['run', 'events.yml', ...ON, '--yes', '--diff', '-vv'],
    ['runs', '--json'],
    ['rollback', 'last', '--json', '--yes', '--diff'],
  ],
  'a preview': [['run', 'events.yml', ...ON, '--check', '--diff']],
  'a listing': [['run', 'events.yml', ...ON, '--list-tasks', '--list-hosts']],
  'a warning': [module('proxy_in_host_files', 'scope=cluster')],
  'an inventory': [['inventory', '-i', 'hosts.ini', '--list']],
  'a diagnosis': [['doctor', ...ON]],
  'a baseline and a drift': [
    ['drift', ...ON, '--record'],
    ['drift', 'events.yml', 'failing.yml', ...ON, '--doctor'],
  ],
  'error usage': [['doctor', ...ON, '--only', 'no-such-check']],
  'error unreadable-file': [['run', 'events.yml', ...ON, '-e', '@missing.yml']],
  'error invalid-yaml': [['run', 'invalid.yml', ...ON]],
  'error invalid-inventory': [['run', 'events.yml', '-i', 'invalid.ini', '--json']],
  'error invalid-playbook': [['run', 'misspelt.yml', ...ON]],
  'error invalid-argument': [module('file', 'path=/etc/motd state=none')],
  'error invalid-template': [module('debug', 'msg={{1+}}')],
  'error no-hosts': [['run', 'events.yml', ...ON, '--limit', 'nobody']],
  'error vault': [['run', 'events.yml', ...ON, '-e', '@vault.yml']],
  'error needs-yes': [['run', 'events.yml', ...ON]],
  'error unknown-run': [['rollback', 'last', '--json']],
  'error newer-format': [['runs', '20200101-000000-0000', '--json']],
  'error undefined-variable': [module('debug', 'msg={{nothing}}')],
  'error template-failed': [module('debug', 'msg={{1/0}}')],
  'error task-failed': [module('slurp', 'src=/nothing')],
  'error refused': [module('finish_reset', '')],
  'error conflict': [
    module('copy', 'dest=/etc/motd content=one'),
    ['exec', 'w1', '-i', 'hosts.ini', '-m', 'copy', '-a', 'dest=/etc/motd content=two'],
    ['rollback', '@FIRST_RUN@', '--json', '--yes'],
  ],
}

/** What only some scenes are to find. */
const OWN_FILES = {
  'a warning': { 'w1/etc/environment': 'https_proxy=http://proxy.example:3128\n' },
  'error newer-format': { 'state/nodemend/runs/20200101-000000-0000/run.json': '{ "format": 1000 }\n' },
}

export async function recordScenes(release: Recorder): Promise<void> {
  const files = {
    ...hosts('cp1', 'w1'),
    ...playbooks('events'),
    'failing.yml': '- hosts: w1\n  gather_facts: false\n  tasks: [fail: ]\n',
    'invalid.yml': '- hosts: [\n',
    'invalid.ini': '[workers\n',
    'misspelt.yml': '- hosts: all\n  taks: []\n',
    'vault.yml': '$ANSIBLE_VAULT;1.1;AES256\n3030\n',
  }
  const scenes = {}
  for (const [name, lines] of Object.entries(SCENES)) {
    const outcomes = await outcomesOf(release.workplace({ ...files, ...OWN_FILES[name] }), lines)
    const code = /^error (.*)/.exec(name)?.[1]
    if (code) assert(outcomes.at(-1)!.errors.includes(code), `${name}: ${outcomes.at(-1)!.errors.join()}`)
    scenes[name] = { files: OWN_FILES[name], steps: outcomes }
  }
  release.write('scenes', { files, scenes })
}
