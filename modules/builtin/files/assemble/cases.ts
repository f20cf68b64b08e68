import { SMALL_TREE } from '../../../../test/support/sample-hosts.ts'

export default [{ args: { src: '/srv/from', dest: '/srv/all' }, files: SMALL_TREE, changes: ['write /srv/all'] }]
