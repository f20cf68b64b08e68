import { defineSpec, oneOf, required } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'

export const etcdBridge = defineSpec({
  name: 'etcd_bridge',
  about: 'Adds NAT rules that let this etcd member reach the others at their new addresses, until the block ends.',
  args: {
    mapping,
    from: required(
      oneOf('old-address', 'spare-port'),
      'Forward the old addresses, or the temporary port of members that swap addresses.',
    ),
  },
})
