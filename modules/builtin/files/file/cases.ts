import { folders, SMALL_TREE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { path: '/opt/a/b/', state: 'directory', mode: '0700' },
    changes: folders('/opt', '/opt/a', '/opt/a/b'),
  },
  {
    args: { path: '/srv/from', recurse: true, mode: 'go=' },
    files: SMALL_TREE,
    changes: [
      'set mode 0700 of /srv/from',
      'set mode 0600 of /srv/from/a',
      'set mode 0700 of /srv/from/sub',
      'set mode 0700 of /srv/from/sub/b',
    ],
  },
  { args: { path: '/srv/from', state: 'absent' }, files: SMALL_TREE, changes: ['remove /srv/from'] },
  {
    args: { path: '/srv/from/a', src: 'sub/b', state: 'link', force: true },
    files: SMALL_TREE,
    changes: ['link /srv/from/a to sub/b'],
  },
  {
    args: { path: '/srv/twin', src: '/srv/from/a', state: 'hard' },
    files: SMALL_TREE,
    changes: ['link /srv/twin to /srv/from/a'],
  },
  {
    args: { path: '/new', state: 'touch', access_time: 'preserve', modification_time: 'preserve' },
    changes: ['write /new'],
  },
]
