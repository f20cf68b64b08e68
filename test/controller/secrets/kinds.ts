import { createHash } from 'node:crypto'
import { encrypt } from '../files/scratch.ts'

// Each kind of secret has a canary of its own, so that a leak names its kind.

export const VAULT_PASSWORD = 'CANARY-vault-password'
export const ENV = { A: 'CANARY-env', B: 'CANARY-nested-env', C: 'CANARY-task-env', D: 'CANARY-inventory-env' }

const vault = (text: string, password = VAULT_PASSWORD) => ({ __ansible_vault: encrypt(text, password) })
const env = (name: string) => `{{ lookup('env', '${name}') }}`

interface Kind {
  /** The expression by which a task reads it. */
  read: string
  /** What must never be seen. */
  text: string
  /** Only a task can bring it to light, so the host's file does not hold it from the start. */
  late?: boolean
}
const kind = (read: string, text: string, late = false): Kind => ({ read, text, late })

export const KINDS = [
  kind('in_inventory', 'CANARY-inventory'),
  kind('in_group', 'CANARY-group'),
  kind('in_host.deep[0]', 'CANARY-host'),
  kind('in_vars_file', 'CANARY-vars-file'),
  kind('in_vault_file', 'CANARY-vault-file'),
  kind('in_play', 'CANARY-play'),
  kind('in_role', 'CANARY-role'),
  kind('in_task', 'CANARY-task'),
  kind('in_included', 'CANARY-included'),
  kind('in_extra_file', 'CANARY-extra-file'),
  kind('extra_token', 'CANARY-extra'),
  kind('aliased_password', 'CANARY-alias'),
  kind('env_password', ENV.A),
  kind('db.users[0].password', ENV.B),
  kind('task_token', ENV.C),
  kind('group_secret', ENV.D),
  kind('file_token', 'CANARY-file'),
  kind('adminPassword', 'CANARY-camel'),
  kind('PGPASSWORD', 'CANARY-joined'),
  kind('pin_password', '73910482'),
  kind('old_passwords[1]', 'CANARY-list'),
  kind('oauth_secret.id', 'CANARY-mapping'),
  kind('oauth_secret.pin', '50918273'),
  kind('unsafe_pass', 'CANARY{{unsafe'),
  kind("tls_private_key | indent(2) | regex_search('CANARY-second.*')", 'CANARY-second-line'),
  kind('[quoted_pass]', `["CANARY's \\\\é"]`, true),
  kind('[quoted_pass] | to_json', `["CANARY's \\\\\\u00e9"]`, true),
  kind('PGPASSWORD | b64encode', btoa('CANARY-joined')),
  kind('adminPassword | lower', 'canary-camel', true),
  kind("adminPassword | hash('md5')", createHash('md5').update('CANARY-camel').digest('hex'), true),
  kind("('u:' + adminPassword) | b64encode", btoa('u:CANARY-camel'), true),
  kind("(lookup('file', 'login.json') | from_json).password", 'CANARY-parsed', true),
  kind('fact_token', 'CANARY-fact', true),
  kind('fact.nested.passphrase', 'CANARY-nested-fact', true),
  kind('slurped_secret.content | b64decode', 'CANARY-registered', true),
  kind('derived_token', 'CANARY-derived', true),
  kind('quiet_fact', 'CANARY-no-log-fact', true),
  kind('quiet_result.content | b64decode', 'CANARY-no-log-result', true),
]
export const ANY_CANARY = new RegExp(
  ['canary', ...KINDS.map(({ text }) => text).filter((text) => /^[\w=]+$/.test(text))].join('|'),
  'gi',
)

const taskVars = { in_task: vault('CANARY-task'), task_token: env('C') }
const upperOf = (text: string) => `{{ 'canary' | upper }}-${text}`

export const PROJECT = {
  hosts: { n1: { in_inventory: vault('CANARY-inventory') } },
  folders: {
    n1: {
      'etc/old': `port=1\n${KINDS.map(({ text, late }) => (late ? '' : `${text}\n`)).join('')}`,
      'etc/quiet': 'port=1\nCANARY-no-log-line\n',
      'etc/registered': 'CANARY-registered',
      'etc/unlogged': 'CANARY-no-log-result',
    },
  },
  files: {
    password: VAULT_PASSWORD,
    'group_vars/all.json': JSON.stringify({ in_group: vault('CANARY-group'), group_secret: env('D') }),
    'host_vars/n1.json': JSON.stringify({ in_host: { deep: [vault('CANARY-host')] } }),
    'vars/plain.yml': `in_vars_file: !vault ${JSON.stringify(encrypt('CANARY-vars-file', VAULT_PASSWORD))}\nunsafe_pass: !unsafe CANARY{{unsafe`,
    'vars/vault.yml': encrypt('in_vault_file: CANARY-vault-file', VAULT_PASSWORD),
    'vars/included.json': JSON.stringify({ in_included: vault('CANARY-included') }),
    'roles/app/defaults/main.json': JSON.stringify({ in_role: vault('CANARY-role') }),
    'extra.json': JSON.stringify({ in_extra_file: vault('CANARY-extra-file') }),
    'files/token': 'CANARY-file\n',
    'files/login.json': '{"password": "CANARY-parsed"}',
  },
  play: {
    roles: ['app'],
    vars_files: ['plain.yml', 'vault.yml'],
    vars: {
      in_play: vault('CANARY-play'),
      path_secret: '/etc/CANARY-path',
      aliased_password: '{{ alias }}',
      env_password: env('A'),
      db: { users: [{ password: env('B') }] },
      file_token: "{{ lookup('file', 'token') }}",
      adminPassword: 'CANARY-camel',
      PGPASSWORD: 'CANARY-joined',
      pin_password: 73910482,
      old_passwords: ['x', 'CANARY-list'],
      oauth_secret: { id: 'CANARY-mapping', pin: 50918273 },
      quoted_pass: "CANARY's \\é",
      tls_private_key: 'CANARY-first-line\nCANARY-second-line\n',
      derived_token: '{{ fact.head }}ARY-derived',
      // No task uses these, so none may fail the run.
      unused_password: '{{ nowhere }}',
      unused_token: "{{ lookup('file', 'missing') }}",
      unused_secret: { itself: '{{ unused_secret }}', again: '{{ unused_secret }}' },
      unopened: vault('CANARY-unopened', 'another password'),
    },
  },
  tasks: [
    { name: 'Context', lineinfile: { path: '/etc/old', regexp: '^port=', line: 'port=2' } },
    { name: 'Beside no_log', lineinfile: { path: '/etc/quiet', regexp: '^port=', line: 'port=2' } },
    { lineinfile: { path: '/etc/quiet', line: 'CANARY-no-log-argument' }, no_log: true },
    { include_vars: 'included.json' },
    {
      set_fact: {
        fact_token: '{{ ansible_play_name[:0] }}' + upperOf('fact'),
        fact: { head: 'CAN', nested: { passphrase: '{{ ansible_play_name[:0] }}' + upperOf('nested-fact') } },
      },
    },
    { set_fact: { quiet_fact: upperOf('no-log-fact') }, no_log: true },
    { slurp: { src: '/etc/registered' }, register: 'slurped_secret' },
    { slurp: { src: '/etc/unlogged' }, register: 'quiet_result', no_log: true },
    { copy: { dest: '/etc/new', content: KINDS.map(({ read }) => `value={{ ${read} }}\n`).join('') }, vars: taskVars },
    { name: 'Set {{ env_password }} now', copy: { dest: '/etc/{{ in_play }}.conf', content: '{{ adminPassword }}' } },
    { copy: { dest: '{{ path_secret }}', content: 'plain' } },
    { debug: { msg: '{{ item }}' }, loop: `{{ [${KINDS.map(({ read }) => read).join(', ')}] }}`, vars: taskVars },
    { debug: { msg: 'an item' }, loop: [{ name: 'bob', password: 'CANARY-item' }, { pass: 'Z9z' }] },
    { debug: { msg: 'a label' }, loop: [{ token: 'CANARY-label' }], loop_control: { label: 'is {{ item.token }}' } },
    { fail: { msg: 'with {{ in_group }}' }, when: 'mended is undefined' },
    { name: 'Resumed', lineinfile: { path: '/etc/new', line: 'resumed' } },
  ],
}
