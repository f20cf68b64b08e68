import { createHash } from 'node:crypto'
import { CONF_TEXT, ONE_FILE } from '../../../../test/support/sample-hosts.ts'

const checksum = createHash('sha1').update(CONF_TEXT).digest('hex')

export default [
  {
    args: { src: '/etc/a.conf', known: checksum },
    files: ONE_FILE,
    changes: [],
    result: { checksum, isPrivate: true },
  },
]
