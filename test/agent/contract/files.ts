import { readFileSync } from 'node:fs'
import { parseArgs } from '../../../protocol/modules/spec.ts'
import { copy } from '../../../protocol/modules/files/transfer.ts'

const archive = (name) => readFileSync(new URL(`../../ansible/cases/files/${name}`, import.meta.url))
const conf = { '/etc/a.conf': { content: '[main]\nkey = 1\n', mode: 0o640 } }
const tree = { '/srv/from/a': 'a', '/srv/from/sub/b': { content: 'b', mode: 0o750 }, '/srv/from/l': { link: 'a' } }

export default [
  {
    module: 'copy',
    raw: true,
    args: (agent) => ({
      ...parseArgs(copy, { dest: '/etc/a.conf', mode: 'go-r' }),
      offer: { type: 'file', name: '', mode: 0, body: agent.offer('new\n') },
    }),
    files: conf,
  },
  { module: 'copy', args: { src: '/etc/a.conf', dest: '/opt/new/folder/', remote_src: true }, files: conf },
  { module: 'copy', args: { src: '/srv/from', dest: '/srv/to/deep', remote_src: true }, files: tree },
  { module: 'file', args: { path: '/opt/a/b/', state: 'directory', mode: '0700' } },
  { module: 'file', args: { path: '/srv/from', recurse: true, mode: 'go=' }, files: tree },
  { module: 'file', args: { path: '/srv/from', state: 'absent' }, files: tree },
  { module: 'file', args: { path: '/srv/from/a', src: 'sub/b', state: 'link', force: true }, files: tree },
  { module: 'file', args: { path: '/srv/twin', src: '/srv/from/a', state: 'hard' }, files: tree },
  { module: 'file', args: { path: '/new', state: 'touch', access_time: 'preserve', modification_time: 'preserve' } },
  { module: 'stat', args: { path: '/etc/a.conf' }, files: conf },
  { module: 'slurp', args: { src: '/etc/a.conf' }, files: conf },
  { module: 'read_piece', args: { src: '/etc/a.conf', offset: 0 }, files: conf },
  { module: 'find', args: { paths: '/srv', recurse: true }, files: tree },
  { module: 'lineinfile', args: { path: '/etc/a.conf', regexp: '^key', line: 'key = 2' }, files: conf },
  { module: 'lineinfile', args: { path: '/etc/new/b.conf', line: 'one', create: true, mode: '0600' } },
  { module: 'blockinfile', args: { path: '/etc/a.conf', block: 'x\ny', insertbefore: '^key' }, files: conf },
  { module: 'replace', args: { path: '/etc/a.conf', regexp: '= 1$', replace: '= 2' }, files: conf },
  { module: 'ini_file', args: { path: '/etc/a.conf', section: 'more', option: 'x', value: 1 }, files: conf },
  ...['bundle.tar.gz', 'bundle.zip'].map((name) => ({
    module: 'unarchive',
    args: { src: '/archive', dest: '/opt', remote_src: true },
    files: () => ({ '/archive': archive(name), '/opt/bundle/README': 'old' }),
  })),
  { module: 'get_url', args: { url: 'file:///etc/a.conf', dest: '/etc/b.conf', mode: '0600' }, files: conf },
  { module: 'uri', live: 'It needs the network: test/agent/modules/files.test.ts and test/ansible/cases/uri.yml.' },
]
