import { parseArgs } from '#protocol/spec.ts'
import { folders, ONE_FILE, SMALL_TREE } from '../../../../test/support/sample-hosts.ts'
import { copy } from './spec.ts'

export default [
  {
    raw: true,
    args: (agent) => ({
      ...parseArgs(copy, { dest: '/etc/a.conf', mode: 'go-r' }),
      offer: { type: 'file', name: '', mode: 0, body: agent.offer('new\n') },
    }),
    files: ONE_FILE,
    changes: ['write /etc/a.conf'],
  },
  {
    args: { src: '/etc/a.conf', dest: '/opt/new/folder/', remote_src: true },
    files: ONE_FILE,
    changes: [...folders('/opt', '/opt/new', '/opt/new/folder'), 'write /opt/new/folder/a.conf'],
  },
  {
    args: { src: '/srv/from', dest: '/srv/to/deep', remote_src: true },
    files: SMALL_TREE,
    changes: [
      ...folders('/srv/to', '/srv/to/deep', '/srv/to/deep/from'),
      'write /srv/to/deep/from/a',
      'link /srv/to/deep/from/l to a',
      'create folder /srv/to/deep/from/sub',
      'write /srv/to/deep/from/sub/b',
    ],
  },
]
