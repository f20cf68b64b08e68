import { readFileSync } from 'node:fs'
import { parseArgs } from '../../../protocol/modules/spec.ts'
import { copy } from '../../../protocol/modules/files/transfer.ts'

const archive = (name) => readFileSync(new URL(`../../ansible/cases/files/${name}`, import.meta.url))
const TEXT = '[main]\nkey = 1\n'
const conf = { '/etc/a.conf': { content: TEXT, mode: 0o640 } }
const tree = { '/srv/from/a': 'a', '/srv/from/sub/b': { content: 'b', mode: 0o750 }, '/srv/from/l': { link: 'a' } }
const folders = (...paths) => paths.map((path) => `create folder ${path}`)

// In the order of each archive's entries.
const LONG = `/opt/bundle/docs/${'long-'.repeat(22)}name`
const UNPACKED = {
  'bundle.tar.gz': [
    'write /opt/bundle/README',
    'create folder /opt/bundle/bin',
    'link /opt/bundle/bin/alias to tool',
    'write /opt/bundle/bin/tool',
    'link /opt/bundle/bin/twin to /opt/bundle/bin/tool',
    'create folder /opt/bundle/docs',
    'write /opt/bundle/docs/key.txt',
    `write ${LONG}`,
    'write /opt/bundle/docs/notes.md',
    'create folder /opt/bundle/empty',
  ],
  'bundle.zip': [
    'create folder /opt/bundle/empty',
    'write /opt/bundle/README',
    'create folder /opt/bundle/docs',
    `write ${LONG}`,
    'write /opt/bundle/docs/notes.md',
    'write /opt/bundle/docs/key.txt',
    'create folder /opt/bundle/bin',
    'link /opt/bundle/bin/alias to tool',
    'write /opt/bundle/bin/tool',
  ],
}

export default [
  {
    module: 'copy',
    raw: true,
    args: (agent) => ({
      ...parseArgs(copy, { dest: '/etc/a.conf', mode: 'go-r' }),
      offer: { type: 'file', name: '', mode: 0, body: agent.offer('new\n') },
    }),
    files: conf,
    changes: ['write /etc/a.conf'],
  },
  {
    module: 'copy',
    args: { src: '/etc/a.conf', dest: '/opt/new/folder/', remote_src: true },
    files: conf,
    changes: [...folders('/opt', '/opt/new', '/opt/new/folder'), 'write /opt/new/folder/a.conf'],
  },
  {
    module: 'copy',
    args: { src: '/srv/from', dest: '/srv/to/deep', remote_src: true },
    files: tree,
    changes: [
      ...folders('/srv/to', '/srv/to/deep', '/srv/to/deep/from'),
      'write /srv/to/deep/from/a',
      'link /srv/to/deep/from/l to a',
      'create folder /srv/to/deep/from/sub',
      'write /srv/to/deep/from/sub/b',
    ],
  },
  {
    module: 'file',
    args: { path: '/opt/a/b/', state: 'directory', mode: '0700' },
    changes: folders('/opt', '/opt/a', '/opt/a/b'),
  },
  {
    module: 'file',
    args: { path: '/srv/from', recurse: true, mode: 'go=' },
    files: tree,
    changes: [
      'set mode 0700 of /srv/from',
      'set mode 0600 of /srv/from/a',
      'set mode 0700 of /srv/from/sub',
      'set mode 0700 of /srv/from/sub/b',
    ],
  },
  { module: 'file', args: { path: '/srv/from', state: 'absent' }, files: tree, changes: ['remove /srv/from'] },
  {
    module: 'file',
    args: { path: '/srv/from/a', src: 'sub/b', state: 'link', force: true },
    files: tree,
    changes: ['link /srv/from/a to sub/b'],
  },
  {
    module: 'file',
    args: { path: '/srv/twin', src: '/srv/from/a', state: 'hard' },
    files: tree,
    changes: ['link /srv/twin to /srv/from/a'],
  },
  {
    module: 'file',
    args: { path: '/new', state: 'touch', access_time: 'preserve', modification_time: 'preserve' },
    changes: ['write /new'],
  },
  {
    module: 'stat',
    args: { path: '/etc/a.conf' },
    files: conf,
    changes: [],
    result: { stat: { exists: true, isreg: true, mode: '0640', size: TEXT.length } },
  },
  { module: 'slurp', args: { src: '/etc/a.conf' }, files: conf, changes: [], result: { content: btoa(TEXT) } },
  {
    module: 'read_piece',
    args: { src: '/etc/a.conf', offset: 0 },
    files: conf,
    changes: [],
    result: { piece: btoa(TEXT), isLast: true },
  },
  {
    module: 'find',
    args: { paths: '/srv', recurse: true },
    files: tree,
    changes: [],
    result: { files: [{ path: '/srv/from/a' }, { path: '/srv/from/sub/b' }] },
  },
  {
    module: 'lineinfile',
    args: { path: '/etc/a.conf', regexp: '^key', line: 'key = 2' },
    files: conf,
    changes: ['write /etc/a.conf'],
  },
  {
    module: 'lineinfile',
    args: { path: '/etc/new/b.conf', line: 'one', create: true, mode: '0600' },
    changes: [...folders('/etc', '/etc/new'), 'write /etc/new/b.conf'],
  },
  {
    module: 'blockinfile',
    args: { path: '/etc/a.conf', block: 'x\ny', insertbefore: '^key' },
    files: conf,
    changes: ['write /etc/a.conf'],
  },
  {
    module: 'replace',
    args: { path: '/etc/a.conf', regexp: '= 1$', replace: '= 2' },
    files: conf,
    changes: ['write /etc/a.conf'],
  },
  {
    module: 'ini_file',
    args: { path: '/etc/a.conf', section: 'more', option: 'x', value: 1 },
    files: conf,
    changes: ['write /etc/a.conf'],
  },
  ...Object.entries(UNPACKED).map(([name, changes]) => ({
    module: 'unarchive',
    args: { src: '/archive', dest: '/opt', remote_src: true },
    files: () => ({ '/archive': archive(name), '/opt/bundle/README': 'old' }),
    changes,
  })),
  {
    module: 'get_url',
    args: { url: 'file:///etc/a.conf', dest: '/etc/b.conf', mode: '0600' },
    files: conf,
    changes: ['write /etc/b.conf'],
  },
  { module: 'uri', live: 'It needs the network: test/agent/modules/files.ts and test/ansible/cases/uri.yml.' },
]
