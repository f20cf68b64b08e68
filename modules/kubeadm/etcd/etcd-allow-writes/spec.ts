import { defineSpec, optional, signature } from '#protocol/spec.ts'
import { byteCount } from '../space-arguments.ts'

export const etcdAllowWrites = defineSpec({
  name: 'etcd_allow_writes',
  about:
    'Disarms the alarm NOSPACE, and no other. It then writes and deletes a key of its own, and waits until every ' +
    'member is healthy. Run it once, on the host of any member.',
  args: { quota: optional(byteCount, 'It refuses, and names what fills etcd, if a database has no room below this.') },
  returns: { msg: 'How large the largest database is.' },
  agent: signature<{}, { msg: string }>(),
})
