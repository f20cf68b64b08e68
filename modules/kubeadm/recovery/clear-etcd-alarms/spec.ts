import { defaulted, defineSpec, listOf, text } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'

export const clearEtcdAlarms = defineSpec({
  name: 'clear_etcd_alarms',
  about:
    'Disarms the alarms of members that have left, and CORRUPT. For CORRUPT it refuses unless all members that stay ' +
    'have the same hash.',
  args: { leaving: defaulted(listOf(text), [], 'The ids of members that do not count.'), preflight },
})
